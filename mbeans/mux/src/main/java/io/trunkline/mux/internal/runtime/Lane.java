package io.trunkline.mux.internal.runtime;

import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs tasks on the pool in the order given, at most {@code width} at a time, and holds no thread when idle. */
final class Lane implements Executor {
    private static final System.Logger LOG = System.getLogger(Lane.class.getName());

    private final int width;
    private final @Nullable ClassLoader applicationLoader;
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private int running;

    private Lane(int width, @Nullable ClassLoader applicationLoader) {
        this.width = width;
        this.applicationLoader = applicationLoader;
    }

    /** For our own work, one task at a time. */
    static Lane serial() {
        return new Lane(1, null);
    }

    /** For an application's callbacks, whose sends must never wait. */
    static Lane forCallbacks(int width, ClassLoader applicationLoader) {
        return new Lane(width, applicationLoader);
    }

    @Override
    public void execute(Runnable task) {
        synchronized (this) {
            tasks.add(task);
            if (running == width) {
                return;
            }
            running++;
        }
        Workers.POOL.execute(this::drain);
    }

    private synchronized @Nullable Runnable next() {
        Runnable task = tasks.poll();
        if (task == null) {
            running--;
        }
        return task;
    }

    private void drain() {
        var worker = (Workers.Worker) Thread.currentThread();
        ClassLoader ownLoader = worker.getContextClassLoader();
        if (applicationLoader != null) {
            worker.callbacks = this;
            worker.setContextClassLoader(applicationLoader);
        }
        for (Runnable task = next(); task != null; task = next()) {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                LOG.log(Level.ERROR, "a task of the multiplexer failed", e);
            }
            // A callback's interrupt must not close the spool file of the next task.
            Thread.interrupted();
        }
        worker.callbacks = null;
        worker.setContextClassLoader(ownLoader);
    }

    boolean isRunningOnThisThread() {
        return equals(Workers.currentCallbacks());
    }

    /** Waits, for a bounded time, until the tasks given so far have run. Returns whether they have. */
    boolean awaitIdle(long timeoutMillis) {
        if (isRunningOnThisThread()) {
            return false;
        }
        var idle = new CountDownLatch(1);
        execute(idle::countDown);
        return Workers.awaitQuietly(idle, timeoutMillis);
    }
}
