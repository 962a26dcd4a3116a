package io.trunkline.amqp.internal.incoming;

import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Charges a connection's incoming messages to the memory budget, and says when the next frame has to wait.
 *
 * <p>A connection may hold twice a session's window and one message, and is then not read. If it has no consumers, it
 * waits for the stores without a time limit. Any other message is rejected after MemoryWaitMillis, as is a partial one
 * that stalls for half as long while others wait.
 */
public final class IncomingMemory {
    /** The objects that go with a message's bytes. */
    static final int OVERHEAD_BYTES = 128;

    private static final int MOST_WINDOW_BYTES = 4 << 20;

    /** Taken from the budget at a time, which every lane shares. What is left goes back at the end of the batch. */
    private static final int RESERVE_BYTES = 64 << 10;

    /**
     * The partial messages of all connections. They share an eighth of the budget. One connection at a time may go
     * beyond that, so that it can finish: otherwise they could fill the memory with halves.
     */
    public static final class Partials {
        private final AtomicLong bytes = new AtomicLong();
        private final AtomicReference<@Nullable IncomingMemory> turn = new AtomicReference<>();
        private volatile long wantedAtNanos = System.nanoTime();
    }

    private final MemoryBudget memory;
    private final Partials partials;
    private final LongAdder incomingBytes;
    private final BooleanSupplier consumes;
    private final long waitNanos;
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

    /** The supplier says whether the client may have settlements to send, which a store could be waiting for. */
    public IncomingMemory(
            MemoryBudget memory, Partials partials, LongAdder incomingBytes, int waitMillis, BooleanSupplier consumes) {
        this.memory = memory;
        this.partials = partials;
        this.incomingBytes = incomingBytes;
        this.consumes = consumes;
        waitNanos = TimeUnit.MILLISECONDS.toNanos(waitMillis);
        windowBytes = Math.min(MOST_WINDOW_BYTES, memory.limitBytes() / 32);
    }

    /** What a session should have waiting for receipts at most. */
    public long windowBytes() {
        return windowBytes;
    }

    /** A message of several frames is held twice while they are joined. */
    long largestMessageBytes() {
        return memory.limitBytes() / 8 * 3;
    }

    public void nextFrame() {
        waiting = false;
    }

    public boolean isWaiting() {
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

    /** After a refusal: whether to offer the frame again later. After MemoryWaitMillis, nothing waits until some fit. */
    boolean await() {
        if (awaitsReceipts() && !consumes.getAsBoolean()) {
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
        waiting = now - shortSinceNanos < waitNanos;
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

    public void releaseAll() {
        releasePartial(partialBytes, 0);
        releaseWhole(wholeBytes);
        endBatch();
    }

    public boolean keepsOthersWaiting() {
        long now = System.nanoTime();
        return partials.turn.get() == this
                && !waiting
                && now - progressAtNanos > waitNanos / 2
                && partials.wantedAtNanos - progressAtNanos > 0;
    }

    public void endBatch() {
        if (reserveBytes != 0) {
            memory.charge(-reserveBytes);
            reserveBytes = 0;
        }
        if (partialBytes == 0 && partials.turn.get() == this && !waiting) {
            partials.turn.set(null);
        }
        if (wholeBytes + partialBytes != reportedBytes) {
            incomingBytes.add(wholeBytes + partialBytes - reportedBytes);
            reportedBytes = wholeBytes + partialBytes;
        }
    }
}
