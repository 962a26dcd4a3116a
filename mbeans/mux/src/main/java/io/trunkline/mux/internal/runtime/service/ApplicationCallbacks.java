package io.trunkline.mux.internal.runtime.service;

import io.trunkline.mux.MuxReceiver;
import io.trunkline.mux.internal.runtime.serialization.FilteredMessages;
import io.trunkline.mux.internal.runtime.threads.MuxExecutor;
import io.trunkline.mux.internal.runtime.threads.ThrottledLog;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.UpHandler;
import org.jgroups.View;
import org.jgroups.util.AsciiString;
import org.jgroups.util.MessageBatch;
import org.jspecify.annotations.Nullable;

/**
 * Calls what the application has set on its channel: a dispatcher, a receiver, or neither, in which case messages queue
 * for {@link #pull}. It outlives connections, so the callbacks of two never overlap.
 */
public final class ApplicationCallbacks {
    private static final int OUT_OF_BAND_THREADS = 8;
    private static final int PULL_QUEUE_BYTES = 1 << 20;
    private static final int PULL_QUEUE_MESSAGES = 1_000;

    /** Whether a receiver has a method of its own for batches. JGroups' default hides what a callback throws. */
    private static final ClassValue<Boolean> TAKES_BATCHES = overrides(MessageBatch.class);

    private static final ClassValue<Boolean> TAKES_MESSAGES = overrides(Message.class);

    public final FilteredMessages messages;
    public final MuxExecutor inbox;
    public final MuxExecutor outOfBand;
    public final MuxExecutor replies;
    public final String label;
    private final JChannel channel;
    private final Supplier<@Nullable Object> stateHolder;
    private final ServiceCounters counters;
    private final ThrottledLog failures = new ThrottledLog(ApplicationCallbacks.class);
    private final ThrottledLog neglect = new ThrottledLog(ApplicationCallbacks.class);

    /** Saves a look-up for each message. Any thread may write it, and a stale value only costs that look-up. */
    private @Nullable Class<?> knownToTakeMessages;

    // Guarded by pulled.
    private final Queue<Message> pulled = new ArrayDeque<>();
    private long pulledBytes;
    private boolean everPulled;
    private volatile boolean anyQueued;

    private final ClassLoader loader;
    private final AtomicReference<@Nullable String> untoldSuspension = new AtomicReference<>();
    private volatile boolean toldOfSuspension;

    /** A call into the application. */
    @FunctionalInterface
    public interface Call {
        void run() throws Exception;
    }

    public ApplicationCallbacks(
            JChannel channel,
            String label,
            Supplier<@Nullable Object> stateHolder,
            ServiceCounters counters,
            ClassLoader loader) {
        this.channel = channel;
        this.label = label;
        this.stateHolder = stateHolder;
        this.counters = counters;
        this.loader = loader;
        messages = new FilteredMessages(loader);
        inbox = MuxExecutor.forCallbacks(1, loader);
        outOfBand = MuxExecutor.forCallbacks(OUT_OF_BAND_THREADS, loader);
        replies = MuxExecutor.forCallbacks(OUT_OF_BAND_THREADS, loader);
    }

    private static ClassValue<Boolean> overrides(Class<?> parameter) {
        return new ClassValue<>() {
            @Override
            protected Boolean computeValue(Class<?> receiver) {
                return declarerOf(receiver, "receive", parameter) != Receiver.class;
            }
        };
    }

    static Class<?> declarerOf(Class<?> type, String method, Class<?> parameter) {
        try {
            return type.getMethod(method, parameter).getDeclaringClass();
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(type + " is not a Receiver", e);
        }
    }

    /** What a callback throws is logged and counted, and harms no one. */
    public void guard(Runnable callback) {
        try {
            callback.run();
        } catch (RuntimeException | Error e) {
            failed(e);
        }
    }

    public void failed(Throwable failure) {
        counters.callbackFailures.increment();
        failures.warn(() -> "a callback of " + label + " failed", failure);
    }

    /** Blocks while the pull queue is full, until {@code cancelled}. */
    public void receive(Message message, BooleanSupplier cancelled) throws InterruptedException {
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
        Receiver receiver = channel.getReceiver();
        if (handler != null) {
            handler.up(message);
        } else if (receiver.getClass() == knownToTakeMessages) {
            receiver.receive(message);
        } else {
            pushToUnknown(receiver, message);
        }
    }

