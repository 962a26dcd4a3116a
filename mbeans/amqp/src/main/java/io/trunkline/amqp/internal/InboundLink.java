package io.trunkline.amqp.internal;

import io.trunkline.amqp.internal.DroppedMessages.Reason;
import io.trunkline.messaging.spi.message.MalformedMessageException;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Future;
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
abstract sealed class InboundLink extends Link permits PublisherLink, RelayLink, CoordinatorLink {
    private static final Symbol DELIVERY_TAG = Symbol.valueOf("delivery-tag");

    private final Intake intake;
    private final boolean settlesSecond;
    private final boolean understandsRejected;

    private @Nullable Arrival arriving;

    /** Closes the link as soon as the other messages have their outcomes, or MemoryWaitMillis have passed. */
    private @Nullable LinkError doom;

    private @Nullable Map<Symbol, Object> doomInfo;
    private @Nullable Future<?> doomDeadline;
    private boolean inDoubt;

    /** The id of the last delivery that was rejected or ignored, so that its other frames are not counted again. */
    private long discardedId = Long.MIN_VALUE;

    private boolean ready;
    private int deliveryCount;
    private int credit;
    private int unannouncedCredit;
    private boolean echo;

    InboundLink(Session session, int handle, Attach request) {
        super(session, handle, request);
        intake = connection.intake;
        deliveryCount = (int) request.getInitialDeliveryCount();
        settlesSecond = request.getReceiverSettleMode() == ReceiverSettleMode.SECOND;
        Symbol[] outcomes =
                request.getSource() == null ? null : request.getSource().getOutcomes();
        understandsRejected = outcomes == null
                || outcomes.length == 0
                || Arrays.asList(outcomes).contains(Rejected.DESCRIPTOR_SYMBOL);
    }

    /** Like {@link #prepare}, for the target alone. */
    abstract Runnable prepareTarget(Attach request, Attach answer) throws Refusal;

    /** Takes a whole message with its memory, or else rejects it. */
    abstract void accept(Arrival arrival, Message message);

    /** This credit was used up without a message. */
    abstract void skip(int count);

    abstract void handOver();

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
    final Runnable prepare(Attach request, Attach answer) throws Refusal {
        if (request.getSource() != null) {
            answer.setSource(
                    new Source().setAddress(Termini.repeat(request.getSource().getAddress())));
        }
        answer.setMaxMessageSize(connection.shared.limits().messageBytes());
        return prepareTarget(request, answer);
    }

    /** Answers the attach. */
    final void begin() {
        ready = true;
        writeAttach();
        change();
    }

    final void grant(int moreCredit) {
        unannouncedCredit += moreCredit;
        change();
    }

    @Override
    final void flow(Flow flow) {
        int givenUp = flow.hasDeliveryCount() ? (int) flow.getDeliveryCount() - deliveryCount : 0;
        // Senders differ on whether a message counts from its first frame or its last.
        if (givenUp > 0 && arriving == null) {
            deliveryCount += givenUp;
            skip(Math.min(givenUp, credit));
            credit -= Math.min(givenUp, credit);
        }
        echo |= flow.getEcho();
        change();
    }

    /** Returns false, having changed nothing, if the frame has to wait for memory. */
    final boolean transfer(Transfer transfer, byte[] payload) {
        if (isEnded() || doom != null) {
            ignore(transfer);
            return true;
        }
        Arrival message = arriving == null ? new Arrival(transfer, settlesSecond, namesTags()) : arriving;
        check(transfer, message);
        if (transfer.getState() instanceof TransactionalState state && !enlist(message, state)) {
            return true;
        }
        if (transfer.getAborted() || transfer.getResume()) {
            // No unsettled state outlives a link, and a resumed delivery that is not known is to be ignored.
            message.drop(intake);
        } else if (!message.dropped && !take(transfer, message, payload)) {
            return false;
        }
        if (transfer.getMore() && !transfer.getAborted()) {
            arriving = message;
        } else {
            arriving = null;
            deliveryCount++;
            credit--;
            if (message.dropped) {
                skip(1);
            }
        }
        change();
        return true;
    }

