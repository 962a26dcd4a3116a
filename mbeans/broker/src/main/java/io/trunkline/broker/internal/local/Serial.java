package io.trunkline.broker.internal.local;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs tasks one at a time and in order, on a pool's threads. It holds no thread while it has none to run. */
final class Serial implements Executor {
    private final Executor pool;
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private boolean running;
    private volatile @Nullable Thread runner;

    Serial(Executor pool) {
        this.pool = pool;
    }

    /** The task must not throw. */
    @Override
    public synchronized void execute(Runnable task) {
        tasks.add(task);
        if (!running) {
            pool.execute(this::drain);
            running = true;
        }
    }

    boolean isCurrentThread() {
        return Thread.currentThread().equals(runner);
    }

    private void drain() {
        for (Runnable task = next(); task != null; task = next()) {
            task.run();
        }
    }

    private synchronized @Nullable Runnable next() {
        Runnable task = tasks.poll();
        running = task != null;
        runner = running ? Thread.currentThread() : null;
        return task;
    }
}
