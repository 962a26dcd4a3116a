package io.trunkline.mux.internal.runtime.ordered;

import io.trunkline.mux.OrderedReceiver;
import io.trunkline.mux.internal.runtime.serialization.DispatcherCalls;
import io.trunkline.mux.internal.runtime.serialization.FilteredMessages;
import io.trunkline.mux.internal.runtime.serialization.MessageCodec;
import io.trunkline.mux.internal.runtime.service.ApplicationCallbacks;
import io.trunkline.mux.internal.runtime.service.ServiceCounters;
import io.trunkline.mux.internal.runtime.threads.HoldingExecutor;
import io.trunkline.mux.spi.ordered.OrderedState;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jgroups.Address;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.blocks.RequestCorrelator;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** Turns a log's records and snapshots into calls of the application. It skips no failure, since the replicas would then differ. */
public final class OrderedDelivery implements OrderedState {
    /** Held while the service has no connection, over which a callback could answer. */
    public final HoldingExecutor callbacks;

    private final JChannel channel;
    private final Supplier<@Nullable RequestCorrelator> correlators;
    private final ApplicationCallbacks application;
    private final ServiceCounters counters;
    private final InitialState initial;
    private final Consumer<String> whenStopped;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final BooleanSupplier cancelled = closed::get;

    private volatile boolean retired;

    // Confined to the inbox.
    private boolean installed;

    public OrderedDelivery(
            JChannel channel,
            Supplier<@Nullable RequestCorrelator> correlators,
            ApplicationCallbacks application,
            ServiceCounters counters,
            InitialState initial,
            Consumer<String> whenStopped) {
        this.channel = channel;
        this.correlators = correlators;
        this.application = application;
        this.counters = counters;
        this.initial = initial;
        this.whenStopped = whenStopped;
        callbacks = new HoldingExecutor(application.inbox);
    }

    /** The application may clear its state from now on. */
    public void retire() {
        retired = true;
    }

    /** The log has been closed. Its last tasks may still have outcomes to report. */
    public void close() {
        closed.set(true);
        callbacks.release();
    }

    @Override
    public Executor executor() {
        return callbacks;
    }

    @Override
    public boolean isCallback() {
        return OrderedSender.mustNotWait();
    }

    @Override
    public void apply(byte[] origin, byte[] records, Results results) throws Exception {
        Address sender = RecordOrigin.decode(origin);
        var reader = new MessageCodec.Reader(new ByteArray(records));
        int messages = 0;
        try {
            for (boolean goesOn = true; goesOn && reader.advance(); messages++) {
                goesOn = results.applied(deliver(reader.message(sender, null, application.messages)));
            }
        } catch (Exception | Error e) {
            counters.callbackFailures.increment();
            throw e;
        } finally {
            counters.messagesReceived.add(messages);
            counters.bytesReceived.add(records.length);
        }
    }

    private @Nullable Object deliver(Message message) throws Exception {
        if (channel.getUpHandler() != null) {
            dispatch(FilteredMessages.withObjectChecked(message));
        } else if (channel.getReceiver() instanceof OrderedReceiver receiver) {
            return receiver.apply(message);
        } else {
            application.receive(message, cancelled);
        }
        return null;
    }

    /** A dispatcher passes what a method throws to the caller. It throws only after the call, if it cannot send the answer. */
    private void dispatch(Message message) throws Exception {
        RequestCorrelator correlator = correlators.get();
        WatchedHandler watched = correlator == null ? null : WatchedHandler.of(correlator);
        if (watched != null) {
            watched.withholdAnswersIf(request -> retired && !request.getSrc().equals(channel.getAddress()));
        }
        try {
            application.receive(message, cancelled);
        } catch (RuntimeException e) {
            if (!DispatcherCalls.awaitsReply(message)) {
                throw e;
            }
            application.failed(e);
            String problem = application.label + " on " + channel.getName() + " cannot answer: " + e;
            application.guard(
                    () -> channel.down(DispatcherCalls.failure(message, problem).setDest(message.getSrc())));
        }
        if (watched != null) {
            watched.check();
        }
    }

    @Override
    public void getState(OutputStream out) throws Exception {
        if (installed) {
            application.getState(out);
        } else {
            initial.supply(out);
        }
        counters.statesProvided.increment();
    }

    @Override
    public void setState(InputStream in) throws Exception {
        var counted = new CountingInput(in);
        if (installed) {
            counters.stateWantedNanos = System.nanoTime();
            application.setState(counted);
        } else {
            initial.install(counted);
            installed = true;
        }
        counters.stateInstalled("the voters", counted.bytes);
    }

    @Override
    public void stopped(String reason) {
        if (!closed.get()) {
            whenStopped.accept(reason);
        }
    }

    private static final class CountingInput extends FilterInputStream {
        long bytes;

        CountingInput(InputStream in) {
            super(in);
        }

        @Override
        public int read() throws IOException {
            int value = in.read();
            bytes += value < 0 ? 0 : 1;
            return value;
        }

        @Override
        public int read(byte[] target, int from, int length) throws IOException {
            int count = in.read(target, from, length);
            bytes += Math.max(count, 0);
            return count;
        }

        /** The stream is the log's, although an application may close it. */
        @Override
        public void close() {}
    }
}
