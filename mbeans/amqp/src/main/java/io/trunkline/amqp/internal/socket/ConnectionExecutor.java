package io.trunkline.amqp.internal.socket;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Runs work on a connection's lane, also after the connection has closed. Work that throws closes the connection. */
public interface ConnectionExecutor {
    /** Stands for a timer that has not been set. Cancelling it does nothing. */
    Future<?> NO_TIMER = CompletableFuture.completedFuture(null);

    /** From any thread. The end of a batch follows. */
    void execute(Runnable work);

    Future<?> after(int millis, Runnable work);

    /** Reads no further frame until the future has completed. The next step is left out if the connection has closed. */
    <T> void suspendUntil(CompletableFuture<T> future, BiConsumer<@Nullable T, @Nullable Throwable> next);

    /** Goes on with the future's value or its failure. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure is passed on.
    default <T> void when(CompletableFuture<T> future, BiConsumer<@Nullable T, @Nullable Throwable> next) {
        future.whenComplete((value, failure) -> execute(() -> next.accept(value, failure)));
    }

    /** As {@link #execute}. Completes when the work has been tried. */
    default CompletableFuture<Void> submit(Runnable work) {
        var done = new CompletableFuture<Void>();
        execute(() -> {
            try {
                work.run();
            } finally {
                done.complete(null);
            }
        });
        return done;
    }
}