    private void ignore(Transfer transfer) {
        if (transfer.getState() instanceof TransactionalState state) {
            connection.transactions.find(state.getTxnId()).ifPresent(OpenTransaction::failForClosedLink);
        } else if (transfer.getSettled() && transfer.hasDeliveryId() && (int) transfer.getDeliveryId() != discardedId) {
            discardedId = (int) transfer.getDeliveryId();
            connection.dropped(Reason.LINK_CLOSED, 1, "link '" + name.text() + "'");
        }
    }

    private void check(Transfer transfer, Arrival message) {
        if (credit == 0) {
            var violation = new Violation(
                    org.apache.qpid.protonj2.types.transport.LinkError.TRANSFER_LIMIT_EXCEEDED,
                    "a message came on a link that has no credit");
            close(violation.error());
            throw violation;
        }
        if (transfer.hasDeliveryId() && (int) transfer.getDeliveryId() != message.deliveryId) {
            throw new Violation(AmqpError.INVALID_FIELD, "a message began before the last one on its link had ended");
        }
        message.settled |= transfer.getSettled();
        if (transfer.getRcvSettleMode() != null && !message.settled) {
            message.settlesSecond = transfer.getRcvSettleMode() == ReceiverSettleMode.SECOND;
            if (message.settlesSecond && !settlesSecond) {
                throw new Violation(
                        AmqpError.INVALID_FIELD, "a transfer has rcv-settle-mode second, and its link first");
            }
        }
    }

    private boolean enlist(Arrival message, TransactionalState state) {
        OpenTransaction named = connection.transactions.find(state.getTxnId()).orElse(null);
        if (named == null) {
            doom(Transactions.UNKNOWN_ID, message);
            return false;
        }
        if (arriving != null && message.transaction != named) {
            throw new Violation(AmqpError.INVALID_FIELD, "the frames of one message name different transactions");
        }
        message.transaction = named;
        return true;
    }

    final boolean hasPartialMessageIn(OpenTransaction transaction) {
        return arriving != null && arriving.transaction == transaction;
    }

    private boolean take(Transfer transfer, Arrival message, byte[] payload) {
        LinkError unfit = unfit(transfer, message.sizeWith(payload));
        if (unfit != null) {
            reject(message, unfit);
            return true;
        }
        boolean single = arriving == null && !transfer.getMore();
        long singleBytes = (long) payload.length + Arrival.OVERHEAD_BYTES;
        if (single && keepsNothing()) {
            complete(message, payload);
        } else if (!(single ? intake.takeWhole(singleBytes) : message.add(payload, intake))) {
            if (intake.await(connection.consumes())) {
                return false;
            }
            reject(
                    message,
                    LinkError.overLimit("the node has had no memory for this message for "
                            + connection.shared.limits().memoryWaitMillis() + " ms; send it again later"));
        } else if (single) {
            message.chargedBytes = singleBytes;
            complete(message, payload);
        } else if (!transfer.getMore()) {
            complete(message, message.join(intake));
        }
        return true;
    }

    private @Nullable LinkError unfit(Transfer transfer, long size) {
        int most = connection.shared.limits().messageBytes();
        if (size > most) {
            doom = new LinkError(
                    "amqp:link:message-size-exceeded",
                    "the message is larger than the limit of " + most + " bytes (MaxMessageBytes)");
            return doom;
        }
        if (size > intake.largestMessageBytes()) {
            return LinkError.overLimit("the message is larger than the " + intake.largestMessageBytes()
                    + " bytes that fit this node's memory; give it a larger heap");
        }
        if (transfer.getMessageFormat() != 0) {
            return Refusal.notImplemented("message format " + transfer.getMessageFormat() + " is not supported");
        }
        return null;
    }

    private void complete(Arrival message, byte[] bytes) {
        Message parsed;
        try {
            parsed = Message.parse(bytes, connection.identity().stamp());
        } catch (MalformedMessageException e) {
            reject(message, new LinkError("amqp:decode-error", String.valueOf(e.getMessage())));
            return;
        }
        if (parsed.bareOffset() > Limits.HEAD_BYTES) {
            reject(
                    message,
                    LinkError.overLimit("the message's header and annotations have " + parsed.bareOffset()
                            + " bytes, and may have " + Limits.HEAD_BYTES));
        } else if (connection.identity().isForgedIn(parsed, connection.shared.guard())) {
            reject(
                    message,
                    LinkError.unauthorized("the message's user-id is not '"
                            + connection.caller().user() + "', who this connection is; correct it, or leave it out"));
        } else {
            accept(message, parsed);
        }
    }

