package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.internal.runtime.MessageCodec.Receipt;
import io.trunkline.mux.internal.wire.Frame;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.jgroups.Address;
import org.jgroups.Message;
import org.jspecify.annotations.Nullable;

/** Sends one connection's messages: replies go straight to their caller, and all others through the outboxes. */
final class MessageSender {
    /** The default of JGroups' RSVP protocol. */
    private static final long RSVP_MILLIS = 10_000;

    final Receipts receipts;
    private final Session session;

    MessageSender(Session session) {
        this.session = session;
        receipts = new Receipts(() -> session.addresses.hosts());
    }

    /** Returns false, having sent nothing, if the connection has ended. */
    boolean send(Message message) throws InterruptedException {
        Address member = message.getDest() == null ? null : session.addresses.toMember(message.getDest());
        if (session.addresses.source == null && MessageCodec.isPlain(message)) {
            return session.outboxes.send(member, message, MessageCodec.encodePlain(message));
        }
        return message.isFlagSet(Message.Flag.RSVP)
                ? sendAndWait(member, message)
                : send(member, message, Receipt.NONE, 0);
    }

    private boolean sendAndWait(@Nullable Address member, Message message) throws InterruptedException {
        // No inbox can be waited for from a callback, since it may be waiting for that callback.
        Receipt receipt = Workers.currentCallbacks() == null ? Receipt.WHEN_CONSUMED : Receipt.WHEN_ARRIVED;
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
        if (member != null && Calls.isReply(message)) {
            session.group.send(
                    member,
                    new Frame.Reply(
                            session.id, encodeReply(message, receipt, number).alone()));
            return true;
        }
        MessageCodec.Encoded encoded = MessageCodec.encode(message, session.addresses.source, receipt, number);
        session.application.messages.requireReadable(message);
        return session.outboxes.send(member, message, encoded);
    }

    /** A dispatcher would only log that its answer cannot be sent, and leave the caller waiting. */
    private MessageCodec.Encoded encodeReply(Message reply, Receipt receipt, long number) {
        Address source = session.addresses.source;
        try {
            return MessageCodec.encode(reply, source, receipt, number);
        } catch (RuntimeException e) {
            session.application.failed(e);
            String problem =
                    "service '" + session.id + "' on " + session.self + " cannot send its answer: " + e.getMessage();
            return MessageCodec.encode(Calls.failure(reply, problem), source, receipt, number);
        }
    }

    private void awaitReceipts(long number) throws InterruptedException {
        Set<Address> silent = receipts.await(number, RSVP_MILLIS);
        if (!silent.isEmpty()) {
            String problem = "an RSVP message of service '" + session.id + "' was not confirmed by " + silent
                    + (session.isClosed() ? " before the channel disconnected" : " within " + RSVP_MILLIS + " ms")
                    + "; it may still be delivered";
            throw new IllegalStateException(problem, session.isClosed() ? null : new TimeoutException(problem));
        }
    }
}
