package io.trunkline.peering.spi.incoming;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Runs a task later, on any thread. */
public interface DelayedExecutor {
    void schedule(long delayMillis, Runnable task);

    /** Tasks are dropped once the node is shutting down. */
    @SuppressWarnings("FutureReturnValueIgnored")
    static DelayedExecutor on(ScheduledExecutorService lane) {
        return (delayMillis, task) -> {
            try {
                lane.schedule(task, delayMillis, TimeUnit.MILLISECONDS);
            } catch (RejectedExecutionException e) {
                System.getLogger(DelayedExecutor.class.getName())
                        .log(System.Logger.Level.DEBUG, "the node is shutting down");
            }
        };
    }
}
