package io.trunkline.mux.internal.protocol.state;

import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** A set of batches, as runs of numbers. */
public final class BatchSpans {
    /** From the number before each run to its last. Runs neither overlap nor touch. */
    private final Map<StreamId, NavigableMap<Long, Long>> runs = new LinkedHashMap<>();

    public static BatchSpans of(List<BatchSpan> spans) {
        var set = new BatchSpans();
        spans.forEach(set::add);
        return set;
    }

    void add(BatchSpan span) {
        if (span.through() > span.after()) {
            long start = floor(span.stream(), span.after());
            long end = reach(span.stream(), span.through());
            NavigableMap<Long, Long> ofStream = runs.computeIfAbsent(span.stream(), unused -> new TreeMap<>());
            ofStream.subMap(start, end).clear();
            ofStream.put(start, end);
        }
    }

    public boolean contains(StreamId stream, long number) {
        return reach(stream, number - 1) >= number;
    }

    /** How far the set takes one who has the batches through {@code number}. */
    long reach(StreamId stream, long number) {
        Map.Entry<Long, Long> run = runsOf(stream).floorEntry(number);
        return run == null ? number : Math.max(number, run.getValue());
    }

    /** The least that one must have for the set to take it to {@code number}. */
    public long floor(StreamId stream, long number) {
        Map.Entry<Long, Long> run = runsOf(stream).floorEntry(number);
        return run == null || run.getValue() < number ? number : run.getKey();
    }

    private NavigableMap<Long, Long> runsOf(StreamId stream) {
        return runs.getOrDefault(stream, Collections.emptyNavigableMap());
    }

    Set<StreamId> streams() {
        return runs.keySet();
    }

    public List<BatchSpan> list() {
        List<BatchSpan> all = new ArrayList<>();
        runs.forEach((stream, ofStream) ->
                ofStream.forEach((after, through) -> all.add(new BatchSpan(stream, after, through))));
        return all;
    }

    public List<BatchSpan> without(BatchSpans other) {
        List<BatchSpan> rest = new ArrayList<>();
        for (BatchSpan span : list()) {
            long after = other.reach(span.stream(), span.after());
            while (after < span.through()) {
                Long next = other.runsOf(span.stream()).higherKey(after);
                long through = next == null ? span.through() : Math.min(next, span.through());
                rest.add(new BatchSpan(span.stream(), after, through));
                after = other.reach(span.stream(), through);
            }
        }
        return rest;
    }
}
