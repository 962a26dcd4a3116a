package io.trunkline.raft.internal.fitness;

/** How long some work has waited without progress. It counts ticks, so a pause of the JVM is not held against the disk. */
public final class StallTimer {
    public static final long TICK_MILLIS = 50;

    /** How far some work has got, and how far it should. */
    public record Progress(long done, long wanted) {
        public static final Progress IDLE = new Progress(0, 0);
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
    public long tick(boolean holds) {
        return tick(new Progress(0, holds ? 1 : 0));
    }
}
