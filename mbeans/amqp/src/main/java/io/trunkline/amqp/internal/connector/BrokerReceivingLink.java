package io.trunkline.amqp.internal.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.trunkline.amqpengine.spi.session.ReceivedDeliveryIds;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.MalformedMessageException;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;

/**
 * Carries the broker's messages to a subscriber, and its credit and outcomes back. Credit counts messages, so bytes are
 * held back by the session's window, which stays shut while the subscriber is behind.
 */
final class BrokerReceivingLink extends BrokerLink implements Subscriber.Outlet {
    private static final int WINDOW_FRAMES = 256;
    private static final int TIGHT_WINDOW_FRAMES = 8;
    private static final int MOST_CREDIT = 1 << 20;
    private static final byte[] EVENT_ID = Message.EVENT_ID.getBytes(UTF_8);

    private final Subscriber subscriber;
    private final Supplier<CompletableFuture<Optional<LinkError>>> unsubscriber;
    private final MemoryBudget memory;
    private final ReceivedDeliveryIds ids = new ReceivedDeliveryIds();
    private final Deque<Message> waiting = new ArrayDeque<>();
    private final List<byte[]> parts = new ArrayList<>();
    private int partBytes;
    private int arrivingId;
    private boolean arriving;

    private int deliveryCount;

    /** The delivery count at which the broker's credit is used up. */
    private int creditEnd;

    private long limit;
    private long delivered;
    private boolean draining;
    private boolean flowChanged;
    private long unwrittenBytes;
    private long chargedBytes;
    private boolean subscriberLeft;

    BrokerReceivingLink(
            BrokerConnection connection,
            Attach request,
            Subscriber subscriber,
            Supplier<CompletableFuture<Optional<LinkError>>> unsubscriber) {
        super(connection, request, Role.RECEIVER);
        this.subscriber = subscriber;
        memory = connector.memory;
        this.unsubscriber = unsubscriber;
    }

    @Override
    int room() {
        int window = memory.isTight() ? TIGHT_WINDOW_FRAMES : WINDOW_FRAMES;
        boolean keepsUp = waiting.isEmpty() && unwrittenBytes < Subscriber.WINDOW_BYTES;
        return keepsUp && session.incomingWindow() <= window / 2 ? window : 0;
    }

    @Override
    void attached(org.apache.qpid.protonj2.types.transport.Attach answer) {
        LinkError ignored = BrokerRequests.ignored(attach.getSource(), answer.getSource());
        if (ignored != null) {
            close(ignored);
            return;
        }
        deliveryCount = (int) answer.getInitialDeliveryCount();
        creditEnd = deliveryCount;
        subscriber.attached(this);
    }

    @Override
    public void flow(long newLimit, boolean drain) {
        execute(() -> {
            limit = newLimit;
            draining = drain;
            flowChanged = true;
        });
    }

    @Override
    void flow(Flow flow) {
        if (flow.hasHandle() && flow.hasDeliveryCount() && (int) flow.getDeliveryCount() - deliveryCount > 0) {
            deliveryCount = (int) flow.getDeliveryCount();
        }
        flowChanged |= flow.getEcho() && !draining;
    }

    @Override
    void transfer(Transfer transfer, ByteBuf payload) {
        if (!arriving) {
            arrivingId = (int) transfer.getDeliveryId();
            deliveryCount++;
        }
        arriving = transfer.getMore() && !transfer.getAborted();
        if (transfer.getAborted()) {
            free(partBytes);
            parts.clear();
            partBytes = 0;
            return;
        }
        byte[] part = new byte[payload.readableBytes()];
        payload.readBytes(part);
        if (partBytes + part.length > Message.MOST_BYTES) {
            close(new LinkError(
                    "amqp:link:message-size-exceeded",
                    "the broker sent a message of more than " + Message.MOST_BYTES + " bytes"));
        } else if (!memory.tryCharge(part.length)) {
            leave(
                    EndCause.NODE,
                    delivered,
                    LinkError.overLimit("the node has no memory for the broker's next message; attach again later"));
        } else {
            chargedBytes += part.length;
            partBytes += part.length;
            if (part.length > 0) {
                parts.add(part);
            }
            if (!arriving) {
                complete(joinParts());
            }
        }
    }

    private byte[] joinParts() {
        byte[] whole = parts.size() == 1 ? parts.get(0) : new byte[partBytes];
        if (parts.size() > 1) {
            parts.forEach(ByteBuffer.wrap(whole)::put);
        }
        parts.clear();
        partBytes = 0;
        return whole;
    }

