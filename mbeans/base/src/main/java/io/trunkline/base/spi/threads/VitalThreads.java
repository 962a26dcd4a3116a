package io.trunkline.base.spi.threads;

import java.lang.System.Logger.Level;

/**
 * Where a thread that the node cannot do without says that it has failed. A stand-alone node then exits. In a JVM that
 * belongs to another program, the failure is logged.
 */
public final class VitalThreads {
    private static final System.Logger LOG = System.getLogger(VitalThreads.class.getName());

    private static volatile Thread.UncaughtExceptionHandler response = VitalThreads::log;

    private VitalThreads() {}

    private static void log(Thread thread, Throwable failure) {
        LOG.log(
                Level.ERROR,
                "Trunkline's thread '" + thread.getName() + "' has failed, so it may no longer serve; restart it",
                failure);
    }

    /** For the program that owns the JVM. The response must work without heap. Returns the earlier one. */
    public static Thread.UncaughtExceptionHandler respondWith(Thread.UncaughtExceptionHandler next) {
        Thread.UncaughtExceptionHandler before = response;
        response = next;
        return before;
    }

    /** Says that a thread has ended, or has been stopped halfway through changing the state that it owns. */
    public static void fail(Thread thread, Throwable failure) {
        response.uncaughtException(thread, failure);
    }

    /** Runs all that a vital thread does, for a library that would catch what ends it. */
    public static void runLoop(Runnable loop) {
        try {
            loop.run();
        } catch (RuntimeException | Error e) {
            fail(Thread.currentThread(), e);
            throw e;
        }
    }

    /** For an executor, which would hide what a task throws and never run a periodic one again. */
    public static Runnable guard(Runnable task) {
        return () -> run(task);
    }

    /**
     * Runs a task of a vital thread. An exception is a fault of that task alone, and so is a stack overflow, which input
     * can cause. Any other error can strike between any two steps, so nothing that the thread owns can be trusted.
     */
    public static void run(Runnable task) {
        try {
            try {
                task.run();
            } catch (RuntimeException | StackOverflowError e) {
                LOG.log(
                        Level.ERROR,
                        "A task of the thread '" + Thread.currentThread().getName() + "' failed",
                        e);
            }
        } catch (Error e) {
            fail(Thread.currentThread(), e);
        }
    }
}