    /** For a message that goes no further. Its credit is skipped at its last frame. */
    final void reject(Arrival message, LinkError error) {
        message.drop(intake);
        connection.shared.figures().rejected.increment();
        discardedId = message.deliveryId;
        answer(message, 1, WriteOutcome.refused(error));
    }

    final void dropPartialMessage() {
        if (arriving != null && !arriving.dropped) {
            reject(arriving, LinkError.overLimit("the message stopped half way, and other clients need its memory"));
            change();
        }
    }

    /** Gives the outcome of consecutive deliveries that are alike. AMQP has none for unknown, so that closes the link. */
    final void answer(Arrival first, int count, WriteOutcome outcome) {
        switch (outcome.kind()) {
            case ACCEPTED -> tell(first, count, Accepted.getInstance());
            case REFUSED -> refuse(first, count, outcome.error());
            case UNKNOWN -> {
                if (first.transaction != null) {
                    first.transaction.fail(LinkError.internal("a destination did not confirm one of its messages"));
                }
                inDoubt = true;
                doom(outcome.error(), first);
            }
        }
    }

    /** A rejection that the client cannot hear as an outcome closes the link, unless its transaction's discharge tells. */
    private void refuse(Arrival first, int count, LinkError rejection) {
        boolean heard = !first.settled && understandsRejected && !isEnded();
        if (first.transaction != null && !(heard && sparesTransaction(rejection))) {
            first.transaction.fail(rejection);
        }
        if (heard) {
            tell(first, count, new Rejected(connection.output.condition(rejection, info(first))));
        } else if (first.transaction == null || !first.settled) {
            doom(rejection, first);
        }
        if (!heard && first.transaction == null && (first.settled || isEnded()) && !keepsNothing()) {
            connection.dropped(Reason.REFUSED, count, rejection.description());
        }
    }

    final void tell(Arrival first, int count, DeliveryState outcome) {
        if (!first.settled && !isEnded()) {
            session.writeDisposition(
                    Role.RECEIVER,
                    first.deliveryId,
                    first.deliveryId + count - 1,
                    !first.settlesSecond,
                    first.transaction == null ? outcome : first.transaction.state(outcome));
        }
    }

    final void doom(LinkError error, Arrival cause) {
        if (doom == null) {
            doom = error;
            doomInfo = info(cause);
            change();
        }
    }

    private static @Nullable Map<Symbol, Object> info(Arrival cause) {
        return cause.tag == null ? null : Map.of(DELIVERY_TAG, new Binary(cause.tag));
    }

    @Override
    final void report() {
        if (!ready) {
            return;
        }
        handOver();
        if (doom != null) {
            if (!awaitsOutcomes()) {
                close(doom, doomInfo);
            } else if (doomDeadline == null) {
                LinkError error = doom;
                doomDeadline = connection.wire.after(
                        connection.shared.limits().memoryWaitMillis(), () -> close(error, doomInfo));
            }
        } else if (echo || (unannouncedCredit > 0 && unannouncedCredit >= credit / 4)) {
            credit += unannouncedCredit;
            unannouncedCredit = 0;
            echo = false;
            session.writeFlow(
                    new Flow().setHandle(handle).setDeliveryCount(deliveryCount).setLinkCredit(credit));
        }
    }

    @Override
    final boolean leavesInDoubt() {
        return inDoubt || awaitsOutcomes();
    }

    @Override
    final void release(EndCause cause) {
        if (doomDeadline != null) {
            doomDeadline.cancel(false);
        }
        if (arriving != null) {
            arriving.drop(intake);
            if (arriving.transaction != null) {
                arriving.transaction.failForClosedLink();
            }
            arriving = null;
        }
        letGo(cause);
        session.change();
    }
}
