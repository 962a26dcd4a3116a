package io.trunkline.amqp.internal;

import io.trunkline.messaging.internal.MemoryBudget;
import io.trunkline.messaging.internal.link.Subscriber.Outcome;
import java.util.Iterator;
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

        Run(SubscriberLink link, long offset, long first, long end) {
            this.link = link;
            this.offset = offset;
            this.first = first;
            this.end = end;
        }
    }

    /** By the id that a run began with, which stays its key when its first deliveries are settled. */
    private final TreeMap<Long, Run> runs = new TreeMap<>();

    private final MemoryBudget memory;
    private @Nullable Run newest;
    private long count;
    private long chargedCount;

    Unsettled(MemoryBudget memory) {
        this.memory = memory;
    }

    boolean isFull() {
        return count >= ALWAYS_ALLOWED && (count * DELIVERY_BYTES >= memory.limitBytes() / 16 || memory.isSpent());
    }

    void add(long id, SubscriberLink link, long number) {
        count++;
        if (newest != null && newest.link == link && newest.end == id && newest.offset == number - id) {
            newest.end++;
        } else {
            newest = new Run(link, number - id, id, id + 1);
            runs.put(id, newest);
        }
    }

    /** Tells the links, and passes over ids that are not here. Without an outcome, each link's default applies. */
    void settle(long first, long end, @Nullable Outcome outcome, @Nullable String reason) {
        Map.Entry<Long, Run> entry = runs.floorEntry(first);
        if (entry == null) {
            entry = runs.firstEntry();
        }
        while (entry != null && entry.getValue().first < end) {
            Long key = entry.getKey();
            Run run = entry.getValue();
            boolean last = run.end >= end;
            long from = Math.max(first, run.first);
            long to = Math.min(end, run.end);
            if (from < to) {
                cut(key, run, from, to);
                run.link.settled(from + run.offset, (int) (to - from), outcome, reason);
            }
            entry = last ? null : runs.higherEntry(key);
        }
    }

    private void cut(Long key, Run run, long from, long to) {
        count -= to - from;
        if (from == run.first && to < run.end) {
            run.first = to;
            return;
        }
        if (to < run.end) {
            runs.put(to, new Run(run.link, run.offset, to, run.end));
        }
        run.end = from;
        if (run.first == run.end) {
            runs.remove(key);
        }
    }

    /** Forgets a link's deliveries. If there is an outcome, it is told of those that were sent whole. */
    void remove(SubscriberLink link, @Nullable Outcome outcome, long firstUnsent) {
        newest = null;
        for (Iterator<Run> all = runs.values().iterator(); all.hasNext(); ) {
            Run run = all.next();
            if (run.link == link) {
                all.remove();
                count -= run.end - run.first;
                long whole = Math.min(run.end, firstUnsent - run.offset) - run.first;
                if (outcome != null && whole > 0) {
                    link.settled(run.first + run.offset, (int) whole, outcome, null);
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
