package io.trunkline.transport.internal;

import io.netty.buffer.ByteBuf;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.transport.PeerStatus;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jgroups.PhysicalAddress;
import org.jspecify.annotations.Nullable;

/**
 * Everything on its way to one address. Any thread offers frames; the rest happens on the writer thread. The lock is
 * held across system calls that do not wait, and across nothing that depends on the peer.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty returns a future from every call.
final class PeerSender {
    private static final long REDIAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The view without a member that has said farewell should come within this time; if not, it is suspected. */
    private static final long FAREWELL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Connections outside the view are short-lived, so that a healed partition never waits on TCP's back-off. */
    private static final long NON_MEMBER_TICKS = 3_000 / TransportLimits.TICK_MILLIS;

    private static final long FORGET_TICKS = 60_000 / TransportLimits.TICK_MILLIS;

    final PhysicalAddress address;
    private final PeerSenders peers;

    // Guarded by this. The queued bytes include those handed to Netty and not yet written.
    private final Queue<ByteBuf> queue = new ArrayDeque<>();
    private @Nullable OutgoingConnection connection;
    private boolean ready;
    private boolean writerComing;
    private boolean forgotten;
    private long queuedBytes;
    private long sentBytes;
    private long failures;
    private long droppedFrames;
    private String lastFailure = "";
    private long nextDialNanos = System.nanoTime();
    private long nextReportNanos = nextDialNanos;
    private long lastProgress;
    private int stalledTicks;
    private int strangerTicks;
    private int unusedTicks;

    PeerSender(PhysicalAddress address, PeerSenders peers) {
        this.address = address;
        this.peers = peers;
    }

    /** Sends, queues or drops the frame; false if this peer is no longer in use. */
    synchronized boolean offer(ByteBuf frame) {
        if (forgotten || peers.isClosed()) {
            return false;
        }
        unusedTicks = 0;
        int bytes = frame.readableBytes();
        if (queuedBytes > 0 && queuedBytes + bytes > peers.limits.maxQueueBytes()) {
            droppedFrames++;
            return true;
        }
        int written = ready && connection != null && queuedBytes == 0 ? connection.writeNow(frame) : 0;
        sentBytes += written;
        if (written < bytes) {
            queue.add(frame.retainedSlice(frame.readerIndex() + written, bytes - written));
            queuedBytes += bytes - written;
            callWriter();
        }
        return true;
    }

    private void callWriter() {
        if (!writerComing) {
            writerComing = true;
            if (!peers.execute(this::advance)) {
                dropQueue();
            }
        }
    }

    private synchronized void advance() {
        writerComing = false;
        if (connection != null) {
            drain();
        } else if (!peers.isClosed()) {
            long waitNanos = nextDialNanos - System.nanoTime();
            if (waitNanos > 0) {
                writerComing = true;
                peers.loop.schedule(VitalThreads.guard(this::advance), waitNanos, TimeUnit.NANOSECONDS);
            } else {
                dial();
            }
        }
    }

    private void dial() {
        try {
            connection = new OutgoingConnection(this, peers);
            connection.dial(address.getSocketAddress());
        } catch (IOException e) {
            // Our own shortage of sockets is no reason to suspect the peer.
            peers.problems.warn("socket", () -> "cannot open a socket: " + OutgoingConnection.describe(e));
            count(OutgoingConnection.describe(e));
        }
    }

    private void drain() {
        OutgoingConnection current = connection;
        if (current == null || !ready) {
            return;
        }
        for (ByteBuf next = queue.poll(); next != null; next = queue.poll()) {
            int bytes = next.readableBytes();
            current.write(next).addListener(write -> written(bytes, write.isSuccess()));
        }
        current.flush();
    }

    private synchronized void written(int bytes, boolean success) {
        queuedBytes -= bytes;
        if (success) {
            sentBytes += bytes;
        } else {
            droppedFrames++;
        }
    }

    synchronized void welcomed(OutgoingConnection source) {
        if (source.equals(connection)) {
            ready = true;
            nextReportNanos = System.nanoTime();
            drain();
        }
    }

    synchronized void departed(OutgoingConnection source) {
        if (source.equals(connection)) {
            disconnect();
            nextDialNanos = System.nanoTime();
            nextReportNanos = nextDialNanos + FAREWELL_NANOS;
        }
    }

    synchronized void failed(OutgoingConnection source, String reason) {
        if (!source.equals(connection)) {
            return;
        }
        count(reason);
        long nowNanos = System.nanoTime();
        if (nowNanos - nextReportNanos >= 0 && !peers.isClosed()) {
            nextReportNanos = nowNanos + REPORT_NANOS;
            peers.execute(() -> peers.failureListener.accept(address, reason));
        }
    }

    private void count(String reason) {
        failures++;
        lastFailure = reason;
        nextDialNanos = System.nanoTime() + REDIAL_NANOS;
        disconnect();
    }

    /** The queue goes too: it may begin with the rest of a frame that the next connection never saw. */
    synchronized void disconnect() {
        OutgoingConnection old = connection;
        connection = null;
        ready = false;
        stalledTicks = 0;
        strangerTicks = 0;
        dropQueue();
        if (old != null) {
            old.close();
        }
    }

    private void dropQueue() {
        for (ByteBuf next = queue.poll(); next != null; next = queue.poll()) {
            queuedBytes -= next.readableBytes();
            droppedFrames++;
            next.release();
        }
    }

    synchronized void tick(boolean member) {
        OutgoingConnection current = connection;
        if (current == null) {
            if (member) {
                // Even an idle member is connected to, or its death would break nothing.
                callWriter();
            } else if (++unusedTicks > FORGET_TICKS) {
                forgotten = true;
                peers.forget(address);
            }
        } else if (current.isEstablished()) {
            long progress = sentBytes + current.progressInFrame();
            boolean waiting = !ready || queuedBytes > 0;
            stalledTicks = waiting && progress == lastProgress ? stalledTicks + 1 : 0;
            lastProgress = progress;
            strangerTicks = member ? 0 : strangerTicks + 1;
            if (stalledTicks * TransportLimits.TICK_MILLIS >= peers.limits.stallTimeoutMillis()) {
                failed(current, "it has read nothing for " + peers.limits.stallTimeoutMillis() + " ms");
            } else if (strangerTicks > NON_MEMBER_TICKS) {
                disconnect();
            }
        }
    }

    synchronized PeerStatus status() {
        return new PeerStatus(
                address.printIpAddress(), ready, sentBytes, queuedBytes, failures, droppedFrames, lastFailure);
    }
}
