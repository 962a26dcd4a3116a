package io.trunkline.broker.internal.state;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** A set of event ids that mostly come in runs. */
public final class IdRanges {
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

    /** Forgets the runs that end before this id. */
    void trimBelow(long id) {
        while (!runs.isEmpty() && runs.firstEntry().getValue().last < id) {
            runs.pollFirstEntry();
        }
    }

    /** The first and last id of each run. */
    long[] bounds() {
        return runs.values().stream()
                .flatMapToLong(run -> LongStream.of(run.first, run.last))
                .toArray();
    }
}
