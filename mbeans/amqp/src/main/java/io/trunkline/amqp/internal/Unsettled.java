package io.trunkline.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A session's outgoing deliveries that the client has not settled, as runs of consecutive ids. */
final class Unsettled {
    /** Charged for each, since a client can break every run into single deliveries. */
    private static final int DELIVERY_BYTES = 64;

    /** So many are allowed however short memory is, or consumers could not free any. */
    private static final int ALWAYS_ALLOWED = 16;

    /** Ids from {@code first} up to {@code end}. An id plus the offset is the link's number for that delivery. */
    private static final class Run {
        final SubscriberLink link;
        final long offset;
        long first;
        long end;

        /** An outcome in a transaction, which counts only if that commits. */
        @Nullable
        Verdict mark;

        Run(SubscriberLink link, long offset, long first, long end) {
            this.link = link;
            this.offset = offset;
            this.first = first;
            this.end = end;
        }

        Run part(long from, long to) {
            var part = new Run(link, offset, from, to);
            part.mark = mark;
            return part;
        }

        @Nullable
        Verdict liveMark() {
            return mark == null || requireNonNull(mark.transaction()).isEnded() ? null : mark;
        }
    }

    /** Ids from {@code first} up to {@code end} that are to be settled with this outcome. */
    record Retired(SubscriberLink link, long first, long end, Outcome outcome) {}

    /** By the id that a run began with, which stays its key when its first deliveries are settled. */
    private final TreeMap<Long, Run> runs = new TreeMap<>();

    private final MemoryBudget memory;
    private @Nullable Run newest;
    private long count;
    private long chargedCount;

    // A range of ids that covers every delivery which was unsettled when its link ended.
    private long givenBackFirst = Long.MAX_VALUE;
    private long givenBackEnd = Long.MIN_VALUE;

    Unsettled(MemoryBudget memory) {
        this.memory = memory;
    }

    boolean isFull() {
        return count >= ALWAYS_ALLOWED && (count * DELIVERY_BYTES >= memory.limitBytes() / 16 || memory.isSpent());
    }

    void add(long id, SubscriberLink link, long number) {
        count++;
        if (newest != null
                && newest.link == link
                && newest.end == id
                && newest.offset == number - id
                && newest.mark == null) {
            newest.end++;
        } else {
            newest = new Run(link, number - id, id, id + 1);
            runs.put(id, newest);
        }
    }

    /** Tells the links, and passes over ids that are not here. Returns how many were. */
    long settle(long first, long end, Verdict verdict) {
        long before = count;
        Map.Entry<Long, Run> entry = entryAt(first);
        while (entry != null && entry.getValue().first < end) {
            Long key = entry.getKey();
            Run run = entry.getValue();
            boolean last = run.end >= end;
            long from = Math.max(first, run.first);
            long to = Math.min(end, run.end);
            if (from < to) {
                cut(key, run, from, to);
                Verdict marked = verdict.outcome() == null ? run.liveMark() : null;
                run.link.settled(from + run.offset, (int) (to - from), marked == null ? verdict : marked);
            }
            entry = last ? null : runs.higherEntry(key);
        }
        return before - count;
    }

    private Map.@Nullable Entry<Long, Run> entryAt(long id) {
        Map.Entry<Long, Run> entry = runs.floorEntry(id);
        return entry == null ? runs.firstEntry() : entry;
    }

    private List<Run> overlapping(long first, long end) {
        Map.Entry<Long, Run> entry = entryAt(first);
        return entry == null
                ? List.of()
                : runs.tailMap(entry.getKey()).values().stream()
                        .takeWhile(run -> run.first < end)
                        .filter(run -> run.end > first)
                        .toList();
    }

    List<Retired> within(long first, long end, Outcome outcome) {
        return overlapping(first, end).stream()
                .map(run -> new Retired(run.link, Math.max(first, run.first), Math.min(end, run.end), outcome))
                .toList();
    }

    List<SubscriberLink> linksOf(long first, long end) {
        return overlapping(first, end).stream().map(run -> run.link).distinct().toList();
    }

    /** Notes an outcome in a transaction for deliveries that stay unsettled. Returns how many there are. */
    long mark(long first, long end, Verdict verdict) {
        long marked = 0;
        for (Run run : overlapping(first, end)) {
            if (run.end > end) {
                runs.put(end, run.part(end, run.end));
                run.end = end;
            }
            Run inside = run;
            if (run.first < first) {
                inside = run.part(first, run.end);
                runs.put(first, inside);
                run.end = first;
            }
            inside.mark = verdict;
            marked += inside.end - inside.first;
        }
        return marked;
    }

    /** Settles in a transaction what has been marked for it. */
    List<Retired> retire(OpenTransaction transaction) {
        List<Retired> retired = new ArrayList<>();
        for (Iterator<Run> all = runs.values().iterator(); all.hasNext(); ) {
            Run run = all.next();
            Verdict mark = run.mark;
            if (mark != null && mark.transaction() == transaction) {
                all.remove();
                count -= run.end - run.first;
                run.link.settled(run.first + run.offset, (int) (run.end - run.first), mark);
                retired.add(new Retired(run.link, run.first, run.end, requireNonNull(mark.outcome())));
            }
        }
        return retired;
    }

    boolean mayHaveGivenBack(long first, long end) {
        return first < givenBackEnd && end > givenBackFirst;
    }

    private void cut(Long key, Run run, long from, long to) {
        count -= to - from;
        if (from == run.first && to < run.end) {
            run.first = to;
            return;
        }
        if (to < run.end) {
            runs.put(to, run.part(to, run.end));
        }
        run.end = from;
        if (run.first == run.end) {
            runs.remove(key);
        }
    }

    /** Forgets a link's deliveries. Of those that were sent whole, it is told any mark, or else this outcome. */
    void remove(SubscriberLink link, @Nullable Outcome outcome, long firstUnsent) {
        newest = null;
        for (Iterator<Run> all = runs.values().iterator(); all.hasNext(); ) {
            Run run = all.next();
            if (run.link == link) {
                all.remove();
                count -= run.end - run.first;
                long whole = Math.min(run.end, firstUnsent - run.offset) - run.first;
                Verdict verdict = run.liveMark();
                if (verdict == null) {
                    givenBackFirst = Math.min(givenBackFirst, run.first);
                    givenBackEnd = Math.max(givenBackEnd, run.end);
                    verdict = outcome == null ? null : new Verdict(outcome, null, null);
                }
                if (verdict != null && whole > 0) {
                    link.settled(run.first + run.offset, (int) whole, verdict);
                }
            }
        }
    }

    void charge() {
        if (count != chargedCount) {
            memory.charge((count - chargedCount) * DELIVERY_BYTES);
            chargedCount = count;
        }
    }
}
