package io.trunkline.mux.internal.runtime.threads;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Passes tasks on in order, and keeps them back until {@link #release()}. The target must not block. */
public final class HoldingExecutor implements Executor {
    private final Executor target;
    private final Queue<Runnable> held = new ArrayDeque<>();
    private boolean holding = true;

    public HoldingExecutor(Executor target) {
        this.target = target;
    }

    @Override
    public synchronized void execute(Runnable task) {
        if (holding) {
            held.add(task);
        } else {
            target.execute(task);
        }
    }

    /** Tasks that the target already has still run. */
    public synchronized void hold() {
        holding = true;
    }

    public synchronized void release() {
        for (Runnable task = held.poll(); task != null; task = held.poll()) {
            target.execute(task);
        }
        holding = false;
    }
}
