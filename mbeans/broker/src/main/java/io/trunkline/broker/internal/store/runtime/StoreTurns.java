package io.trunkline.broker.internal.store.runtime;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;

/** How a store's parts get work done on its lane. Each action is a turn, during which the time stands still. */
public interface StoreTurns extends Executor {
    ScheduledExecutorService lane();

    /** The wall clock's time of this turn. */
    long nowMillis();

    long monotonicMillis();

    /** Whether a turn has thrown, which closes the store. Any thread may call. */
    boolean hasFailed();

    /** Runs a turn that gives an answer, now or later. The answer fails if the store closes first. */
    <T> CompletableFuture<T> ask(Consumer<CompletableFuture<T>> action);

    /** Runs one of two steps as a turn, the second with the text of the failure. */
    @SuppressWarnings("FutureReturnValueIgnored")
    default <T> void whenDone(CompletableFuture<T> work, Consumer<T> done, Consumer<String> failed) {
        work.whenComplete((result, failure) -> execute(() -> {
            if (failure == null) {
                done.accept(result);
            } else {
                failed.accept(textOf(failure));
            }
        }));
    }

    static String textOf(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return String.valueOf(requireNonNull(cause).getMessage());
    }
}