    private void pushToUnknown(Receiver receiver, Message message) {
        if (TAKES_MESSAGES.get(receiver.getClass())) {
            knownToTakeMessages = receiver.getClass();
            receiver.receive(message);
        } else {
            receiver.receive(batchOf(List.of(message)));
        }
    }

    /** Whether messages that have travelled together should go to {@link #receive(List)}. */
    public boolean takesBatches() {
        Receiver receiver = channel.getReceiver();
        return receiver != null && channel.getUpHandler() == null && TAKES_BATCHES.get(receiver.getClass());
    }

    /** Several messages from one sender to one destination. */
    public void receive(List<Message> together) {
        if (anyQueued) {
            pushQueued();
        }
        channel.getReceiver().receive(batchOf(together));
    }

    private MessageBatch batchOf(List<Message> together) {
        Message first = together.get(0);
        return new MessageBatch(
                first.getDest(),
                first.getSrc(),
                new AsciiString(channel.getClusterName()),
                first.getDest() == null,
                together);
    }

    /** Gives a receiver that was set late the messages that came before it. */
    public void receiverChanged() {
        if (queuedForPull() > 0) {
            inbox.execute(this::pushQueued);
        }
    }

    private void pushQueued() {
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
                        () -> label + " reads no messages, so its senders will wait; set a receiver or call receive()",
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

    public @Nullable Message pull(long timeoutMillis) throws InterruptedException {
        if (isPushed()) {
            throw new IllegalStateException(label + " has a receiver or dispatcher, which gets all its messages");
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

    public int queuedForPull() {
        synchronized (pulled) {
            return pulled.size();
        }
    }

    public void wakePullers() {
        synchronized (pulled) {
            pulled.notifyAll();
        }
    }

    public void viewAccepted(View view) {
        UpHandler handler = channel.getUpHandler();
        Receiver receiver = channel.getReceiver();
        if (handler != null) {
            handler.up(new Event(Event.VIEW_CHANGE, view));
        } else if (receiver != null) {
            receiver.viewAccepted(view);
        }
    }

    public void suspect(Address member) {
        UpHandler handler = channel.getUpHandler();
        if (handler != null) {
            guard(() -> handler.up(new Event(Event.SUSPECT, List.of(member))));
        }
        tell(receiver -> receiver.suspect(member));
    }

    public void suspended(String reason) {
        untoldSuspension.set(reason);
        inbox.execute(this::tellOfSuspension);
    }

    /** Runs in the inbox, and may do so ahead of its turn. */
    public void tellOfSuspension() {
        String reason = untoldSuspension.getAndSet(null);
        if (reason != null && !toldOfSuspension) {
            toldOfSuspension = true;
            tell(receiver -> receiver.suspended(reason));
        }
    }

    public void resumedIf(BooleanSupplier ready) {
        inbox.execute(() -> {
            if (toldOfSuspension && ready.getAsBoolean()) {
                toldOfSuspension = false;
                tell(MuxReceiver::resumed);
            }
        });
    }

    /** For a call on a thread that is not one of the inbox's. */
    public void withItsLoader(Call call) throws Exception {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            call.run();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    public void tell(Consumer<MuxReceiver> callback) {
        if (channel.getReceiver() instanceof MuxReceiver receiver) {
            guard(() -> callback.accept(receiver));
        }
    }

    /** The channel's receiver holds the state; without one, the dispatcher passes the call to its own. */
    public void getState(OutputStream out) throws Exception {
        if (channel.getReceiver() != null) {
            channel.getReceiver().getState(out);
        } else {
            handlerForState().up(new Event(Event.STATE_TRANSFER_OUTPUTSTREAM, out));
        }
    }

    public void setState(InputStream in) throws Exception {
        if (ReplicatedMaps.install(stateHolder.get(), in, messages.objects)) {
            return;
        }
        if (channel.getReceiver() != null) {
            channel.getReceiver().setState(in);
        } else {
            handlerForState().up(new Event(Event.STATE_TRANSFER_INPUTSTREAM, in));
        }
    }

    private UpHandler handlerForState() {
        UpHandler handler = channel.getUpHandler();
        if (handler == null) {
            throw new IllegalStateException(label + " has no receiver to hold its state; set one before connecting");
        }
        return handler;
    }
}
