package io.trunkline.amqp.internal.outgoing;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.trunkline.amqp.internal.link.AmqpLink;
import io.trunkline.amqp.internal.link.AmqpLinkContext;
import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.amqpengine.spi.frame.AmqpFrameWriter;
import io.trunkline.amqpengine.spi.session.SenderCredit;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.Terminus;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/**
 * A link on which the client receives. Deliveries are copied a frame at a time, as the socket takes them.
 *
 * <p>On a link that is sent settled, a delivery counts as accepted once it is written. A default outcome of accepted or
 * rejected also applies when the client ends the link. After a detach without closing, the client may still settle what
 * it has. The rest goes back at DetachedLinkTimeoutMillis, when the session ends, or when the name is attached again.
 */
public final class SubscriberLink extends AmqpLink implements Subscriber {
    private static final int TURN_BYTES = 64 << 10;
    private static final byte[] NO_HEAD = {};

    private static final Symbol TRANSACTION_ID = Symbol.valueOf("txn-id");

    /**
     * The same for all of a connection.
     *
     * @param writers the links that wait for a turn at writing
     */
    public record Context(
            AmqpLinkContext link,
            SourceResolver.Context sources,
            Queue<SubscriberLink> writers,
            LongAdder sent,
            int detachedTimeoutMillis) {}

    private final Context context;
    private final OutgoingSession outgoing;
    private final AmqpFrameWriter output;
    private final SourceResolver resolver;
    private final SenderCredit credit = new SenderCredit();
    private final boolean presettled;
    private final long clientMessageBytes;

    /** Nothing of these has been written. They wait here too if the client has taken their credit back. */
    private final ArrayDeque<Delivery> waiting = new ArrayDeque<>(0);

    /** The attach is granted, and its answer waits for the broker. */
    private boolean recordingName;

    private @Nullable Outlet outlet;
    private Outcome defaultOutcome = Outcome.FAILED;
    private @Nullable ConsumerOutcomes outcomes;

    /** Deliveries that have begun, and that the client has yet to settle. */
    private long unsettled;

    /** Gives those back, if the client has detached and settles no more. */
    private Future<?> expiry = ConnectionExecutor.NO_TIMER;

    /** Closes the link at the end of the batch. */
    private @Nullable LinkError closingError;

    /** The number of the first delivery that waits. */
    private long nextNumber;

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

    public SubscriberLink(Context context, OutgoingSession outgoing, int handle, Attach request) {
        super(context.link(), outgoing.endpoint, handle, request);
        this.context = context;
        this.outgoing = outgoing;
        output = session.writer();
        resolver = new SourceResolver(context.sources(), this, this);
        presettled = request.getSenderSettleMode() == SenderSettleMode.SETTLED;
        clientMessageBytes = Termini.mostMessageBytes(request.getMaxMessageSize());
    }

    @Override
    protected Runnable prepare(Attach request, Attach answer) throws RefusalException {
        Terminus theirs = request.getTarget();
        if (theirs instanceof Target target) {
            answer.setTarget(new Target().setAddress(Termini.repeat(target.getAddress())));
        }
        Source source = request.getSource();
        Outcome stated = source == null ? null : AmqpOutcomes.outcome(source.getDefaultOutcome());
        defaultOutcome = stated == null ? Outcome.FAILED : stated;
        answer.setSource(resolver.answer
                .setOutcomes(AmqpOutcomes.all())
                .setDefaultOutcome(
                        (org.apache.qpid.protonj2.types.messaging.Outcome) AmqpOutcomes.state(defaultOutcome)));
        return resolver.prepare(request);
    }

    @Override
    protected boolean sharesSubscription(Attach request) {
        return SourceReader.isShared(request.getSource());
    }

    @Override
    public void attached(Outlet given) {
        executor.execute(() -> {
            CompletableFuture<Void> recorded = resolver.recordName(given);
            recordingName = !recorded.isDone();
            if (recordingName) {
                executor.when(recorded, (unused, failure) -> answerAttach(given));
            } else {
                answerAttach(given);
            }
        });
    }

    private void answerAttach(Outlet given) {
        recordingName = false;
        boolean wanted = resolved();
        resolver.granted(given);
        if (wanted) {
            outlet = given;
            outcomes = new ConsumerOutcomes(session, executor, given, this::close);
            writeAttach();
            change();
        }
    }

    @Override
    public void closed(LinkError error) {
        executor.execute(() -> {
            resolved();
            if (recordingName) {
                closingError = error;
            } else if (outlet == null) {
                resolver.refused(error);
            } else {
                close(error);
            }
        });
    }

    @Override
    protected @Nullable CompletableFuture<Optional<LinkError>> destroy() {
        return resolver.unsubscribe(outlet);
    }

    boolean consumesFrom(SubscriptionName name) {
        return name.equals(resolver.subscription());
    }

    @Override
    public void flow(Flow flow) {
        if (flow.hasProperties() && flow.getProperties().get(TRANSACTION_ID) != null) {
            close(RefusalException.notImplemented(
                    "transactional acquisition is not supported; name the transaction in each disposition instead"));
            return;
        }
        credit.update(flow);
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
        executor.execute(() -> {
            if (!isEnded()) {
                waiting.addAll(deliveries);
                queue();
            }
        });
    }

