package io.trunkline.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.Terminus;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/** A link on which the client receives. Deliveries are copied a frame at a time, as the socket takes them. */
final class SubscriberLink extends Link implements Subscriber {
    private static final int TURN_BYTES = 64 << 10;
    private static final byte[] NO_HEAD = {};

    private static final Symbol TRANSACTION_ID = Symbol.valueOf("txn-id");

    private final Supply supply = new Supply(this);
    private final boolean presettled;
    private final long clientMessageBytes;

    /** Nothing of these has been written. They wait here too if the client has taken their credit back. */
    private final ArrayDeque<Delivery> waiting = new ArrayDeque<>(0);

    private @Nullable Outlet outlet;
    private Outcome defaultOutcome = Outcome.FAILED;
    private @Nullable ConsumerOutcomes outcomes;

    /** Deliveries that have begun, and that the client has yet to settle. */
    private long unsettled;

    /** Gives those back, if the client has detached and settles no more. */
    private @Nullable Future<?> expiry;

    /** Closes the link at the end of the batch. */
    private @Nullable LinkError doom;

    /** The number of the first delivery that waits. */
    private long nextNumber;

    private int deliveryCount;
    private long credit;
    private boolean drain;
    private boolean draining;
    private boolean storeDrained;
    private boolean flowChanged;
    private boolean echo;
    private boolean queued;
    private long writtenBytes;
    private int sent;

    private @Nullable Delivery current;
    private int headBytes;
    private long currentId;
    private int position;

    SubscriberLink(Session session, int handle, Attach request) {
        super(session, handle, request);
        presettled = request.getSenderSettleMode() == SenderSettleMode.SETTLED;
        long most = request.getMaxMessageSize() == null
                ? 0
                : request.getMaxMessageSize().longValue();
        clientMessageBytes = most <= 0 ? Long.MAX_VALUE : most;
    }

    @Override
    Runnable prepare(Attach request, Attach answer) throws Refusal {
        Terminus theirs = request.getTarget();
        if (theirs instanceof Target target) {
            answer.setTarget(new Target().setAddress(Termini.repeat(target.getAddress())));
        }
        Outcome stated = request.getSource() == null
                ? null
                : Outcomes.outcome(request.getSource().getDefaultOutcome());
        defaultOutcome = stated == null ? Outcome.FAILED : stated;
        answer.setSource(supply.answer()
                .setOutcomes(Outcomes.all())
                .setDefaultOutcome((org.apache.qpid.protonj2.types.messaging.Outcome) Outcomes.state(defaultOutcome)));
        return supply.prepare(request);
    }

    @Override
    public void attached(Outlet given) {
        connection.wire.execute(() -> {
            boolean wanted = resolved();
            supply.granted(given);
            if (wanted) {
                outlet = given;
                outcomes = new ConsumerOutcomes(session, given, this::close);
                writeAttach();
                change();
            }
        });
    }

    @Override
    public void closed(LinkError error) {
        connection.wire.execute(() -> {
            resolved();
            if (outlet == null) {
                supply.refused(error);
            } else {
                close(error);
            }
        });
    }

    @Override
    @Nullable
    CompletableFuture<Optional<LinkError>> destroy() {
        return supply.unsubscribe(outlet);
    }

    boolean consumesFrom(SubscriptionName name) {
        return name.equals(supply.subscription());
    }

    @Override
    void flow(Flow flow) {
        if (flow.hasProperties() && flow.getProperties().get(TRANSACTION_ID) != null) {
            close(Refusal.notImplemented(
                    "transactional acquisition is not supported; name the transaction in each disposition instead"));
            return;
        }
        if (flow.hasLinkCredit()) {
            int inFlight = deliveryCount - (flow.hasDeliveryCount() ? (int) flow.getDeliveryCount() : 0);
            credit = Math.max(0, flow.getLinkCredit() - inFlight);
        }
        drain = flow.getDrain();
        draining = drain;
        storeDrained = false;
        flowChanged = true;
        echo |= flow.getEcho();
        change();
        queue();
    }

    @Override
    public void deliver(List<Delivery> deliveries) {
        connection.wire.execute(() -> {
            if (!isEnded()) {
                waiting.addAll(deliveries);
                queue();
            }
        });
    }

    @Override
    public void drained(long limit) {
        connection.wire.execute(() -> {
            storeDrained |= draining && limit == nextNumber + credit;
            change();
        });
    }

    /** Asks for a turn at writing, if there is anything to write. */
    void queue() {
        if (!queued && hasWork()) {
            queued = true;
            connection.queueWriter(this);
        }
    }

    private boolean hasWork() {
        return !isEnded() && (current != null || (credit > 0 && !waiting.isEmpty()));
    }

    void takeTurn() {
        queued = false;
        change();
        int bytes = 0;
        while (hasWork() && bytes < TURN_BYTES && connection.output.hasRoom()) {
            if (!session.mayTransfer() || (current == null && !presettled && session.unsettled.isFull())) {
                session.block(this);
                return;
            }
            Delivery delivery = current == null ? waiting.element() : current;
            // Made again for each frame that has some of it, so that a link which has to wait holds no copy.
            byte[] head = current == null || position < headBytes
                    ? delivery.message().head(delivery.eventId(), delivery.ttlMillis(), delivery.deliveryCount())
                    : NO_HEAD;
            if (current == null && !begin(delivery, head)) {
                return;
            }
            bytes += writeFrame(delivery.message(), head);
        }
        queue();
    }

