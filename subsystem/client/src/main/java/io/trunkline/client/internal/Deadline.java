package io.trunkline.client.internal;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** How long one operation may wait. It ends early on a close, or on an interrupt, whose flag stays set. */
public final class Deadline {
    /** ProtonJ2's futures take no callbacks, so a wait looks up this often to see whether it is still wanted. */
    static final long SLICE_MILLIS = 50;

    private final Duration limit;
    private final long startNanos = System.nanoTime();
    private final BooleanSupplier closed;

    public Deadline(Duration limit, BooleanSupplier closed) {
        this.limit = limit;
        this.closed = closed;
    }

    boolean isOver() {
        return leftNanos() <= 0
                || closed.getAsBoolean()
                || Thread.currentThread().isInterrupted();
    }

    public long leftNanos() {
        return TimeUnit.NANOSECONDS.convert(limit) - (System.nanoTime() - startNanos);
    }

    private long sliceNanos() {
        return Math.max(1, Math.min(leftNanos(), TimeUnit.MILLISECONDS.toNanos(SLICE_MILLIS)));
    }

    /** Returns whether it succeeded in time. */
    boolean await(Future<?> future) throws ExecutionException {
        try {
            while (!future.isDone() && !isOver()) {
                try {
                    future.get(sliceNanos(), TimeUnit.NANOSECONDS);
                } catch (TimeoutException e) {
                    // Only the slice is over.
                }
            }
            if (future.isDone()) {
                future.get();
                return true;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    /** Returns whether the condition came true in time. It is asked often at first, and then once a slice. */
    public boolean until(BooleanSupplier condition) {
        for (long pauseNanos = 100_000;
                !condition.getAsBoolean();
                pauseNanos = Math.min(2 * pauseNanos, sliceNanos())) {
            if (isOver()) {
                return false;
            }
            LockSupport.parkNanos(pauseNanos);
        }
        return true;
    }

    void runOut() {
        while (!isOver()) {
            LockSupport.parkNanos(sliceNanos());
        }
    }

    /** Ends a sentence that says what did not happen. */
    public String ending() {
        if (closed.getAsBoolean()) {
            return "before the close";
        }
        return Thread.currentThread().isInterrupted() ? "before an interrupt" : "within " + limit.toMillis() + " ms";
    }
}
