package io.trunkline.base.spi.threads;

import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks one at a time and in order, on a pool's threads. It holds no thread while it has no task. A task that
 * throws is logged, and the next one runs.
 */
public final class SerialExecutor implements Executor {
    private static final System.Logger LOG = System.getLogger(SerialExecutor.class.getName());

    private final Executor pool;
    private final int width;
    private final Queue<Runnable> tasks = new ArrayDeque<>();

    /** Keeps a caller from counting on a thread that fails to start. That thread does not need it, and so never waits. */
    private final Object starting = new Object();

    private int running;
    private @Nullable Thread runner;

    public SerialExecutor(Executor pool) {
        this(pool, 1);
    }

    /** Still takes the tasks in order, but runs up to {@code width} at a time. */
    public SerialExecutor(Executor pool, int width) {
        this.pool = pool;
        this.width = width;
    }

    /** If the pool has no thread to give, this throws, and the task runs with the next one that is given. */
    @Override
    public void execute(Runnable task) {
        synchronized (starting) {
            if (add(task)) {
                try {
                    pool.execute(this::drain);
                } catch (RuntimeException | Error e) {
                    synchronized (this) {
                        running--;
                    }
                    throw e;
                }
            }
        }
    }

    /** Returns whether the caller must start a thread, which already counts as running. */
    private synchronized boolean add(Runnable task) {
        tasks.add(task);
        if (running == width) {
            return false;
        }
        running++;
        return true;
    }

    /** Whether the caller is one of the tasks. Only for a width of 1. */
    public synchronized boolean isCurrentThread() {
        return Thread.currentThread().equals(runner);
    }

    private void drain() {
        for (Runnable task = next(); task != null; task = next()) {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                LOG.log(
                        Level.ERROR,
                        "A task of the thread '" + Thread.currentThread().getName() + "' failed",
                        e);
            }
            // One task's interrupt must not close a file of the next.
            Thread.interrupted();
        }
    }

    private synchronized @Nullable Runnable next() {
        Runnable task = tasks.poll();
        if (task == null) {
            running--;
        }
        runner = task == null ? null : Thread.currentThread();
        return task;
    }
}
