package io.trunkline.raft.internal.time;

import java.util.function.LongSupplier;

/**
 * A moment by which this replica had been sent every entry that it has from earlier leaders. It begins as the replica's start. Any
 * thread may call.
 */
public final class LastArrival {
    private final LongSupplier clockNanos;
    private long nanos;

    public LastArrival(LongSupplier clockNanos) {
        this.clockNanos = clockNanos;
        nanos = clockNanos.getAsLong();
    }

    /** Due when entries or a snapshot have arrived, before Ratis takes them, and when this replica has stopped proposing. */
    public synchronized void note() {
        nanos = clockNanos.getAsLong();
    }

    public synchronized long nanos() {
        return nanos;
    }
}
