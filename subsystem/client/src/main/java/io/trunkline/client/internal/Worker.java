package io.trunkline.client.internal;

import org.jspecify.annotations.Nullable;

/** A thread that works until it is told to stop, and meanwhile keeps the JVM alive. */
public abstract class Worker {
    final ClientContext context;
    private final String name;
    private volatile @Nullable Thread thread;
    private volatile boolean stopped;

    Worker(ClientContext context, String name) {
        this.context = context;
        this.name = name;
    }

    abstract void work();

    final void launch() {
        Thread made = context.threads.make(name, () -> {
            try {
                work();
            } finally {
                stopped = true;
                context.forget(this);
            }
        });
        made.setDaemon(false);
        thread = made;
        context.remember(this);
        made.start();
    }

    public final boolean isStopped() {
        return stopped;
    }

    final void stop() {
        stopped = true;
    }

    final void awaitEnd(Deadline deadline) {
        Thread running = thread;
        if (running != null) {
            Threads.awaitEnd(running, deadline);
        }
    }

    public final void close() {
        stop();
        awaitEnd(new Deadline(ClientContext.GRACE, () -> false));
    }
}
