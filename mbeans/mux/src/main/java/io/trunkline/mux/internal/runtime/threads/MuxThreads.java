package io.trunkline.mux.internal.runtime.threads;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The elastic pool. A thread exists only while there is work, so a blocked callback never delays another service. */
public final class MuxThreads {
    private static final AtomicInteger COUNT = new AtomicInteger();

    public static final ElasticPool POOL =
            new ElasticPool(task -> newThread(task, "trunkline-mux-" + COUNT.incrementAndGet()));

    /** Knows whose callback it is running. */
    static final class Worker extends Thread {
        @Nullable
        MuxExecutor callbacks;

        Worker(Runnable task, String name) {
            super(null, task, name, 0, false);
        }
    }

    private MuxThreads() {}

    public static Thread newThread(Runnable task, String name) {
        return DaemonThreads.create(() -> new Worker(task, name), MuxThreads.class.getClassLoader());
    }

    /** The lane whose callback is running on this thread, if any. */
    public static @Nullable MuxExecutor currentCallbacks() {
        return Thread.currentThread() instanceof Worker worker ? worker.callbacks : null;
    }

    /** Waits a bounded time for a step of shutting down. An interrupt does not end the wait, since state may depend on it. */
    public static boolean awaitQuietly(CountDownLatch latch, long timeoutMillis) {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return latch.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