    private boolean begin(Delivery delivery, byte[] head) {
        Message message = delivery.message();
        headBytes = head.length;
        if (size(message) > clientMessageBytes) {
            close(new LinkError(
                    "amqp:link:message-size-exceeded",
                    "event " + delivery.eventId() + " has " + size(message)
                            + " bytes, and the link's max-message-size is " + clientMessageBytes));
            return false;
        }
        waiting.remove();
        current = delivery;
        position = 0;
        currentId = session.takeDeliveryId();
        if (!presettled) {
            session.unsettled.add(currentId, this, nextNumber);
        }
        unsettled++;
        nextNumber++;
        deliveryCount++;
        credit--;
        return true;
    }

    private int size(Message message) {
        return headBytes + message.size() - message.bareOffset();
    }

    private int writeFrame(Message message, byte[] head) {
        int left = size(message) - position;
        int length = Math.min(left, connection.output.transferPayloadBytes());
        ByteBuf frame =
                connection.output.transfer(session.channel, handle, (int) currentId, presettled, length < left, length);
        int ofHead = Math.max(0, Math.min(length, headBytes - position));
        if (ofHead > 0) {
            frame.writeBytes(head, position, ofHead);
        }
        if (length > ofHead) {
            frame.writeBytes(message.bytes(), message.bareOffset() + position + ofHead - headBytes, length - ofHead);
        }
        position += length;
        session.transferred();
        if (length == left) {
            current = null;
            writtenBytes += message.size();
            sent++;
            if (presettled) {
                settled(nextNumber - 1, 1, Verdict.ACCEPTED);
            }
        }
        return length;
    }

    void settled(long first, int count, Verdict verdict) {
        change();
        unsettled -= count;
        Outcome outcome = Objects.requireNonNullElse(verdict.outcome(), defaultOutcome);
        LinkError problem = requireNonNull(outcomes).add(first, count, outcome, verdict);
        if (problem != null) {
            doom = problem;
        }
    }

    void settleAfterSync(Unsettled.Retired run) {
        requireNonNull(outcomes).settleAfterSync(run);
    }

    @Override
    void report() {
        if (outlet == null) {
            return;
        }
        if (doom != null) {
            close(doom);
            return;
        }
        requireNonNull(outcomes).endBatch();
        countSent();
        if (isEnded()) {
            awaitOutcomes();
            return;
        }
        if (writtenBytes >= WINDOW_BYTES / 8) {
            outlet.written(writtenBytes);
            writtenBytes = 0;
        }
        if (flowChanged) {
            flowChanged = false;
            outlet.flow(nextNumber + credit, draining);
        }
        // What waits for the client to settle cannot be sent now, and the client may be waiting for this answer.
        boolean allSent = waiting.isEmpty() || (!presettled && session.unsettled.isFull());
        if (draining && current == null && (credit == 0 || (storeDrained && allSent))) {
            deliveryCount += (int) credit;
            credit = 0;
            draining = false;
            echo = true;
        }
        // The count takes in a delivery from its first frame on, and some clients expect it only after the last.
        if (echo && (current == null || !session.mayTransfer())) {
            echo = false;
            session.writeFlow(new Flow()
                    .setHandle(handle)
                    .setDeliveryCount(deliveryCount)
                    .setLinkCredit(Math.min(credit, 0xFFFF_FFFFL))
                    .setDrain(drain));
        }
    }

    private void countSent() {
        if (sent > 0) {
            connection.shared.figures().sent.add(sent);
            sent = 0;
        }
    }

    /** Qpid JMS detaches only once it has no outcome left to give, and other consumers should not wait for its prefetch. */
    @Override
    boolean outliveDetach() {
        if (outlet == null || presettled || unsettled == 0 || connection.isQpidJms()) {
            return false;
        }
        session.detachedConsumers.add(this);
        stopWriting();
        outlet.flow(nextNumber, false);
        change();
        return true;
    }

    /** After a detach without closing, and after each batch of outcomes from then on. */
    private void awaitOutcomes() {
        cancelExpiry();
        if (unsettled == 0) {
            finish(EndCause.CLIENT_REQUEST);
        } else {
            expiry = connection.wire.after(
                    connection.shared.limits().detachedLinkTimeoutMillis(), () -> finish(EndCause.CLIENT_REQUEST));
        }
    }

    private void cancelExpiry() {
        if (expiry != null) {
            expiry.cancel(false);
        }
    }

    private void stopWriting() {
        waiting.clear();
        if (queued) {
            queued = false;
            connection.dropWriter(this);
        }
        session.forget(this);
    }

    @Override
    void release(EndCause cause) {
        long firstUnsent = current == null ? nextNumber : nextNumber - 1;
        // What the node cuts off may never have reached the application, so it is neither consumed nor rejected.
        boolean consumes =
                cause != EndCause.NODE && (defaultOutcome == Outcome.ACCEPTED || defaultOutcome == Outcome.REJECTED);
        // Qpid JMS has given an outcome for all that its application has seen, so the rest was only prefetched.
        Outcome ofPrefetch = cause == EndCause.CLIENT_REQUEST && connection.isQpidJms() ? Outcome.RELEASED : null;
        session.unsettled.remove(this, consumes ? defaultOutcome : ofPrefetch, firstUnsent);
        cancelExpiry();
        stopWriting();
        session.change();
        countSent();
        if (outlet != null) {
            requireNonNull(outcomes).finish();
            outlet.detach(cause, firstUnsent);
        }
        current = null;
        session.detachedConsumers.remove(this);
    }
}
