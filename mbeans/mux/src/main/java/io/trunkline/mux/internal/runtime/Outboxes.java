package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.MissingHostsException;
import io.trunkline.mux.ServiceBacklogException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.Message;
import org.jspecify.annotations.Nullable;

/** A service's way out: an outbox per destination, and the wait for credit in front of them. */
final class Outboxes {
    private static final int URGENT_FLAGS = Message.Flag.DONT_BUNDLE.value() | Message.Flag.RSVP.value();

    private final String label;
    private final Settings settings;
    private final Outbox.Sink sink;
    private final Outbox multicast;
    private final Map<Address, Outbox> unicasts = new ConcurrentHashMap<>();

    /** Senders wait on this. The core takes it under its own lock, so nothing else is done while holding it. */
    private final Object room = new Object();

    private final AtomicInteger waiting = new AtomicInteger();
    private volatile boolean paused;
    private volatile boolean closed;
    private volatile @Nullable String refusal;

    // Guarded by this.
    private boolean parking;

    Outboxes(String label, Settings settings, Outbox.Sink sink) {
        this.label = label;
        this.settings = settings;
        this.sink = sink;
        multicast = new Outbox(null, settings.limits().windowBytes(), false, sink);
    }

    /** Returns false, having sent nothing, if the service has disconnected. */
    boolean send(@Nullable Address member, Message message, MessageCodec.Encoded encoded) throws InterruptedException {
        Outbox outbox = outbox(member);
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
        return (message.getFlags(false) & URGENT_FLAGS) != 0 || Calls.awaitsReply(message);
    }

    /** Only a callback's own return may be able to free the credit that it would wait for. */
    private static boolean mayWait(Message message) {
        return Workers.currentCallbacks() == null
                && !message.isFlagSet(Message.Flag.NO_FC)
                && !message.isFlagSet(Message.TransientFlag.DONT_BLOCK);
    }

    private @Nullable Outbox outbox(@Nullable Address destination) {
        Outbox outbox = destination == null ? multicast : unicasts.get(destination);
        if (outbox != null) {
            return outbox;
        }
        synchronized (this) {
            return closed
                    ? null
                    : unicasts.computeIfAbsent(
                            destination, it -> new Outbox(it, settings.limits().windowBytes(), parking, sink));
        }
    }

    private boolean hasRoom(Outbox outbox) {
        return outbox.creditBytes > 0 && !outbox.congested && !paused;
    }

    private void awaitRoom(Outbox outbox) throws InterruptedException {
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

    void credit(@Nullable Address destination, long bytes, boolean congested) {
        Outbox outbox = destination == null ? multicast : unicasts.get(destination);
        if (outbox != null) {
            outbox.creditBytes = bytes;
            outbox.congested = congested;
            if (hasRoom(outbox)) {
                wake();
            }
        }
    }

    /** With null, multicasts pass again. */
    void refuseMulticasts(@Nullable String reason) {
        refusal = reason;
        wake();
    }

    void destinationGone(Address destination) {
        credit(destination, settings.limits().windowBytes(), false);
        unicasts.remove(destination);
    }

    long multicastCreditBytes() {
        return multicast.balanceBytes();
    }

    void submitAll() {
        synchronized (this) {
            if (!parking) {
                forEach(outbox -> outbox.submitAll(false));
            }
        }
        sink.flush();
    }

    /** Submits what has been sent. While paused, senders wait, and what callbacks send is kept here. */
    void setPaused(boolean pause) {
        paused = pause;
        synchronized (this) {
            parking = pause;
            forEach(outbox -> outbox.submitAll(pause));
        }
        sink.flush();
        wake();
    }

    void close() {
        synchronized (this) {
            closed = true;
            forEach(Outbox::close);
        }
        sink.flush();
        wake();
    }

    private void forEach(Consumer<Outbox> action) {
        action.accept(multicast);
        unicasts.values().forEach(action);
    }
}
