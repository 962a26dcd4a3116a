package io.trunkline.amqp.internal;

import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Charges a connection's incoming messages to the memory budget, and says when the next frame has to wait. */
final class Intake {
    private static final int MOST_WINDOW_BYTES = 4 << 20;

    /** Taken from the budget at a time, which every lane shares. What is left goes back at the end of the batch. */
    private static final int RESERVE_BYTES = 64 << 10;

    /**
     * The partial messages of all connections. They share an eighth of the budget. One connection at a time may go
     * beyond that, so that it can finish: otherwise they could fill the memory with halves.
     */
    static final class Partials {
        private final AtomicLong bytes = new AtomicLong();
        private final AtomicReference<@Nullable Intake> turn = new AtomicReference<>();
        private volatile long wantedAtNanos = System.nanoTime();
    }

    private final MemoryBudget memory;
    private final Partials partials;
    private final Figures figures;
    private final long patienceNanos;
    private final long windowBytes;

    private long reserveBytes;
    private long wholeBytes;
    private long partialBytes;
    private long reportedBytes;
    private long progressBytes;
    private long progressAtNanos;
    private long shortSinceNanos;
    private boolean isShort;
    private boolean waiting;

    Intake(Shared shared) {
        memory = shared.memory();
        partials = shared.partials();
        figures = shared.figures();
        patienceNanos = TimeUnit.MILLISECONDS.toNanos(shared.limits().memoryWaitMillis());
        windowBytes = Math.min(MOST_WINDOW_BYTES, memory.limitBytes() / 32);
    }

    /** What a session should have waiting for receipts at most. */
    long windowBytes() {
        return windowBytes;
    }

    /** A message of several frames is held twice while they are joined. */
    long largestMessageBytes() {
        return memory.limitBytes() / 8 * 3;
    }

    void nextFrame() {
        waiting = false;
    }

    boolean isWaiting() {
        return waiting;
    }

    /** Windows count frames, so a client whose frames suddenly grow can send more than they were meant to allow. */
    boolean takeWhole(long bytes) {
        if (awaitsReceipts() || !reserve(bytes)) {
            return false;
        }
        wholeBytes += bytes;
        return true;
    }

    private boolean awaitsReceipts() {
        return wholeBytes > 2 * windowBytes;
    }

    boolean takePartial(long bytes) {
        if (awaitsReceipts() || !hasTurn(bytes) || !reserve(bytes)) {
            return false;
        }
        partialBytes += bytes;
        partials.bytes.addAndGet(bytes);
        progressBytes += bytes;
        if (progressBytes >= RESERVE_BYTES) {
            noteProgress();
        }
        return true;
    }

    private void noteProgress() {
        progressBytes = 0;
        progressAtNanos = System.nanoTime();
    }

    private boolean hasTurn(long bytes) {
        if (partials.turn.get() == this || partials.bytes.get() + bytes <= memory.limitBytes() / 8) {
            return true;
        }
        if (partials.turn.compareAndSet(null, this)) {
            noteProgress();
            return true;
        }
        partials.wantedAtNanos = System.nanoTime();
        return false;
    }

    private boolean reserve(long bytes) {
        if (reserveBytes < bytes) {
            if (memory.tryCharge(bytes + RESERVE_BYTES)) {
                reserveBytes += bytes + RESERVE_BYTES;
            } else if (memory.tryCharge(bytes)) {
                reserveBytes += bytes;
            } else {
                return false;
            }
        }
        reserveBytes -= bytes;
        isShort = false;
        return true;
    }

    /** After a refusal: whether to offer the frame again later. Once patience has run out, nothing waits until some fit. */
    boolean await(boolean consumes) {
        if (awaitsReceipts() && !consumes) {
            // A store is holding this publisher back, which it may do for as long as it likes.
            isShort = false;
            waiting = true;
            return true;
        }
        long now = System.nanoTime();
        if (!isShort) {
            isShort = true;
            shortSinceNanos = now;
        }
        waiting = now - shortSinceNanos < patienceNanos;
        return waiting;
    }

    /** Ends a partial message. What is kept of its charge is from now on that of a whole one. */
    void releasePartial(long bytes, long keptBytes) {
        partialBytes -= bytes;
        partials.bytes.addAndGet(-bytes);
        wholeBytes += keptBytes;
        reserveBytes += bytes - keptBytes;
        if (partialBytes <= memory.limitBytes() / 8) {
            partials.turn.compareAndSet(this, null);
        }
    }

    void releaseWhole(long bytes) {
        wholeBytes -= bytes;
        reserveBytes += bytes;
    }

    void releaseAll() {
        releasePartial(partialBytes, 0);
        releaseWhole(wholeBytes);
        endBatch();
    }

    boolean keepsOthersWaiting() {
        long now = System.nanoTime();
        return partials.turn.get() == this
                && !waiting
                && now - progressAtNanos > patienceNanos / 2
                && partials.wantedAtNanos - progressAtNanos > 0;
    }

    void endBatch() {
        if (reserveBytes != 0) {
            memory.charge(-reserveBytes);
            reserveBytes = 0;
        }
        if (partialBytes == 0 && partials.turn.get() == this && !waiting) {
            partials.turn.set(null);
        }
        if (wholeBytes + partialBytes != reportedBytes) {
            figures.incomingBytes.add(wholeBytes + partialBytes - reportedBytes);
            reportedBytes = wholeBytes + partialBytes;
        }
    }
}
