package io.trunkline.raft.internal.time;

import java.time.Duration;
import java.util.function.LongSupplier;

/** A moment on a monotonic clock. It has passed until it is first set. Any thread may call. */
public final class ResettableDeadline {
    private final LongSupplier clockNanos;
    private volatile long atNanos;

    public ResettableDeadline(LongSupplier clockNanos) {
        this.clockNanos = clockNanos;
        atNanos = clockNanos.getAsLong();
    }

    public void setIn(Duration wait) {
        atNanos = clockNanos.getAsLong() + wait.toNanos();
    }

    public boolean hasPassed() {
        return clockNanos.getAsLong() - atNanos >= 0;
    }
}
