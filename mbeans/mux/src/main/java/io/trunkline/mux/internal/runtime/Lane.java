package io.trunkline.mux.internal.runtime;

import io.trunkline.base.spi.threads.SerialExecutor;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A serial executor on the multiplexer's pool. It gives callbacks their application's class loader, and marks their thread. */
final class Lane implements Executor {
    private final @Nullable ClassLoader applicationLoader;
    private final Executor tasks;

    private Lane(int width, @Nullable ClassLoader applicationLoader) {
        this.applicationLoader = applicationLoader;
        tasks = new SerialExecutor(drain -> Workers.POOL.execute(() -> runAsThisLane(drain)), width);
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
        tasks.execute(task);
    }

    private void runAsThisLane(Runnable drain) {
        var worker = (Workers.Worker) Thread.currentThread();
        ClassLoader ownLoader = worker.getContextClassLoader();
        if (applicationLoader != null) {
            worker.callbacks = this;
            worker.setContextClassLoader(applicationLoader);
        }
        drain.run();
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
