package io.trunkline.broker.internal.inprocess;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads of one handle, which run its application's code. None outlives it, so none pins the application. */
final class ListenerThreads implements Executor {
    private static final int IDLE_SECONDS = 5;

    private final ThreadPoolExecutor pool;

    ListenerThreads(String storeName) {
        ThreadFactory threads = DaemonThreads.named(
                "trunkline-store-" + storeName, Thread.currentThread().getContextClassLoader());
        // A link's last word can come after the handle has closed, and must still complete its futures.
        pool = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                threads,
                (task, unused) -> threads.newThread(task).start());
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(task);
    }

    /** Ends the idle threads. Busy ones finish their work first. */
    void close() {
        pool.shutdown();
    }
}
