package io.trunkline.client.internal;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Makes all of one client's threads, so that its close can wait for them to end. */
final class Threads {
    private static final String PREFIX = "trunkline-client ";
    private static final String CALLBACKS = "callbacks";
    private static final int MOST_CALLBACKS = 10_000;
    private static final long IDLE_SECONDS = 10;

    private final Set<Thread> made = ConcurrentHashMap.newKeySet();
    private final List<ExecutorService> pools = new CopyOnWriteArrayList<>();
    private final ThreadPoolExecutor callbacks = serial(CALLBACKS);
    final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> make("timer", task));

    Threads() {
        timer.setRemoveOnCancelPolicy(true);
        timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        pools.add(timer);
    }

    /** Not yet started, and a daemon. */
    Thread make(String name, Runnable task) {
        made.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        var thread = new Thread(task, PREFIX + name);
        thread.setDaemon(true);
        made.add(thread);
        return thread;
    }

    /** Its users bound its queue. It holds no thread while idle; once shut down, it runs tasks on the caller's. */
    ThreadPoolExecutor serial(String name) {
        var pool = new ThreadPoolExecutor(
                1,
                1,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> make(name, task),
                (task, unused) -> task.run());
        pool.allowCoreThreadTimeOut(true);
        pools.add(pool);
        return pool;
    }

    /**
     * Starts an operation for an application, whose stages then cannot hold up the thread that completes ours. While
     * those stages are far behind, only they can start more.
     */
    <T> CompletableFuture<T> handOut(Supplier<CompletableFuture<T>> operation, Deadline deadline) {
        if (!Thread.currentThread().getName().equals(PREFIX + CALLBACKS)
                && !deadline.until(() -> callbacks.getQueue().size() < MOST_CALLBACKS)) {
            return CompletableFuture.failedFuture(
                    Failures.unavailable("nothing was sent %s: %d futures wait behind a stage that does not return"
                            .formatted(deadline.ending(), MOST_CALLBACKS)));
        }
        return operation.get().whenCompleteAsync((result, failure) -> {}, callbacks);
    }

    void close(Deadline deadline) {
        pools.forEach(ExecutorService::shutdown);
        made.forEach(thread -> awaitEnd(thread, deadline));
    }

    /** A thread that outlasts the deadline is in the application's code, and is interrupted. */
    static void awaitEnd(Thread thread, Deadline deadline) {
        if (!thread.equals(Thread.currentThread()) && !deadline.until(() -> !thread.isAlive())) {
            thread.interrupt();
        }
    }
}
