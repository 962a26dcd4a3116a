package io.trunkline.mux.internal.runtime.delivery;

import io.trunkline.mux.internal.runtime.serialization.MessageCodec;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.internal.wire.FrameCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jgroups.Address;
import org.jgroups.util.ByteArray;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a service's messages for one destination into batches. A lone message leaves at once, on its sender's thread.
 * In a burst, messages collect until the batch is full or a pool thread comes for it, so batches grow with the load and
 * no timer adds delay.
 */
public final class BatchingOutbox {
    /** With its frame and JGroups' headers, a batch still fits one datagram. */
    private static final int BATCH_BYTES = 59_000;

    /** A message this soon after the last one left is part of a burst. */
    private static final long BURST_NANOS = 20_000;

    /** While senders fill batches by themselves, the collector looks only this often for the flood's last one. */
    private static final long FLOOD_NANOS = 1_000_000;

    /** Takes sealed batches. */
    public interface Sink {
        /** Called under the outbox's lock, which keeps the batches in order. */
        void submit(@Nullable Address destination, boolean outOfBand, int messages, ByteArray payload);

        /** Called after the lock is released. */
        void flush();
    }

    private record Sealed(boolean outOfBand, int messages, ByteArray payload) {}

    private final @Nullable Address destination;
    private final Sink sink;

    /** Set by the core, under its own lock. */
    volatile long creditBytes;

    volatile boolean congested;

    /** What the core has not been given yet, counted up to the last seal. */
    private final AtomicLong parkedBytes = new AtomicLong();

    private volatile long lastSentNanos = System.nanoTime() - BURST_NANOS;

    // Guarded by this.
    private final List<Sealed> parked = new ArrayList<>();
    private @Nullable ByteArrayDataOutputStream open;
    private int openMessages;
    private int sizeHint;
    private boolean collectorComing;
    private boolean flooding;
    private boolean parking;
    private boolean closed;

    BatchingOutbox(@Nullable Address destination, long creditBytes, boolean parking, Sink sink) {
        this.destination = destination;
        this.creditBytes = creditBytes;
        this.parking = parking;
        this.sink = sink;
    }

    long balanceBytes() {
        return creditBytes - parkedBytes.get();
    }

    /** Returns false if the outbox is closed. An {@code urgent} message leaves at once, in a batch of its own. */
    boolean add(MessageCodec.Encoded message, boolean outOfBand, boolean urgent) {
        boolean sealed;
        synchronized (this) {
            if (closed) {
                return false;
            }
            sealed = append(message, outOfBand, urgent);
        }
        if (sealed) {
            sink.flush();
            lastSentNanos = System.nanoTime();
        }
        return true;
    }

    private boolean append(MessageCodec.Encoded message, boolean outOfBand, boolean urgent) {
        boolean alone = outOfBand || message.size() > BATCH_BYTES / 2;
        if (alone || urgent || (!collectorComing && System.nanoTime() - lastSentNanos > BURST_NANOS)) {
            seal();
            submit(new Sealed(outOfBand, 1, message.alone()));
            return true;
        }
        boolean full = open != null && open.position() + message.size() > BATCH_BYTES;
        if (full) {
            flooding = true;
            seal();
        }
        if (open == null) {
            open = new ByteArrayDataOutputStream(
                    FrameCodec.ROOM_BYTES + Math.min(BATCH_BYTES, Math.max(2 * sizeHint, 4 * message.size())), true);
            open.position(FrameCodec.ROOM_BYTES);
        }
        message.writeTo(open);
        openMessages++;
        if (!collectorComing) {
            collectorComing = true;
            MuxThreads.POOL.execute(this::collect);
        }
        return full;
    }

    /** Stays while the burst lasts, so that senders keep batching instead of sending one by one. */
    private void collect() {
        while (true) {
            boolean standBy;
            synchronized (this) {
                standBy = flooding;
                flooding = false;
                if (open == null) {
                    collectorComing = false;
                    return;
                }
                if (!standBy) {
                    seal();
                }
            }
            sink.flush();
            lastSentNanos = System.nanoTime();
            LockSupport.parkNanos(standBy ? FLOOD_NANOS : BURST_NANOS);
        }
    }

    private void seal() {
        if (open != null) {
            sizeHint = open.position();
            byte[] bytes = sizeHint < open.capacity() / 2 ? Arrays.copyOf(open.buffer(), sizeHint) : open.buffer();
            var sealed = new Sealed(false, openMessages, FrameCodec.afterRoom(bytes, sizeHint));
            open = null;
            openMessages = 0;
            submit(sealed);
        }
    }

    private void submit(Sealed batch) {
        if (parking) {
            parked.add(batch);
            parkedBytes.addAndGet(batch.payload().getLength());
        } else {
            sink.submit(destination, batch.outOfBand(), batch.messages(), batch.payload());
        }
    }

    /** Submits everything sent so far. With {@code park}, later batches stay here until the next call. */
    synchronized void submitAll(boolean park) {
        parking = false;
        parked.forEach(this::submit);
        parked.clear();
        parkedBytes.set(0);
        seal();
        parking = park;
    }

    synchronized void close() {
        submitAll(false);
        closed = true;
    }
}