    private void complete(byte[] bytes) {
        try {
            // Another broker lets its clients write any annotation, so what it says of the publisher proves nothing.
            waiting.add(Message.parse(bytes, PublisherStamp.ANONYMOUS));
        } catch (MalformedMessageException e) {
            free(bytes.length);
            var rejected = new Rejected(
                    BrokerOutcomes.error(new LinkError("amqp:decode-error", String.valueOf(e.getMessage()))));
            session.writeDisposition(Role.RECEIVER, arrivingId, arrivingId, true, rejected);
            return;
        }
        if (!ids.add(arrivingId)) {
            close(LinkError.overLimit("too many of the broker's messages were aborted or malformed"));
        }
    }

    private void free(long bytes) {
        chargedBytes -= bytes;
        memory.charge(-bytes);
    }

    @Override
    public void written(long bytes) {
        execute(() -> {
            long known = Math.min(bytes, unwrittenBytes);
            unwrittenBytes -= known;
            free(known);
        });
    }

    @Override
    public void settle(List<Settlement> settlements) {
        execute(() -> settlements.forEach(
                each -> settle(each.first(), each.first() + each.count(), BrokerOutcomes.state(each))));
    }

    /** A crash of this node cannot undo what is on the socket. When the broker stores it is up to the broker. */
    @Override
    public CompletableFuture<WriteOutcome> syncSettlements() {
        var outcome = new CompletableFuture<WriteOutcome>();
        WriteOutcome lost = WriteOutcome.unknown("the link to the broker has ended");
        boolean taken = connector.execute(() -> {
            if (isEnded()) {
                outcome.complete(lost);
            } else {
                connection.socket.whenWritten(written -> outcome.complete(written ? WriteOutcome.ACCEPTED : lost));
            }
        });
        return taken ? outcome : CompletableFuture.completedFuture(lost);
    }

    private void settle(long first, long end, DeliveryState state) {
        long known = Math.min(end, ids.count());
        ids.settle(first, known, (from, to) -> session.writeDisposition(Role.RECEIVER, from, to, true, state));
    }

    @Override
    void report() {
        deliver();
        int wanted = (int) Math.max(0, Math.min(MOST_CREDIT, limit - ids.count() - (arriving ? 1 : 0)));
        // A dropped delivery, or a drain that crossed a later flow, uses credit that the subscriber still has.
        boolean renew = flowChanged || (!draining && wanted > 0 && creditEnd - deliveryCount <= wanted / 2);
        if (renew) {
            creditEnd = deliveryCount + wanted;
        }
        int credit = Math.max(0, creditEnd - deliveryCount);
        if (renew || room() > 0) {
            session.writeFlow(new Flow()
                    .setHandle(0)
                    .setDeliveryCount(Integer.toUnsignedLong(deliveryCount))
                    .setLinkCredit(credit)
                    .setDrain(draining && credit > 0));
        }
        flowChanged = false;
        if (draining && (delivered >= limit || (credit == 0 && !arriving && waiting.isEmpty()))) {
            draining = false;
            subscriber.drained(limit);
            limit = delivered;
        }
    }

    private void deliver() {
        List<Delivery> batch = new ArrayList<>();
        long nowMillis = System.currentTimeMillis();
        while (!waiting.isEmpty() && delivered < limit && unwrittenBytes < Subscriber.WINDOW_BYTES) {
            Message message = waiting.remove();
            long eventId = message.annotation(EVENT_ID) instanceof Number id ? id.longValue() : Message.NO_EVENT_ID;
            // The broker has taken its time off the time to live already, so none is cut here.
            batch.add(new Delivery(eventId, nowMillis, Long.MAX_VALUE, 0, message));
            unwrittenBytes += message.size();
            delivered++;
        }
        if (!batch.isEmpty()) {
            subscriber.deliver(batch);
        }
    }

    @Override
    public void detach(EndCause cause, long firstUnsent) {
        execute(() -> {
            subscriberLeft = true;
            leave(cause, Math.min(firstUnsent, delivered), LinkError.stopped("the consumer is gone"));
        });
    }

    /** A broker blames a detach with an error on the messages that are out, so only a lost consumer's has one. */
    private void leave(EndCause cause, long firstUnsent, LinkError reason) {
        settle(firstUnsent, ids.count(), Released.getInstance());
        writeDetach(
                !BrokerRequests.isDurable(request),
                cause == EndCause.CLIENT_LOST ? BrokerOutcomes.error(reason) : null);
        end(reason);
    }

    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe() {
        return BrokerRequests.isDurable(request)
                ? unsubscriber.get()
                : CompletableFuture.completedFuture(Optional.empty());
    }

    @Override
    void release(LinkError error) {
        waiting.clear();
        parts.clear();
        free(chargedBytes);
        if (subscriberLeft) {
            connector.links.decrementAndGet();
        } else {
            connector.refuse(subscriber, error);
        }
    }
}
