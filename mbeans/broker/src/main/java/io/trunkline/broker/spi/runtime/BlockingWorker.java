package io.trunkline.broker.spi.runtime;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;

/** A thread for work that links ask for and that has to wait for a lane or the disk. Each link has one task at most. */
public final class BlockingWorker {
    private final ExecutorService thread;

    public BlockingWorker(String job) {
        this(Executors.newSingleThreadExecutor(named(job)));
    }

    /** The executor runs one task at a time, in order. */
    public BlockingWorker(ExecutorService thread) {
        this.thread = thread;
    }

    /** Several at once, for tasks that need no order. */
    public static ExecutorService pool(String job, int threads) {
        return Executors.newFixedThreadPool(threads, named(job));
    }

    public static ThreadFactory named(String job) {
        return DaemonThreads.named("trunkline-broker-" + job, BlockingWorker.class);
    }

    /** Returns false once it is closed. */
    public boolean offer(Runnable task) {
        try {
            thread.execute(task);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    /** Completes when the tasks that it has taken are done. */
    public CompletableFuture<Boolean> close() {
        var done = new CompletableFuture<Boolean>();
        if (!offer(() -> done.complete(true))) {
            done.complete(false);
        }
        thread.shutdown();
        return done;
    }
}
