package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** The one thread that owns the kernel's state. It never runs an application's code, and never waits for it. */
public final class EventLoop {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    private final ScheduledThreadPoolExecutor executor =
            new ScheduledThreadPoolExecutor(1, task -> thread("trunkline-kernel", task));
    private final AtomicBoolean reviewQueued = new AtomicBoolean();
    private final Runnable review;

    /** Creates a loop that runs {@code review} after each event, or once for a burst of them. */
    public EventLoop(Runnable review) {
        this.review = review;
        executor.setRemoveOnCancelPolicy(true);
        executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        // Started now, so that it inherits nothing from whoever happens to post first.
        executor.prestartCoreThread();
    }

    /** A daemon thread with the kernel's own context class loader. */
    public static Thread thread(String name, Runnable task) {
        return DaemonThreads.named(name, EventLoop.class).newThread(task);
    }

    /** Queues an event; once the loop is closed, drops it. */
    public void post(Runnable event) {
        postAfter(Duration.ZERO, event);
    }

    /** Asks for a review, because something outside the loop has changed. */
    public void wake() {
        if (reviewQueued.compareAndSet(false, true)) {
            schedule(Duration.ZERO, () -> {
                reviewQueued.set(false);
                review.run();
            });
        }
    }

    /** Runs an event and returns its result or throws its exception. Not to be called from the loop. */
    public <T> T ask(Supplier<T> event) {
        try {
            return CompletableFuture.supplyAsync(event, executor).join();
        } catch (RejectedExecutionException e) {
            throw closed();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            wake();
        }
    }

    public static IllegalStateException closed() {
        return new IllegalStateException("the node is shutting down");
    }

    /** Queues an event for later, and returns what cancels it. */
    Runnable postAfter(Duration delay, Runnable event) {
        return schedule(delay, () -> {
            wake();
            event.run();
        });
    }

    void close() {
        executor.shutdown();
    }

    private Runnable schedule(Duration delay, Runnable task) {
        Runnable logged = () -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                LOG.error("The kernel met an internal error", e);
            }
        };
        try {
            Future<?> future = executor.schedule(logged, delay.toNanos(), TimeUnit.NANOSECONDS);
            return () -> future.cancel(false);
        } catch (RejectedExecutionException e) {
            return () -> {};
        }
    }
}
