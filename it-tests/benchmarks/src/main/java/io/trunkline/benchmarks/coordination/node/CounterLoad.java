package io.trunkline.benchmarks.coordination.node;

import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** One node's thread that increments a counter, and starts the next increment whenever one has returned. */
public final class CounterLoad {
    private final Supplier<CompletionStage<Long>> increment;
    private final LongSupplier value;

    public CounterLoad(Supplier<CompletionStage<Long>> increment, LongSupplier value) {
        this.increment = increment;
        this.value = value;
    }

    public void addTo(RequestServer server) {
        server.on(Request.INCREMENT, given -> new long[] {run(given[0], (int) given[1])});
        server.on(Request.COUNTER_VALUE, none -> new long[] {value.getAsLong()});
    }

    long run(long millis, int inFlight) throws InterruptedException, ExecutionException {
        var room = new Semaphore(inFlight);
        var failure = new AtomicReference<Throwable>();
        long count = 0;
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        do {
            room.acquire();
            // On two processors, Hazelcast starts a thread for each callback that names no executor.
            increment
                    .get()
                    .whenCompleteAsync(
                            (result, thrown) -> {
                                if (thrown != null) {
                                    failure.set(thrown);
                                }
                                room.release();
                            },
                            Runnable::run);
            count++;
        } while (System.nanoTime() - endNanos < 0);
        room.acquire(inFlight);
        if (failure.get() != null) {
            throw new ExecutionException(failure.get());
        }
        return count;
    }
}
