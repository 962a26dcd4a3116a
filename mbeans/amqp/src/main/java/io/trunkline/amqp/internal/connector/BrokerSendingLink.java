package io.trunkline.amqp.internal.connector;

import io.trunkline.amqp.internal.limits.DroppedMessages.Reason;
import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.amqpengine.spi.session.SenderCredit;
import io.trunkline.amqpengine.spi.session.UnsettledDeliveries;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/** Carries a publisher's messages to the broker, and the broker's credit and outcomes back. */
final class BrokerSendingLink extends BrokerLink implements Publisher.Inlet {
    /** The publisher's credit and its messages without an outcome, together. */
    private static final int MOST_OUTSTANDING = 4096;

    private static final int TURN_BYTES = 64 << 10;

    private record BrokerOutcome(Outcome outcome, @Nullable String reason) {}

    private final Publisher publisher;
    private final Deque<Message> waiting = new ArrayDeque<>();

    private final Settlements settlements = new Settlements();
    private final UnsettledDeliveries<Settlements, BrokerOutcome> unsettled = new UnsettledDeliveries<>(
            (news, first, count, said, mark) -> news.add(first, count, said.outcome(), said.reason()));
    private final SenderCredit credit = new SenderCredit();
    private long nextNumber;
    private long brokerMessageBytes = Long.MAX_VALUE;
    private long currentId;
    private int publisherCredit;
    private boolean drain;
    private boolean echo;
    private byte @Nullable [] current;
    private int position;
    private boolean publisherLeft;
    private long chargedBytes;

    BrokerSendingLink(BrokerConnection connection, Attach request, Publisher publisher) {
        super(connection, request, Role.SENDER);
        this.publisher = publisher;
    }

    @Override
    void attached(org.apache.qpid.protonj2.types.transport.Attach answer) {
        brokerMessageBytes = Termini.mostMessageBytes(answer.getMaxMessageSize());
        publisher.attached(this);
    }

    @Override
    void flow(Flow flow) {
        if (flow.hasHandle()) {
            credit.update(flow);
            // A delivery count that is ahead of ours gives no extra credit.
            credit.limitTo(flow.getLinkCredit());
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
                connector.links.decrementAndGet();
                chargedBytes = waiting.stream().mapToLong(Message::size).sum() + (current == null ? 0 : current.length);
                connector.memory.charge(chargedBytes);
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
        long first = session.unwrap(disposition.getFirst());
        long end = (disposition.hasLast() ? session.unwrap(disposition.getLast()) : first) + 1;
        if (outcome == Outcome.INTERRUPTED
                && first < end
                && !unsettled.overlapping(first, end).isEmpty()) {
            close(LinkError.internal("the broker settled a message without an outcome"));
            return;
        }
        unsettled.settle(first, end, new BrokerOutcome(outcome, BrokerOutcomes.reason(disposition)));
        if (!disposition.getSettled()) {
            session.write(
                    disposition.copy().setRole(Role.SENDER).setSettled(true).clearState());
        }
    }

    @Override
    void report() {
        writeMessages();
        if (drain && credit.remaining() > 0 && current == null && waiting.isEmpty()) {
            credit.drain();
            echo = true;
        }
        if (echo && current == null) {
            echo = false;
            session.writeFlow(credit.toFlow(0, drain));
        }
        List<Settlement> news = settlements.take();
        if (!publisherLeft) {
            long allowed = Math.min(credit.remaining(), MOST_OUTSTANDING - unsettled.count());
            int more = (int) Math.max(0, allowed - waiting.size() - publisherCredit);
            publisherCredit += more;
            if (more > 0 || !news.isEmpty()) {
                publisher.settled(news, more);
            }
            return;
        }
        // After the publisher has left, nobody else sees these.
        for (Settlement run : news) {
            if (run.outcome() != Outcome.ACCEPTED) {
                String reason = Objects.requireNonNullElse(run.reason(), "the broker gave them back");
                countDropped(Reason.REFUSED, run.count(), reason);
            }
        }
        if (waiting.isEmpty() && unsettled.count() == 0) {
            writeDetach(true, null);
        }
    }

    private void countDropped(Reason reason, int count, String detail) {
        connector.dropped.add(reason, count, "the " + connector.settings, connector.printable(detail));
    }

    private void writeMessages() {
        int bytes = 0;
        while (session.mayTransfer() && (current != null || (credit.remaining() > 0 && !waiting.isEmpty()))) {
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
        currentId = session.takeDeliveryId();
        unsettled.add(currentId, settlements, number);
        credit.use();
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
        int length = Math.min(message.length - position, connection.writer.transferPayloadBytes());
        boolean more = position + length < message.length;
        session.writeTransfer(0, currentId, false, more, length).writeBytes(message, position, length);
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
            connector.refuse(publisher, unsettled.count() == 0 ? error : AmqpOutcomes.inDoubt(error));
        }
        unsettled.removeIf(run -> true, run -> {});
        waiting.clear();
        current = null;
        connector.memory.charge(-chargedBytes);
    }
}
