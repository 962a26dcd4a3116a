package io.trunkline.mux.internal.runtime.threads;

import io.trunkline.base.spi.threads.SerialExecutor;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A serial executor on the multiplexer's pool. It gives callbacks their application's class loader, and marks their thread. */
public final class MuxExecutor implements Executor {
    private final @Nullable ClassLoader applicationLoader;
    private final Executor tasks;

    private MuxExecutor(int width, @Nullable ClassLoader applicationLoader) {
        this.applicationLoader = applicationLoader;
        tasks = new SerialExecutor(drain -> MuxThreads.POOL.execute(() -> runWithApplicationLoader(drain)), width);
    }

    /** For our own work, one task at a time. */
    public static MuxExecutor serial() {
        return new MuxExecutor(1, null);
    }

    /** For an application's callbacks, whose sends must never wait. */
    public static MuxExecutor forCallbacks(int width, ClassLoader applicationLoader) {
        return new MuxExecutor(width, applicationLoader);
    }

    @Override
    public void execute(Runnable task) {
        tasks.execute(task);
    }

    private void runWithApplicationLoader(Runnable drain) {
        var worker = (MuxThreads.Worker) Thread.currentThread();
        ClassLoader ownLoader = worker.getContextClassLoader();
        if (applicationLoader != null) {
            worker.callbacks = this;
            worker.setContextClassLoader(applicationLoader);
        }
        drain.run();
        worker.callbacks = null;
        worker.setContextClassLoader(ownLoader);
    }

    public boolean isRunningOnThisThread() {
        return equals(MuxThreads.currentCallbacks());
    }

    /** Waits, for a bounded time, until the tasks given so far have run. Returns whether they have. */
    public boolean awaitIdle(long timeoutMillis) {
        if (isRunningOnThisThread()) {
            return false;
        }
        var idle = new CountDownLatch(1);
        execute(idle::countDown);
        return MuxThreads.awaitQuietly(idle, timeoutMillis);
    }
}
