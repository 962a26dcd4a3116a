package io.trunkline.amqp.internal.outbound;

import io.trunkline.amqp.internal.DroppedMessages.Reason;
import io.trunkline.amqp.internal.Outcomes;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** Carries a publisher's messages to the broker, and the broker's credit and outcomes back. */
final class SendingLink extends RoutedLink implements Publisher.Inlet {
    /** The publisher's credit and its messages without an outcome, together. */
    private static final int MOST_OUTSTANDING = 4096;

    private static final int TURN_BYTES = 64 << 10;

    private final Publisher publisher;
    private final Deque<Message> waiting = new ArrayDeque<>();

    /** The publisher's number for each delivery id. Ids do not wrap here, as they do on the wire. */
    private final NavigableMap<Long, Long> unsettled = new TreeMap<>();

    private final Settlements settlements = new Settlements();
    private long nextNumber;
    private long brokerMessageBytes = Long.MAX_VALUE;
    private int deliveryCount;
    private long nextDeliveryId;
    private long credit;
    private int publisherCredit;
    private boolean drain;
    private boolean echo;
    private byte @Nullable [] current;
    private int position;
    private boolean publisherLeft;
    private long chargedBytes;

    SendingLink(BrokerConnection connection, Attach request, Publisher publisher) {
        super(connection, request, Role.SENDER);
        this.publisher = publisher;
    }

    @Override
    void attached(org.apache.qpid.protonj2.types.transport.Attach answer) {
        if (answer.getMaxMessageSize() != null && answer.getMaxMessageSize().longValue() > 0) {
            brokerMessageBytes = answer.getMaxMessageSize().longValue();
        }
        publisher.attached(this);
    }

    @Override
    void flow(Flow flow) {
        if (flow.hasHandle()) {
            int onTheirWay = deliveryCount - (flow.hasDeliveryCount() ? (int) flow.getDeliveryCount() : 0);
            credit = Math.max(0, flow.getLinkCredit() - Math.max(0, onTheirWay));
            drain = flow.getDrain();
            echo |= flow.getEcho();
        }
    }

    @Override
    public void send(List<Message> messages) {
        execute(() -> {
            publisherCredit -= messages.size();
            waiting.addAll(messages);
        });
    }

    @Override
    public void skip(int messages) {
        execute(() -> publisherCredit -= messages);
    }

    /** The link stays until the broker has dealt with what was sent, whose memory nobody else answers for now. */
    @Override
    public void detach(EndCause cause) {
        execute(() -> {
            if (!publisherLeft) {
                publisherLeft = true;
                connection.dialer.uncountLink();
                chargedBytes = waiting.stream().mapToLong(Message::size).sum() + (current == null ? 0 : current.length);
                connection.dialer.memory.charge(chargedBytes);
                expectAnswer();
            }
        });
    }

    @Override
    void disposition(Disposition disposition) {
        Outcome outcome = BrokerOutcomes.outcome(disposition);
        if (disposition.getRole() != Role.RECEIVER || outcome == null) {
            return;
        }
        long first = unwrap(disposition.getFirst());
        long last = disposition.hasLast() ? unwrap(disposition.getLast()) : first;
        String reason = BrokerOutcomes.reason(disposition);
        Map<Long, Long> range = unsettled.subMap(first, Math.max(first, last + 1));
        if (outcome == Outcome.INTERRUPTED && !range.isEmpty()) {
            close(LinkError.internal("the broker settled a message without an outcome"));
            return;
        }
        range.values().forEach(number -> settlements.add(number, 1, outcome, reason));
        range.clear();
        if (!disposition.getSettled()) {
            write(disposition.copy().setRole(Role.SENDER).setSettled(true).clearState());
        }
    }

    private long unwrap(long id) {
        return nextDeliveryId + (int) (id - nextDeliveryId);
    }

