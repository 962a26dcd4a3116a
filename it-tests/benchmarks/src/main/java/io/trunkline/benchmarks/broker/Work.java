package io.trunkline.benchmarks.broker;

import java.util.Locale;

/** A row of the benchmark, with its targets as multiples of the figures of Artemis. */
enum Work {
    QUEUE("Queue, 100 B, prefetch 1000", 100, 1_000, 1.5, 0.5),
    CHANNEL("Channel to 10 subscribers, 100 B", 100, 1_000, 1.4, 0.5),
    PERSISTENT("Persistent queue, 1 KB", 1_024, 1_000, 1.5, 0.5),
    PREFETCH1("Queue, 100 B, prefetch 1", 100, 1, 1.0, 1.0);

    final String title;
    final int bodyBytes;
    final int prefetch;
    final double leastThroughput;
    final double mostCpu;

    Work(String title, int bodyBytes, int prefetch, double leastThroughput, double mostCpu) {
        this.title = title;
        this.bodyBytes = bodyBytes;
        this.prefetch = prefetch;
        this.leastThroughput = leastThroughput;
        this.mostCpu = mostCpu;
    }

    String address() {
        return name().toLowerCase(Locale.ROOT);
    }

    String capability() {
        return this == CHANNEL ? "topic" : "queue";
    }

    boolean isDurable() {
        return this == PERSISTENT;
    }

    int consumers() {
        return this == CHANNEL ? 10 : 1;
    }

    /** How far the publisher may be ahead of the slowest consumer, so that neither broker builds a backlog. */
    int lead() {
        return prefetch == 1 ? 1_000 : 10_000;
    }
}
