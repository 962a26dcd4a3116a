package io.trunkline.broker.spi.runtime;

/** The two times that a store needs. */
public interface StoreClock {
    /** Keeps monotonic times above zero. */
    long ORIGIN_NANOS = System.nanoTime() - 1_000_000;

    /** For the times that users see or set: when an event is stored, is due, or expires. */
    long wallMillis();

    /** For every deadline, delay and grace period. */
    default long monotonicMillis() {
        return (System.nanoTime() - ORIGIN_NANOS) / 1_000_000;
    }
}
