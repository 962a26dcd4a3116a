package io.trunkline.mux.internal.runtime.delivery;

import io.trunkline.mux.internal.runtime.serialization.DispatcherCalls;
import io.trunkline.mux.internal.runtime.serialization.MessageCodec;
import io.trunkline.mux.internal.runtime.serialization.MessageCodec.Receipt;
import io.trunkline.mux.internal.runtime.service.ApplicationCallbacks;
import io.trunkline.mux.internal.runtime.service.ServiceAddresses;
import io.trunkline.mux.internal.runtime.service.ServiceCoreLink;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.internal.wire.MuxFrame;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jgroups.Address;
import org.jgroups.Message;
import org.jspecify.annotations.Nullable;

/** Sends one connection's messages: replies go straight to their caller, and all others through the outboxes. */
public final class ServiceSender {
    /** The default of JGroups' RSVP protocol. */
    private static final long RSVP_MILLIS = 10_000;

    public final RsvpReceipts receipts;
    private final ServiceCoreLink link;
    private final ServiceAddresses addresses;
    private final ServiceOutboxes outboxes;
    private final ApplicationCallbacks application;
    private final BooleanSupplier closed;

    public ServiceSender(
            ServiceCoreLink link,
            ServiceAddresses addresses,
            ServiceOutboxes outboxes,
            ApplicationCallbacks application,
            BooleanSupplier closed) {
        this.link = link;
        this.addresses = addresses;
        this.outboxes = outboxes;
        this.application = application;
        this.closed = closed;
        receipts = new RsvpReceipts(addresses::hosts);
    }

    /** Returns false, having sent nothing, if the connection has ended. */
    public boolean send(Message message) throws InterruptedException {
        Address member = message.getDest() == null ? null : addresses.toMember(message.getDest());
        if (addresses.source == null && MessageCodec.isPlain(message)) {
            return outboxes.send(member, message, MessageCodec.encodePlain(message));
        }
        return message.isFlagSet(Message.Flag.RSVP)
                ? sendAndWait(member, message)
                : send(member, message, Receipt.NONE, 0);
    }

    private boolean sendAndWait(@Nullable Address member, Message message) throws InterruptedException {
        // No inbox can be waited for from a callback, since it may be waiting for that callback.
        Receipt receipt = MuxThreads.currentCallbacks() == null ? Receipt.WHEN_CONSUMED : Receipt.WHEN_ARRIVED;
        long number = receipts.expect(member);
        try {
            if (!send(member, message, receipt, number)) {
                return false;
            }
            awaitReceipts(number);
            return true;
        } finally {
            receipts.forget(number);
        }
    }

    private boolean send(@Nullable Address member, Message message, Receipt receipt, long number)
            throws InterruptedException {
        if (member != null && DispatcherCalls.isReply(message)) {
            link.send(
                    member,
                    new MuxFrame.Reply(
                            link.serviceId,
                            encodeReply(message, receipt, number).alone()));
            return true;
        }
        MessageCodec.Encoded encoded = MessageCodec.encode(message, addresses.source, receipt, number);
        application.messages.requireReadable(message);
        return outboxes.send(member, message, encoded);
    }

    /** A dispatcher would only log that its answer cannot be sent, and leave the caller waiting. */
    private MessageCodec.Encoded encodeReply(Message reply, Receipt receipt, long number) {
        Address source = addresses.source;
        try {
            return MessageCodec.encode(reply, source, receipt, number);
        } catch (RuntimeException e) {
            application.failed(e);
            String problem =
                    "service '" + link.serviceId + "' on " + link.self + " cannot send its answer: " + e.getMessage();
            return MessageCodec.encode(DispatcherCalls.failure(reply, problem), source, receipt, number);
        }
    }

    private void awaitReceipts(long number) throws InterruptedException {
        Set<Address> silent = receipts.await(number, RSVP_MILLIS);
        if (!silent.isEmpty()) {
            String problem = "an RSVP message of service '" + link.serviceId + "' was not confirmed by " + silent
                    + (closed.getAsBoolean() ? " before the channel disconnected" : " within " + RSVP_MILLIS + " ms")
                    + "; it may still be delivered";
            throw new IllegalStateException(problem, closed.getAsBoolean() ? null : new TimeoutException(problem));
        }
    }
}
