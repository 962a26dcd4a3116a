package io.trunkline.coordination;

import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import java.util.concurrent.CompletableFuture;

/**
 * A linearizable {@code long}, which wraps around as Java's does. A change returns once a majority has synced it. Without a
 * majority, a call ends with {@link WriteRefusedException} or {@link UnknownOutcomeException}.
 */
public interface ClusterCounter {
    /** The value, with every change that had returned on any node before the call. */
    long get();

    /** Replaces the value. */
    void set(long value);

    /** Returns the new value. */
    long addAndGet(long delta);

    /** Returns the new value. */
    default long incrementAndGet() {
        return addAndGet(1);
    }

    /** Sets the value if it is the expected one, and returns whether it did. */
    boolean compareAndSet(long expected, long value);

    /**
     * Does not wait for the outcome, but does wait for a leader. The future completes on the counter's own thread, so what depends on
     * it must not block.
     */
    CompletableFuture<Long> addAndGetAsync(long delta);
}
