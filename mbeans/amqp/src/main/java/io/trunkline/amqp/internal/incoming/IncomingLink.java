package io.trunkline.amqp.internal.incoming;

import io.trunkline.amqp.internal.limits.DroppedMessages.Reason;
import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.amqp.internal.link.AmqpLink;
import io.trunkline.amqp.internal.link.AmqpLinkContext;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.amqp.internal.transaction.ConnectionTransactions;
import io.trunkline.amqp.internal.transaction.OpenTransaction;
import io.trunkline.amqp.internal.transaction.TransactionErrors;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.amqpengine.spi.session.ReceiverCredit;
import io.trunkline.messaging.spi.message.MalformedMessageException;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.ReceiverSettleMode;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** A link on which the client sends: its credit, its frames until they are a message, and its outcomes. */
public abstract sealed class IncomingLink extends AmqpLink implements DestinationPublisher.Answers
        permits PublisherLink, RelayLink, CoordinatorLink {
    private static final Symbol DELIVERY_TAG = Symbol.valueOf("delivery-tag");

    /** The same for all of a connection. The predicate says whether any link is in the middle of a transaction's message. */
    public record Context(
            AmqpLinkContext link,
            IncomingMemory memory,
            ConnectionTransactions transactions,
            ListenerLimits limits,
            ListenerCounters counters,
            DestinationPublisher.Context publishers,
            Predicate<OpenTransaction> hasPartialMessageIn) {}

    final Context context;
    final IncomingMemory memory;
    final IncomingSession incoming;

    private final ReceiverCredit credit;
    private final boolean settlesSecond;
    private final boolean understandsRejected;

    private @Nullable IncomingDelivery arriving;

    /** Closes the link as soon as the other messages have their outcomes, or MemoryWaitMillis have passed. */
    private @Nullable LinkError closingError;

    private @Nullable Map<Symbol, Object> closingInfo;
    private @Nullable Future<?> closingDeadline;
    private boolean inDoubt;

    /** The id of the last delivery that was rejected or ignored, so that its other frames are not counted again. */
    private long discardedId = Long.MIN_VALUE;

    private boolean ready;
    private boolean echo;

    IncomingLink(Context context, IncomingSession incoming, int handle, Attach request) {
        super(context.link(), incoming.endpoint(), handle, request);
        this.context = context;
        this.incoming = incoming;
        memory = context.memory();
        credit = new ReceiverCredit(request.getInitialDeliveryCount());
        settlesSecond = request.getReceiverSettleMode() == ReceiverSettleMode.SECOND;
        Source source = request.getSource();
        Symbol[] outcomes = source == null ? null : source.getOutcomes();
        understandsRejected =
                outcomes == null || outcomes.length == 0 || Termini.has(outcomes, Rejected.DESCRIPTOR_SYMBOL);
    }

    /** Like {@link #prepare}, for the target alone. */
    abstract Runnable prepareTarget(Attach request, Attach answer) throws RefusalException;

    /** Takes a whole message with its memory, or else rejects it. */
    abstract void accept(IncomingDelivery delivery, Message message);

    /** This credit was used up without a message. A link that has a window of its own gives it again. */
    void skip(int count) {
        grant(count);
    }

    void handOver() {}

    abstract boolean awaitsOutcomes();

    /** The link has ended. */
    abstract void letGo(EndCause cause);

    /** Whether errors name their message by its tag. */
    boolean namesTags() {
        return false;
    }

    /** Whether a message of one frame is dealt with at once, and so needs no share of the memory budget. */
    boolean keepsNothing() {
        return false;
    }

    /** Whether a transaction may still commit once the client has heard of this rejection. */
    boolean sparesTransaction(LinkError rejection) {
        return false;
    }

    @Override
    protected final Runnable prepare(Attach request, Attach answer) throws RefusalException {
        if (request.getSource() != null) {
            answer.setSource(
                    new Source().setAddress(Termini.repeat(request.getSource().getAddress())));
        }
        answer.setMaxMessageSize(context.limits().messageBytes());
        return prepareTarget(request, answer);
    }

    /** Answers the attach. */
    final void begin() {
        ready = true;
        writeAttach();
        change();
    }

    final void grant(int moreCredit) {
        credit.grant(moreCredit);
        change();
    }

    @Override
    public final void flow(Flow flow) {
        // Senders differ on whether a message counts from its first frame or its last.
        if (arriving == null) {
            skip(credit.update(flow));
        }
        echo |= flow.getEcho();
        change();
    }

    /** Returns false, having changed nothing, if the frame has to wait for memory. */
    public final boolean transfer(Transfer transfer, byte[] payload) {
        if (isEnded() || closingError != null) {
            ignore(transfer);
            return true;
        }
        IncomingDelivery message =
                arriving == null ? new IncomingDelivery(transfer, settlesSecond, namesTags()) : arriving;
        check(transfer, message);
        if (transfer.getState() instanceof TransactionalState state && !enlist(message, state)) {
            return true;
        }
        if (transfer.getAborted() || transfer.getResume()) {
            // No unsettled state outlives a link, and a resumed delivery that is not known is to be ignored.
            message.drop(memory);
        } else if (!message.dropped && !take(transfer, message, payload)) {
            return false;
        }
        if (transfer.getMore() && !transfer.getAborted()) {
            arriving = message;
        } else {
            arriving = null;
            credit.use();
            if (message.dropped) {
                skip(1);
            }
        }
        change();
        return true;
    }

    private void ignore(Transfer transfer) {
        if (transfer.getState() instanceof TransactionalState state) {
            context.transactions().find(state.getTxnId()).ifPresent(OpenTransaction::failForClosedLink);
        } else if (transfer.getSettled() && transfer.hasDeliveryId() && (int) transfer.getDeliveryId() != discardedId) {
            discardedId = (int) transfer.getDeliveryId();
            context.counters().dropped.add(Reason.LINK_CLOSED, 1, client.caller(), "link '" + name.text() + "'");
        }
    }

    private void check(Transfer transfer, IncomingDelivery message) {
        if (credit.isSpent()) {
            var violation = new ProtocolViolation(
                    org.apache.qpid.protonj2.types.transport.LinkError.TRANSFER_LIMIT_EXCEEDED,
                    "a message came on a link that has no credit");
            close(new LinkError(violation.condition(), violation.description()));
            throw violation;
        }
        if (transfer.hasDeliveryId() && (int) transfer.getDeliveryId() != message.deliveryId) {
            throw new ProtocolViolation(
                    AmqpError.INVALID_FIELD, "a message began before the last one on its link had ended");
        }
        message.settled |= transfer.getSettled();
        if (transfer.getRcvSettleMode() != null && !message.settled) {
            message.settlesSecond = transfer.getRcvSettleMode() == ReceiverSettleMode.SECOND;
            if (message.settlesSecond && !settlesSecond) {
                throw new ProtocolViolation(
                        AmqpError.INVALID_FIELD, "a transfer has rcv-settle-mode second, and its link first");
            }
        }
    }

    private boolean enlist(IncomingDelivery message, TransactionalState state) {
        OpenTransaction named = context.transactions().find(state.getTxnId()).orElse(null);
        if (named == null) {
            closeAfterOutcomes(TransactionErrors.UNKNOWN_ID, message);
            return false;
        }
        if (arriving != null && message.transaction != named) {
            throw new ProtocolViolation(
                    AmqpError.INVALID_FIELD, "the frames of one message name different transactions");
        }
        message.transaction = named;
        return true;
    }

    public final boolean hasPartialMessageIn(OpenTransaction transaction) {
        return arriving != null && arriving.transaction == transaction;
    }

    private boolean take(Transfer transfer, IncomingDelivery message, byte[] payload) {
        LinkError unfit = unfit(transfer, message.sizeWith(payload));
        if (unfit != null) {
            reject(message, unfit);
            return true;
        }
        boolean single = arriving == null && !transfer.getMore();
        long singleBytes = (long) payload.length + IncomingMemory.OVERHEAD_BYTES;
        if (single && keepsNothing()) {
            complete(message, payload);
        } else if (!(single ? memory.takeWhole(singleBytes) : message.add(payload, memory))) {
            if (memory.await()) {
                return false;
            }
            reject(
                    message,
                    LinkError.overLimit("the node has had no memory for this message for "
                            + context.limits().memoryWaitMillis() + " ms; send it again later"));
        } else if (single) {
            message.chargedBytes = singleBytes;
            complete(message, payload);
        } else if (!transfer.getMore()) {
            complete(message, message.join(memory));
        }
        return true;
    }

    private @Nullable LinkError unfit(Transfer transfer, long size) {
        int most = context.limits().messageBytes();
        if (size > most) {
            closingError = new LinkError(
                    "amqp:link:message-size-exceeded",
                    "the message is larger than the limit of " + most + " bytes (MaxMessageBytes)");
            return closingError;
        }
        if (size > memory.largestMessageBytes()) {
            return LinkError.overLimit("the message is larger than the " + memory.largestMessageBytes()
                    + " bytes that fit this node's memory; give it a larger heap");
        }
        if (transfer.getMessageFormat() != 0) {
            return RefusalException.notImplemented(
                    "message format " + transfer.getMessageFormat() + " is not supported");
        }
        return null;
    }

    private void complete(IncomingDelivery message, byte[] bytes) {
        Message parsed;
        try {
            parsed = Message.parse(bytes, client.stamp());
        } catch (MalformedMessageException e) {
            reject(message, new LinkError("amqp:decode-error", String.valueOf(e.getMessage())));
            return;
        }
        if (parsed.bareOffset() > ListenerLimits.HEAD_BYTES) {
            reject(
                    message,
                    LinkError.overLimit("the message's header and annotations have " + parsed.bareOffset()
                            + " bytes, and may have " + ListenerLimits.HEAD_BYTES));
        } else if (client.isForgedIn(parsed)) {
            reject(
                    message,
                    LinkError.unauthorized("the message's user-id is not '"
                            + client.caller().user() + "', who this connection is; correct it, or leave it out"));
        } else {
            accept(message, parsed);
        }
    }

    /** For a message that goes no further. Its credit is skipped at its last frame. */
    @Override
    public final void reject(IncomingDelivery message, LinkError error) {
        message.drop(memory);
        context.counters().rejected.increment();
        discardedId = message.deliveryId;
        answer(message, 1, WriteOutcome.refused(error));
    }

    public final void dropPartialMessage() {
        if (arriving != null && !arriving.dropped) {
            reject(arriving, LinkError.overLimit("the message stopped half way, and other clients need its memory"));
            change();
        }
    }

    /** Gives the outcome of consecutive deliveries that are alike. AMQP has none for unknown, so that closes the link. */
    @Override
    public final void answer(IncomingDelivery first, int count, WriteOutcome outcome) {
        switch (outcome.kind()) {
            case ACCEPTED -> tell(first, count, Accepted.getInstance());
            case REFUSED -> refuse(first, count, outcome.error());
            case UNKNOWN -> {
                if (first.transaction != null) {
                    first.transaction.fail(LinkError.internal("a destination did not confirm one of its messages"));
                }
                inDoubt = true;
                closeAfterOutcomes(outcome.error(), first);
            }
        }
    }

    /** A rejection that the client cannot hear as an outcome closes the link, unless its transaction's discharge tells. */
    private void refuse(IncomingDelivery first, int count, LinkError rejection) {
        boolean heard = !first.settled && understandsRejected && !isEnded();
        if (first.transaction != null && !(heard && sparesTransaction(rejection))) {
            first.transaction.fail(rejection);
        }
        if (heard) {
            tell(first, count, new Rejected(condition(rejection, info(first))));
        } else if (first.transaction == null || !first.settled) {
            closeAfterOutcomes(rejection, first);
        }
        if (!heard && first.transaction == null && (first.settled || isEnded()) && !keepsNothing()) {
            context.counters().dropped.add(Reason.REFUSED, count, client.caller(), rejection.description());
        }
    }

    @Override
    public final void tell(IncomingDelivery first, int count, DeliveryState outcome) {
        if (!first.settled && !isEnded()) {
            session.writeDisposition(
                    Role.RECEIVER,
                    first.deliveryId,
                    first.deliveryId + count - 1,
                    !first.settlesSecond,
                    first.transaction == null ? outcome : first.transaction.state(outcome));
        }
    }

    final void closeAfterOutcomes(LinkError error, IncomingDelivery cause) {
        if (closingError == null) {
            closingError = error;
            closingInfo = info(cause);
            change();
        }
    }

    private static @Nullable Map<Symbol, Object> info(IncomingDelivery cause) {
        return cause.tag == null ? null : Map.of(DELIVERY_TAG, new Binary(cause.tag));
    }

    @Override
    protected final void report() {
        if (!ready) {
            return;
        }
        handOver();
        if (closingError != null) {
            if (!awaitsOutcomes()) {
                close(closingError, closingInfo);
            } else if (closingDeadline == null) {
                LinkError error = closingError;
                closingDeadline = executor.after(context.limits().memoryWaitMillis(), () -> close(error, closingInfo));
            }
        } else if (echo || credit.isWorthAnnouncing()) {
            echo = false;
            session.writeFlow(credit.announce(handle));
        }
    }

    @Override
    public final boolean leavesInDoubt() {
        return inDoubt || awaitsOutcomes();
    }

    @Override
    protected final void release(EndCause cause) {
        if (closingDeadline != null) {
            closingDeadline.cancel(false);
        }
        if (arriving != null) {
            arriving.drop(memory);
            if (arriving.transaction != null) {
                arriving.transaction.failForClosedLink();
            }
            arriving = null;
        }
        letGo(cause);
        incoming.update().request();
    }
}
