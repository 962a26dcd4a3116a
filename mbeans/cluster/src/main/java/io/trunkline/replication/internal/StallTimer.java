package io.trunkline.replication.internal;

/** How long some work has waited without progress. It counts ticks, so a pause of the JVM is not held against the disk. */
final class StallTimer {
    static final long TICK_MILLIS = 50;

    /** How far some work has got, and how far it should. */
    record Progress(long done, long wanted) {
        static final Progress IDLE = new Progress(0, 0);
    }

    private long done;
    private long millis;

    /** Due once a tick. Returns the length of the stall so far. */
    long tick(Progress now) {
        millis = now.done() == done && now.done() < now.wanted() ? millis + TICK_MILLIS : 0;
        done = now.done();
        return millis;
    }

    /** The same for a condition that should not last. */
    long tick(boolean holds) {
        return tick(new Progress(0, holds ? 1 : 0));
    }
}
