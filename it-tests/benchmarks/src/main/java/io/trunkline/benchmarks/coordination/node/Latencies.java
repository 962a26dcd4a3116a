package io.trunkline.benchmarks.coordination.node;

import java.util.stream.LongStream;

/** The times of one round's operations. */
final class Latencies {
    private Latencies() {}

    /** Their number and their median, as a request answers with them. */
    static long[] summary(LongStream nanos) {
        long[] sorted = nanos.sorted().toArray();
        return new long[] {sorted.length, sorted[sorted.length / 2]};
    }
}
