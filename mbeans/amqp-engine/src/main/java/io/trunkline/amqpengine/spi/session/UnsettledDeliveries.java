package io.trunkline.amqpengine.spi.session;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A session's outgoing deliveries that the peer has not settled, as runs of consecutive ids. A range of ids goes from
 * {@code first} up to, and without, {@code end}.
 *
 * @param <L> the links
 * @param <S> what the peer says of deliveries
 */
public final class UnsettledDeliveries<L, S> {
    /** Deliveries of one link, whose ids and whose numbers on the link are both consecutive. */
    public static final class Run<L, S> {
        private final L link;

        /** An id plus the offset is the link's number for that delivery. */
        private final long offset;

        private long first;
        private long end;
        private @Nullable S mark;

        private Run(L link, long offset, long first, long end) {
            this.link = link;
            this.offset = offset;
            this.first = first;
            this.end = end;
        }

        private Run<L, S> part(long from, long to) {
            var part = new Run<L, S>(link, offset, from, to);
            part.mark = mark;
            return part;
        }

        public L link() {
            return link;
        }

        public long first() {
            return first;
        }

        public long end() {
            return end;
        }

        public long firstNumber() {
            return first + offset;
        }

        /** The state that the peer has given them without settling them. */
        public @Nullable S mark() {
            return mark;
        }
    }

    /** Hears of settled deliveries by their numbers on the link. */
    public interface Listener<L, S> {
        void settled(L link, long firstNumber, int count, S state, @Nullable S mark);
    }

    /** By the id that a run began with, which stays its key when its first deliveries are settled. */
    private final TreeMap<Long, Run<L, S>> runs = new TreeMap<>();

    private final Listener<L, S> listener;
    private @Nullable Run<L, S> newest;
    private long count;

    public UnsettledDeliveries(Listener<L, S> listener) {
        this.listener = listener;
    }

    public long count() {
        return count;
    }

    public void add(long id, L link, long number) {
        count++;
        if (newest != null
                && newest.link.equals(link)
                && newest.end == id
                && newest.offset == number - id
                && newest.mark == null) {
            newest.end++;
        } else {
            newest = new Run<>(link, number - id, id, id + 1);
            runs.put(id, newest);
        }
    }

    /** Tells the listener, and passes over ids that are not here. Returns how many were. */
    public long settle(long first, long end, S state) {
        long before = count;
        Map.Entry<Long, Run<L, S>> entry = entryAt(first);
        while (entry != null && entry.getValue().first < end) {
            Long key = entry.getKey();
            Run<L, S> run = entry.getValue();
            boolean last = run.end >= end;
            long from = Math.max(first, run.first);
            long to = Math.min(end, run.end);
            if (from < to) {
                cut(key, run, from, to);
                listener.settled(run.link, from + run.offset, (int) (to - from), state, run.mark);
            }
            entry = last ? null : runs.higherEntry(key);
        }
        return before - count;
    }

    private Map.@Nullable Entry<Long, Run<L, S>> entryAt(long id) {
        Map.Entry<Long, Run<L, S>> entry = runs.floorEntry(id);
        return entry == null ? runs.firstEntry() : entry;
    }

    public List<Run<L, S>> overlapping(long first, long end) {
        Map.Entry<Long, Run<L, S>> entry = entryAt(first);
        return entry == null
                ? List.of()
                : runs.tailMap(entry.getKey()).values().stream()
                        .takeWhile(run -> run.first < end)
                        .filter(run -> run.end > first)
                        .toList();
    }

    /** Whether this is the link's oldest unsettled delivery. */
    public boolean isFirstOf(L link, long id) {
        return runs.values().stream()
                .filter(run -> run.link.equals(link))
                .limit(1)
                .anyMatch(run -> run.first == id);
    }

    /** Notes a state for deliveries that stay unsettled. Returns how many there are. */
    public long mark(long first, long end, S state) {
        long marked = 0;
        for (Run<L, S> run : overlapping(first, end)) {
            if (run.end > end) {
                runs.put(end, run.part(end, run.end));
                run.end = end;
            }
            Run<L, S> inside = run;
            if (run.first < first) {
                inside = run.part(first, run.end);
                runs.put(first, inside);
                run.end = first;
            }
            inside.mark = state;
            marked += inside.end - inside.first;
        }
        return marked;
    }

    private void cut(Long key, Run<L, S> run, long from, long to) {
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

    /** Forgets whole runs, in the order of their ids. The listener does not hear of them. */
    public void removeIf(Predicate<Run<L, S>> chosen, Consumer<Run<L, S>> removed) {
        newest = null;
        for (Iterator<Run<L, S>> all = runs.values().iterator(); all.hasNext(); ) {
            Run<L, S> run = all.next();
            if (chosen.test(run)) {
                all.remove();
                count -= run.end - run.first;
                removed.accept(run);
            }
        }
    }
}
