package io.trunkline.broker.internal.state;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** A set of event ids that mostly come in runs. */
public final class IdRanges {
    private static final int RUN_BYTES = 96;
    private static final int FEW_RUNS = 64;

    private static final class Run {
        final long first;
        long last;

        Run(long first, long last) {
            this.first = first;
            this.last = last;
        }
    }

    private final NavigableMap<Long, Run> runs = new TreeMap<>();

    /** Returns whether anything was new. */
    boolean add(long first, long last) {
        Map.Entry<Long, Run> before = runs.floorEntry(first);
        Run run = before != null && before.getValue().last >= first - 1 ? before.getValue() : new Run(first, first - 1);
        if (run.last >= last) {
            return false;
        }
        runs.put(run.first, run);
        run.last = last;
        for (Long next = runs.higherKey(run.first); next != null && next <= run.last + 1; next = runs.higherKey(next)) {
            run.last = Math.max(run.last, requireNonNull(runs.remove(next)).last);
        }
        return true;
    }

    boolean contains(long id) {
        Map.Entry<Long, Run> before = runs.floorEntry(id);
        return before != null && before.getValue().last >= id;
    }

    /** Forgets the runs before the first stored event, and the others without one once they must be most. */
    void trim(EventLog events, long lastId) {
        EventSlot first = events.after(0);
        while (!runs.isEmpty() && runs.firstEntry().getValue().last < (first == null ? lastId : first.id())) {
            runs.pollFirstEntry();
        }
        if (runs.size() > 2 * events.size() + FEW_RUNS) {
            runs.values().removeIf(run -> {
                EventSlot event = events.after(run.first - 1);
                return event == null || event.id() > run.last;
            });
        }
    }

    long heapBytes() {
        return (long) Math.max(0, runs.size() - FEW_RUNS) * RUN_BYTES;
    }

    /** The first and last id of each run. */
    long[] bounds() {
        return runs.values().stream()
                .flatMapToLong(run -> LongStream.of(run.first, run.last))
                .toArray();
    }
}
