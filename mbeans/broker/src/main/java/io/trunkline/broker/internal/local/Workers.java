package io.trunkline.broker.internal.local;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The threads of one handle, which run its application's code. None outlives it, so none pins the application. */
final class Workers implements Executor {
    private static final int IDLE_SECONDS = 5;

    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final String name;
    private final ThreadPoolExecutor pool;

    Workers(String storeName) {
        name = "trunkline-store-" + storeName;
        // A link's last word can come after the handle has closed, and must still complete its futures.
        pool = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                this::thread,
                (task, unused) -> thread(task).start());
    }

    private Thread thread(Runnable task) {
        var thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.setContextClassLoader(loader);
        return thread;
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