    @Override
    void report() {
        writeMessages();
        if (drain && credit > 0 && current == null && waiting.isEmpty()) {
            deliveryCount += (int) credit;
            credit = 0;
            echo = true;
        }
        if (echo && current == null) {
            echo = false;
            writeFlow(deliveryCount, (int) Math.min(credit, Integer.MAX_VALUE), drain);
        }
        List<Settlement> news = settlements.take();
        if (!publisherLeft) {
            long allowed = Math.min(credit, MOST_OUTSTANDING - unsettled.size());
            int more = (int) Math.max(0, allowed - waiting.size() - publisherCredit);
            publisherCredit += more;
            if (more > 0 || !news.isEmpty()) {
                publisher.settled(news, more);
            }
            return;
        }
        countRefused(news);
        if (waiting.isEmpty() && unsettled.isEmpty()) {
            writeDetach(true, null);
        }
    }

    /** After the publisher has left, nobody else sees these. */
    private void countRefused(List<Settlement> news) {
        for (Settlement run : news) {
            if (run.outcome() != Outcome.ACCEPTED) {
                countDropped(
                        Reason.REFUSED,
                        run.count(),
                        Objects.requireNonNullElse(run.reason(), "the broker gave them back"));
            }
        }
    }

    private void countDropped(Reason reason, int count, String detail) {
        connection.dialer.dropped.add(
                reason, count, "the " + connection.dialer.settings, connection.dialer.printable(detail));
    }

    private void writeMessages() {
        int bytes = 0;
        while (outgoingWindow > 0 && (current != null || (credit > 0 && !waiting.isEmpty()))) {
            if (bytes >= TURN_BYTES || !connection.writer.hasRoom()) {
                connection.whenThereIsRoom(this);
                return;
            }
            byte[] message = current == null ? begin(waiting.remove()) : current;
            bytes += message == null ? 0 : writeFrame(message);
        }
    }

    /** Null if the broker would not take it. */
    private byte @Nullable [] begin(Message message) {
        byte[] bytes = message.sealed().bytes();
        long number = nextNumber++;
        LinkError unfit = unfit(message, bytes.length);
        if (unfit != null) {
            settlements.add(number, 1, Outcome.REJECTED, unfit.asReason());
            return null;
        }
        unsettled.put(nextDeliveryId++, number);
        deliveryCount++;
        credit--;
        position = 0;
        return bytes;
    }

    private @Nullable LinkError unfit(Message message, int size) {
        if (Conventions.subjectsOf(message) != null) {
            return LinkError.notAllowed("another broker would give a message with trunkline_subjects to anyone");
        }
        return size > brokerMessageBytes
                ? new LinkError(
                        "amqp:link:message-size-exceeded",
                        "the message has " + size + " bytes, and the broker takes " + brokerMessageBytes)
                : null;
    }

    private int writeFrame(byte[] message) {
        int length = Math.min(message.length - position, connection.writer.payloadBytes());
        boolean more = position + length < message.length;
        int id = (int) nextDeliveryId - 1;
        Transfer transfer = new Transfer()
                .setHandle(0)
                .setDeliveryId(Integer.toUnsignedLong(id))
                .setDeliveryTag(ByteBuffer.allocate(Integer.BYTES).putInt(id).array())
                .setMessageFormat(0)
                .setSettled(false)
                .setMore(more);
        connection.writer.write(channel(), transfer, message, position, length);
        nextOutgoingFrame++;
        outgoingWindow--;
        position += length;
        current = more ? message : null;
        return length;
    }

    @Override
    void release(LinkError error) {
        if (publisherLeft) {
            countDropped(Reason.ABANDONED, waiting.size() + (current == null ? 0 : 1), error.description());
        } else {
            settlements.add(nextNumber, waiting.size(), Outcome.RELEASED, null);
            List<Settlement> known = settlements.take();
            if (!known.isEmpty()) {
                publisher.settled(known, 0);
            }
            // The broker may have what it has not answered, so that gets no outcome at all.
            connection.dialer.refuse(publisher, unsettled.isEmpty() ? error : Outcomes.inDoubt(error));
        }
        unsettled.clear();
        waiting.clear();
        current = null;
        connection.dialer.memory.charge(-chargedBytes);
    }
}
