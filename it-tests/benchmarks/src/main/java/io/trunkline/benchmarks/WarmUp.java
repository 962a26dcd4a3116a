package io.trunkline.benchmarks;

import java.io.IOException;

/** Three compilers can take half of a small machine for many seconds, so no fixed time is fair to everyone. */
public final class WarmUp {
    private static final long ROUND_MILLIS = 1_000;
    private static final int QUIET_ROUNDS = 2;

    /** For all members together, in one round. */
    private static final long QUIET_COMPILE_MILLIS = 200;

    public interface Exercise {
        void run(long millis) throws IOException, InterruptedException;
    }

    public interface CompileTime {
        long millis() throws IOException;
    }

    private WarmUp() {}

    /** Runs the load until the compilers are quiet or the time is up, and says which it was. */
    public static String run(long mostMillis, Exercise load, CompileTime compileTime)
            throws IOException, InterruptedException {
        long millis = 0;
        int quietRounds = 0;
        for (; quietRounds < QUIET_ROUNDS && millis < mostMillis; millis += ROUND_MILLIS) {
            long before = compileTime.millis();
            load.run(ROUND_MILLIS);
            quietRounds = compileTime.millis() - before < QUIET_COMPILE_MILLIS ? quietRounds + 1 : 0;
        }
        return (quietRounds < QUIET_ROUNDS ? "still compiling after " : "warm after ") + millis / 1_000 + " s";
    }
}
