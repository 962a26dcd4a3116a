package io.trunkline.mux.internal.runtime.threads;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Gives each task a thread. While the system has none to give, tasks wait, since their callers count on them to run. */
public final class ElasticPool implements Executor {
    private final Executor threads;
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final ThrottledLog problems = new ThrottledLog(ElasticPool.class);

    ElasticPool(ThreadFactory factory) {
        threads = new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), factory);
    }

    @Override
    public void execute(Runnable task) {
        tryToStart(task);
    }

    /** Due at short intervals. */
    public void startWaiting() {
        Runnable task;
        do {
            task = waiting.poll();
        } while (task != null && tryToStart(task));
    }

    private boolean tryToStart(Runnable task) {
        try {
            threads.execute(task);
            return true;
        } catch (OutOfMemoryError e) {
            waiting.add(task);
            problems.warn(() -> "the multiplexer's work waits for a thread: " + e.getMessage(), null);
            return false;
        }
    }
}
