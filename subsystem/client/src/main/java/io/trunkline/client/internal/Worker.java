package io.trunkline.client.internal;

import org.jspecify.annotations.Nullable;

/** A thread that works until it is told to stop, and meanwhile keeps the JVM alive. */
public abstract class Worker {
    final Core core;
    private final String name;
    private volatile @Nullable Thread thread;
    private volatile boolean stopped;

    Worker(Core core, String name) {
        this.core = core;
        this.name = name;
    }

    abstract void work();

    final void launch() {
        Thread made = core.threads.make(name, () -> {
            try {
                work();
            } finally {
                stopped = true;
                core.forget(this);
            }
        });
        made.setDaemon(false);
        thread = made;
        core.remember(this);
        made.start();
    }

    public final boolean isStopped() {
        return stopped;
    }

    final void stop() {
        stopped = true;
    }

    final void awaitEnd(Patience patience) {
        Thread running = thread;
        if (running != null) {
            Threads.seeOff(running, patience);
        }
    }

    public final void close() {
        stop();
        awaitEnd(new Patience(Core.GRACE, () -> false));
    }
}
