package io.trunkline.mux.internal.runtime.delivery;

import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.runtime.serialization.DispatcherCalls;
import io.trunkline.mux.internal.runtime.serialization.FilteredMessages;
import io.trunkline.mux.internal.runtime.serialization.MessageCodec;
import io.trunkline.mux.internal.runtime.serialization.MessageCodec.Receipt;
import io.trunkline.mux.internal.runtime.serialization.UnreadableMessageException;
import io.trunkline.mux.internal.runtime.service.ApplicationCallbacks;
import io.trunkline.mux.internal.runtime.service.ServiceAddresses;
import io.trunkline.mux.internal.runtime.service.ServiceCoreLink;
import io.trunkline.mux.internal.runtime.service.ServiceCounters;
import io.trunkline.mux.internal.runtime.threads.MuxExecutor;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jgroups.Address;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.UpHandler;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** Turns one connection's batches and replies back into messages for the application. */
public final class ServiceInbox {
    private final ServiceCoreLink link;
    private final ServiceAddresses addresses;
    private final ServiceSender messageSender;
    private final ApplicationCallbacks application;
    private final ServiceCounters counters;
    private final Runnable awaitPlace;
    private final BooleanSupplier closed;
    private final JChannel channel;

    private final AtomicLong progress = new AtomicLong();

    public ServiceInbox(
            ServiceCoreLink link,
            ServiceAddresses addresses,
            ServiceSender messageSender,
            ApplicationCallbacks application,
            ServiceCounters counters,
            Runnable awaitPlace,
            BooleanSupplier closed,
            JChannel channel) {
        this.link = link;
        this.addresses = addresses;
        this.messageSender = messageSender;
        this.application = application;
        this.counters = counters;
        this.awaitPlace = awaitPlace;
        this.closed = closed;
        this.channel = channel;
    }

    /** Rises with every ordered message that the application takes. */
    public long progress() {
        return progress.get();
    }

    /** A batch has reached this member, to be delivered or held. Called under the core's lock. */
    public void arrived(BatchDelivery delivery) {
        if (delivery.batch().messages() == 1) {
            var reader = new MessageCodec.Reader(delivery.batch().payload());
            if (reader.advance() && reader.receipt() == Receipt.WHEN_ARRIVED) {
                MuxThreads.POOL.execute(() -> giveReceipt(delivery.stream().sender(), reader.receiptNumber()));
            }
        }
    }

    private void giveReceipt(Address member, long number) {
        link.send(
                member,
                new MuxFrame.Reply(link.serviceId, MessageCodec.receipt(number).alone()));
    }

    /** Queues a batch that has {@link #arrived}. */
    public void add(BatchDelivery delivery, boolean covered) {
        MuxExecutor lane = delivery.batch().outOfBand() ? application.outOfBand : application.inbox;
        lane.execute(() -> {
            try {
                deliver(delivery.stream(), delivery.batch(), covered);
            } finally {
                link.consumed(delivery);
            }
        });
    }

    public void deliver(StreamId stream, StreamBatch batch, boolean covered) {
        awaitPlace.run();
        Address destination = stream.isMulticast() ? null : ownAddress();
        boolean own = stream.sender().equals(link.self);
        List<Message> together = batch.messages() > 1 && application.takesBatches() ? new ArrayList<>() : null;
        var reader = new MessageCodec.Reader(batch.payload());
        while (!closed.getAsBoolean() && reader.advance()) {
            boolean discarded = own && (reader.notForSender() || channel.getDiscardOwnMessages());
            if (reader.isPlain() && together == null) {
                if (!discarded && !covered) {
                    deliverPlain(reader.plainMessage(stream.sender(), destination));
                }
                continue;
            }
            if (!discarded) {
                deliver(reader, stream.sender(), destination, covered, together);
            }
            if (reader.receipt() == Receipt.WHEN_CONSUMED) {
                giveReceipt(stream.sender(), reader.receiptNumber());
            }
        }
        if (together != null && !together.isEmpty()) {
            application.guard(() -> application.receive(together));
        }
        if (!covered) {
            counters.messagesReceived.add(batch.messages());
            counters.bytesReceived.add(batch.payload().getLength());
        }
    }

    /** The common case, which is kept short for the compiler's sake. */
    private void deliverPlain(Message message) {
        try {
            application.receive(message, closed);
        } catch (Exception | Error e) {
            application.failed(e);
        }
        progress.lazySet(progress.get() + 1);
    }

    private void deliver(
            MessageCodec.Reader reader,
            Address sender,
            @Nullable Address destination,
            boolean covered,
            @Nullable List<Message> together) {
        try {
            Message message = read(reader, sender, destination);
            if (covered) {
                // The call's effect came with the state, and its caller is still waiting for this member.
                if (DispatcherCalls.awaitsReply(message)) {
                    messageSender.send(DispatcherCalls.emptyReply(message));
                }
            } else if (together != null) {
                together.add(message);
            } else {
                receive(message);
            }
        } catch (Exception | Error e) {
            application.failed(e);
        }
        progress.lazySet(progress.get() + 1);
    }

    /** A dispatcher throws when it cannot serialize its answer into a message of bytes. */
    private void receive(Message message) throws InterruptedException {
        try {
            application.receive(message, closed);
        } catch (RuntimeException e) {
            if (DispatcherCalls.awaitsReply(message)) {
                String problem = application.label + " on " + link.self + " cannot answer: " + e;
                messageSender.send(DispatcherCalls.failure(message, problem).setDest(message.getSrc()));
            }
            throw e;
        }
    }

    private Message read(MessageCodec.Reader reader, Address sender, @Nullable Address destination) throws Exception {
        try {
            return reader.message(sender, destination, application.messages);
        } catch (UnreadableMessageException e) {
            String problem = cannotRead("a message", sender, e.getCause());
            counters.lastProblem = problem;
            if (DispatcherCalls.awaitsReply(e.head)) {
                messageSender.send(DispatcherCalls.failure(e.head, problem).setDest(sender));
            }
            throw e;
        }
    }

    private String cannotRead(String what, Address sender, @Nullable Throwable reason) {
        return application.label + " on " + link.self + " cannot read " + what + " from " + sender + ": " + reason;
    }

    private Address ownAddress() {
        return addresses.own(link.self);
    }

    public void addReply(Address sender, ByteArray encoded) {
        var reader = new MessageCodec.Reader(encoded);
        if (!reader.advance()) {
            return;
        }
        if (reader.receipt() == Receipt.GIVEN) {
            messageSender.receipts.given(sender, reader.receiptNumber());
            return;
        }
        application.replies.execute(() -> {
            try {
                UpHandler dispatcher = channel.getUpHandler();
                if (dispatcher != null) {
                    dispatcher.up(readReply(reader, sender));
                }
            } catch (Exception | Error e) {
                application.failed(e);
            }
            if (reader.receipt() != Receipt.NONE) {
                giveReceipt(sender, reader.receiptNumber());
            }
        });
    }

    /** A reply that cannot be read becomes one that fails its call, which would otherwise wait for its timeout. */
    private Message readReply(MessageCodec.Reader reader, Address sender) throws IOException, ClassNotFoundException {
        try {
            return FilteredMessages.withObjectChecked(reader.message(sender, ownAddress(), application.messages));
        } catch (UnreadableMessageException e) {
            return DispatcherCalls.failure(e.head, cannotRead("the answer", sender, e.getCause()))
                    .setSrc(e.head.getSrc())
                    .setDest(ownAddress());
        }
    }
}
