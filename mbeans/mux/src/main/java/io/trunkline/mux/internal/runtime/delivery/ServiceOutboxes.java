package io.trunkline.mux.internal.runtime.delivery;

import io.trunkline.mux.MissingHostsException;
import io.trunkline.mux.ServiceBacklogException;
import io.trunkline.mux.internal.runtime.serialization.DispatcherCalls;
import io.trunkline.mux.internal.runtime.serialization.MessageCodec;
import io.trunkline.mux.internal.runtime.stack.MuxSettings;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.Message;
import org.jspecify.annotations.Nullable;

/** A service's way out: an outbox per destination, and the wait for credit in front of them. */
public final class ServiceOutboxes {
    private static final int URGENT_FLAGS = Message.Flag.DONT_BUNDLE.value() | Message.Flag.RSVP.value();

    private final String label;
    private final MuxSettings settings;
    private final BatchingOutbox.Sink sink;
    private final BatchingOutbox multicast;
    private final Map<Address, BatchingOutbox> unicasts = new ConcurrentHashMap<>();

    /** Senders wait on this. The core takes it under its own lock, so nothing else is done while holding it. */
    private final Object room = new Object();

    private final AtomicInteger waiting = new AtomicInteger();
    private volatile boolean paused;
    private volatile boolean closed;
    private volatile @Nullable String refusal;

    // Guarded by this.
    private boolean parking;

    public ServiceOutboxes(String label, MuxSettings settings, BatchingOutbox.Sink sink) {
        this.label = label;
        this.settings = settings;
        this.sink = sink;
        multicast = new BatchingOutbox(null, settings.limits().windowBytes(), false, sink);
    }

    /** Returns false, having sent nothing, if the service has disconnected. */
    boolean send(@Nullable Address member, Message message, MessageCodec.Encoded encoded) throws InterruptedException {
        BatchingOutbox outbox = outbox(member);
        if (outbox == null) {
            return false;
        }
        if (!hasRoom(outbox)) {
            if (mayWait(message)) {
                awaitRoom(outbox);
            } else if (outbox.balanceBytes() - encoded.size() < -settings.overdraftBytes()) {
                throw new ServiceBacklogException(
                        label + " has spent its overdraft of " + settings.overdraftBytes()
                                + " bytes, and a send from a callback cannot wait for credit; send from another thread, or send less");
            }
        }
        String refused = refusal;
        if (refused != null && outbox == multicast) {
            throw new MissingHostsException(label + " cannot send, because " + refused);
        }
        return outbox.add(encoded, message.isFlagSet(Message.Flag.OOB), isUrgent(message));
    }

    /** A message that asks for a receipt must be alone in its batch, where its arrival is noticed. */
    private static boolean isUrgent(Message message) {
        return (message.getFlags(false) & URGENT_FLAGS) != 0 || DispatcherCalls.awaitsReply(message);
    }

    /** Only a callback's own return may be able to free the credit that it would wait for. */
    private static boolean mayWait(Message message) {
        return MuxThreads.currentCallbacks() == null
                && !message.isFlagSet(Message.Flag.NO_FC)
                && !message.isFlagSet(Message.TransientFlag.DONT_BLOCK);
    }

    private @Nullable BatchingOutbox outbox(@Nullable Address destination) {
        BatchingOutbox outbox = destination == null ? multicast : unicasts.get(destination);
        if (outbox != null) {
            return outbox;
        }
        synchronized (this) {
            return closed
                    ? null
                    : unicasts.computeIfAbsent(
                            destination,
                            it -> new BatchingOutbox(it, settings.limits().windowBytes(), parking, sink));
        }
    }

    private boolean hasRoom(BatchingOutbox outbox) {
        return outbox.creditBytes > 0 && !outbox.congested && !paused;
    }

    private void awaitRoom(BatchingOutbox outbox) throws InterruptedException {
        waiting.incrementAndGet();
        try {
            synchronized (room) {
                while (!hasRoom(outbox) && !closed && (refusal == null || outbox != multicast)) {
                    room.wait();
                }
            }
        } finally {
            waiting.decrementAndGet();
        }
    }

    private void wake() {
        if (waiting.get() > 0) {
            synchronized (room) {
                room.notifyAll();
            }
        }
    }

    public void credit(@Nullable Address destination, long bytes, boolean congested) {
        BatchingOutbox outbox = destination == null ? multicast : unicasts.get(destination);
        if (outbox != null) {
            outbox.creditBytes = bytes;
            outbox.congested = congested;
            if (hasRoom(outbox)) {
                wake();
            }
        }
    }

    /** With null, multicasts pass again. */
    public void refuseMulticasts(@Nullable String reason) {
        refusal = reason;
        wake();
    }

    public void destinationGone(Address destination) {
        credit(destination, settings.limits().windowBytes(), false);
        unicasts.remove(destination);
    }

    public long multicastCreditBytes() {
        return multicast.balanceBytes();
    }

    public void submitAll() {
        synchronized (this) {
            if (!parking) {
                forEach(outbox -> outbox.submitAll(false));
            }
        }
        sink.flush();
    }

    /** Submits what has been sent. While paused, senders wait, and what callbacks send is kept here. */
    public void setPaused(boolean pause) {
        paused = pause;
        synchronized (this) {
            parking = pause;
            forEach(outbox -> outbox.submitAll(pause));
        }
        sink.flush();
        wake();
    }

    public void close() {
        synchronized (this) {
            closed = true;
            forEach(BatchingOutbox::close);
        }
        sink.flush();
        wake();
    }

    private void forEach(Consumer<BatchingOutbox> action) {
        action.accept(multicast);
        unicasts.values().forEach(action);
    }
}