    @Override
    public void drained(long limit) {
        executor.execute(() -> {
            storeDrained |= draining && limit == nextNumber + credit.remaining();
            change();
        });
    }

    /** Asks for a turn at writing, if there is anything to write. */
    void queue() {
        if (!queued && hasWork()) {
            queued = true;
            context.writers().add(this);
        }
    }

    private boolean hasWork() {
        return !isEnded() && (current != null || (credit.remaining() > 0 && !waiting.isEmpty()));
    }

    public void takeTurn() {
        queued = false;
        change();
        int bytes = 0;
        while (hasWork() && bytes < TURN_BYTES && output.hasRoom()) {
            if (!session.mayTransfer() || (current == null && !presettled && outgoing.isFull())) {
                outgoing.block(this);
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
        currentId = outgoing.beginDelivery(this, nextNumber, presettled);
        unsettled++;
        nextNumber++;
        credit.use();
        return true;
    }

    private int size(Message message) {
        return headBytes + message.size() - message.bareOffset();
    }

    private int writeFrame(Message message, byte[] head) {
        int left = size(message) - position;
        int length = Math.min(left, output.transferPayloadBytes());
        ByteBuf frame = session.writeTransfer(handle, currentId, presettled, length < left, length);
        int ofHead = Math.max(0, Math.min(length, headBytes - position));
        if (ofHead > 0) {
            frame.writeBytes(head, position, ofHead);
        }
        if (length > ofHead) {
            frame.writeBytes(message.bytes(), message.bareOffset() + position + ofHead - headBytes, length - ofHead);
        }
        position += length;
        if (length == left) {
            current = null;
            writtenBytes += message.size();
            sent++;
            if (presettled) {
                settled(nextNumber - 1, 1, ConsumerDisposition.ACCEPTED);
            }
        }
        return length;
    }

    void settled(long first, int count, ConsumerDisposition stated) {
        change();
        unsettled -= count;
        Outcome outcome = Objects.requireNonNullElse(stated.outcome(), defaultOutcome);
        LinkError problem = requireNonNull(outcomes).add(first, count, outcome, stated);
        if (problem != null) {
            closingError = problem;
        }
    }

    void settleAfterSync(long firstId, long endId, Outcome outcome) {
        requireNonNull(outcomes).settleAfterSync(firstId, endId, outcome);
    }

    @Override
    protected void report() {
        if (outlet == null) {
            return;
        }
        if (closingError != null) {
            close(closingError);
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
            outlet.flow(nextNumber + credit.remaining(), draining);
        }
        // What waits for the client to settle cannot be sent now, and the client may be waiting for this answer.
        boolean allSent = waiting.isEmpty() || (!presettled && outgoing.isFull());
        if (draining && current == null && (credit.remaining() == 0 || (storeDrained && allSent))) {
            credit.drain();
            draining = false;
            echo = true;
        }
        // The count takes in a delivery from its first frame on, and some clients expect it only after the last.
        if (echo && (current == null || !session.mayTransfer())) {
            echo = false;
            session.writeFlow(credit.toFlow(handle, drain));
        }
    }

    private void countSent() {
        if (sent > 0) {
            context.sent().add(sent);
            sent = 0;
        }
    }

    /** Qpid JMS stops a consumer by draining its link. */
    boolean isRunningQpidJmsConsumer() {
        return client.isQpidJms() && !drain;
    }

    /** Qpid JMS detaches only once it has no outcome left to give, and other consumers should not wait for its prefetch. */
    @Override
    protected boolean outliveDetach() {
        if (outlet == null || presettled || unsettled == 0 || client.isQpidJms()) {
            return false;
        }
        outgoing.detachedConsumers.add(this);
        stopWriting();
        outlet.flow(nextNumber, false);
        change();
        return true;
    }

    /** After a detach without closing, and after each batch of outcomes from then on. */
    private void awaitOutcomes() {
        expiry.cancel(false);
        if (unsettled == 0) {
            finish(EndCause.CLIENT_REQUEST);
        } else {
            expiry = executor.after(context.detachedTimeoutMillis(), () -> finish(EndCause.CLIENT_REQUEST));
        }
    }

    private void stopWriting() {
        waiting.clear();
        if (queued) {
            queued = false;
            context.writers().remove(this);
        }
        outgoing.forget(this);
    }

    @Override
    protected void release(EndCause cause) {
        long firstUnsent = current == null ? nextNumber : nextNumber - 1;
        // What the node cuts off may never have reached the application, so it is neither consumed nor rejected.
        boolean consumes =
                cause != EndCause.NODE && (defaultOutcome == Outcome.ACCEPTED || defaultOutcome == Outcome.REJECTED);
        // Qpid JMS has given an outcome for all that its application has seen, so the rest was only prefetched.
        Outcome ofPrefetch = cause == EndCause.CLIENT_REQUEST && client.isQpidJms() ? Outcome.RELEASED : null;
        outgoing.giveBack(this, consumes ? defaultOutcome : ofPrefetch, firstUnsent);
        expiry.cancel(false);
        stopWriting();
        outgoing.change();
        countSent();
        if (outlet != null) {
            requireNonNull(outcomes).finish();
            outlet.detach(cause, firstUnsent);
        }
        current = null;
        outgoing.detachedConsumers.remove(this);
    }
}
