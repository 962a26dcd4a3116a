package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.MuxReceiver;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jgroups.Event;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.UpHandler;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/**
 * Calls what the application has set on its channel: a dispatcher, a receiver, or neither, in which case messages queue
 * for {@link #pull}. It outlives connections, so the callbacks of two never overlap.
 */
final class Application {
    private static final int OUT_OF_BAND_THREADS = 8;
    private static final int PULL_QUEUE_BYTES = 1 << 20;
    private static final int PULL_QUEUE_MESSAGES = 1_000;

    final Lane inbox;
    final Lane outOfBand;
    final Lane replies;
    private final ServiceChannel channel;
    private final Figures figures;
    private final ThrottledLog failures = new ThrottledLog(Application.class);
    private final ThrottledLog neglect = new ThrottledLog(Application.class);

    // Guarded by pulled.
    private final Queue<Message> pulled = new ArrayDeque<>();
    private long pulledBytes;
    private boolean everPulled;
    private volatile boolean anyQueued;

    Application(ServiceChannel channel, Figures figures, ClassLoader loader) {
        this.channel = channel;
        this.figures = figures;
        inbox = Lane.forCallbacks(1, loader);
        outOfBand = Lane.forCallbacks(OUT_OF_BAND_THREADS, loader);
        replies = Lane.forCallbacks(OUT_OF_BAND_THREADS, loader);
    }

    /** What a callback throws is logged and counted, and harms no one. */
    void guard(Runnable callback) {
        try {
            callback.run();
        } catch (RuntimeException | Error e) {
            failed(e);
        }
    }

    void failed(Throwable failure) {
        figures.callbackFailures.increment();
        failures.warn(() -> "a callback of " + channel.label() + " failed", failure);
    }

    /** Blocks while the pull queue is full, until {@code cancelled}. */
    void receive(Message message, BooleanSupplier cancelled) throws InterruptedException {
        while (!isPushed()) {
            if (cancelled.getAsBoolean() || offer(message)) {
                return;
            }
        }
        if (anyQueued && inbox.isRunningOnThisThread()) {
            pushQueued();
        }
        push(message);
    }

    private boolean isPushed() {
        return channel.getUpHandler() != null || channel.getReceiver() != null;
    }

    private void push(Message message) {
        UpHandler handler = channel.getUpHandler();
        if (handler != null) {
            handler.up(message);
        } else {
            channel.getReceiver().receive(message);
        }
    }

    /** Gives a receiver that was set late the messages that came before it. */
    void pushQueued() {
        for (Message message = isPushed() ? poll() : null; message != null; message = poll()) {
            Message next = message;
            guard(() -> push(next));
        }
    }

    private boolean offer(Message message) throws InterruptedException {
        synchronized (pulled) {
            if (pulled.size() < PULL_QUEUE_MESSAGES && pulledBytes < PULL_QUEUE_BYTES) {
                pulled.add(message);
                pulledBytes += message.getLength();
                anyQueued = true;
                pulled.notifyAll();
                return true;
            }
            if (!everPulled) {
                neglect.warn(
                        () -> channel.label()
                                + " reads no messages, so its senders will wait; set a receiver or call receive()",
                        null);
            }
            // The caller looks for a receiver or a disconnect, then comes back.
            TimeUnit.MILLISECONDS.timedWait(pulled, 100);
            return false;
        }
    }

    private @Nullable Message poll() {
        synchronized (pulled) {
            Message message = pulled.poll();
            if (message != null) {
                pulledBytes -= message.getLength();
                pulled.notifyAll();
            }
            anyQueued = !pulled.isEmpty();
            return message;
        }
    }

    @Nullable
    Message pull(long timeoutMillis) throws InterruptedException {
        if (isPushed()) {
            throw new IllegalStateException(
                    channel.label() + " has a receiver or dispatcher, which gets all its messages");
        }
        long startNanos = System.nanoTime();
        long leftNanos = TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        synchronized (pulled) {
            everPulled = true;
            while (pulled.isEmpty() && leftNanos > 0 && !channel.isClosed()) {
                TimeUnit.NANOSECONDS.timedWait(pulled, leftNanos);
                leftNanos = TimeUnit.MILLISECONDS.toNanos(timeoutMillis) - (System.nanoTime() - startNanos);
            }
            return poll();
        }
    }

    int queuedForPull() {
        synchronized (pulled) {
            return pulled.size();
        }
    }

    void wakePullers() {
        synchronized (pulled) {
            pulled.notifyAll();
        }
    }

    void viewAccepted(View view) {
        UpHandler handler = channel.getUpHandler();
        Receiver receiver = channel.getReceiver();
        if (handler != null) {
            handler.up(new Event(Event.VIEW_CHANGE, view));
        } else if (receiver != null) {
            receiver.viewAccepted(view);
        }
    }

    void tell(Consumer<MuxReceiver> callback) {
        if (channel.getReceiver() instanceof MuxReceiver receiver) {
            guard(() -> callback.accept(receiver));
        }
    }

    /** The channel's receiver holds the state; without one, the dispatcher passes the call to its own. */
    void getState(OutputStream out) throws Exception {
        if (channel.getReceiver() != null) {
            channel.getReceiver().getState(out);
        } else {
            handlerForState().up(new Event(Event.STATE_TRANSFER_OUTPUTSTREAM, out));
        }
    }

    void setState(InputStream in) throws Exception {
        if (channel.getReceiver() != null) {
            channel.getReceiver().setState(in);
        } else {
            handlerForState().up(new Event(Event.STATE_TRANSFER_INPUTSTREAM, in));
        }
    }

    private UpHandler handlerForState() {
        UpHandler handler = channel.getUpHandler();
        if (handler == null) {
            throw new IllegalStateException(
                    channel.label() + " has no receiver to hold its state; set one before connecting");
        }
        return handler;
    }
}
