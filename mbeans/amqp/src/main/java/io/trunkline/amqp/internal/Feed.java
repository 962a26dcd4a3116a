package io.trunkline.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.DroppedMessages.Reason;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a link's messages to one destination as its credit allows, and turns the receipts into outcomes. */
final class Feed implements Publisher {
    /** Called on the connection's lane. */
    interface Owner {
        void attached();

        /** Messages have had their outcomes, or the destination has given more credit. */
        void progressed(int answered, int moreCredit);

        /** The destination has refused or ended the link. What was on its way has had its answer. */
        void closed(LinkError error);
    }

    /** Not all that a feed has unsent goes in one list if another feed's messages lie between. */
    private static final int LIST_SIZE = 64;

    private static final LinkError ABANDONED =
            LinkError.overLimit("a message's link ended before its destination had taken it");

    final Connection connection;

    private final InboundLink link;
    private final Owner owner;

    private final ArrayDeque<Arrival> awaitingReceipt = new ArrayDeque<>(0);

    /** By number: those that wait where consumers decide the outcomes, which then come in any order. */
    private final Map<Long, Arrival> awaitingSettlement = new LinkedHashMap<>();

    private @Nullable Outbox outbox;
    private String address = "";
    private int unsent;
    private long nextNumber;
    private @Nullable Inlet inlet;
    private int credit;
    private int skipped;

    private @Nullable Future<?> deadline;

    /** Set once no more messages will come. */
    private @Nullable EndCause cause;

    private boolean ended;

    Feed(InboundLink link, Owner owner) {
        this.link = link;
        this.owner = owner;
        connection = link.connection;
    }

    /** Before its first message. */
    void aimAt(String target) {
        address = target;
        outbox = Outbox.join(link.session.outboxes, address);
    }

    /** Returns false if it has rejected the message instead. */
    boolean add(Arrival arrival, Message message) {
        LinkError refusal = arrival.transaction == null ? null : arrival.transaction.post(arrival.chargedBytes);
        if (refusal != null) {
            link.reject(arrival, refusal);
            return false;
        }
        arrival.message = message;
        arrival.feed = this;
        requireNonNull(outbox).add(arrival);
        unsent++;
        link.session.incoming.hold(arrival.chargedBytes);
        return true;
    }

    void skip(int count) {
        skipped += count;
    }

    boolean isIdle() {
        return unsent == 0 && awaitingReceipt.isEmpty() && awaitingSettlement.isEmpty();
    }

    /** One address of a relay must not hold up the others. */
    @Override
    public boolean waitsForConsumers() {
        return !(link instanceof RelayLink);
    }

    void handOver() {
        if (outbox != null) {
            outbox.handOver();
        }
        if (skipped > 0 && inlet != null && !ended) {
            inlet.skip(skipped);
            credit -= skipped;
            skipped = 0;
        }
    }

    /** The first of these is this feed's. Returns whether it could take any. */
    boolean takeFrom(ArrayDeque<Arrival> waiting) {
        Inlet to = inlet;
        if (to == null || ended) {
            return false;
        }
        OpenTransaction transaction = waiting.element().transaction;
        if (transaction != null && (!transaction.takesMessages() || !to.sendsInTransactions())) {
            withhold(waiting.remove(), transaction, to);
        } else if (credit > skipped) {
            send(waiting, to, transaction);
        } else {
            return false;
        }
        return true;
    }

    private void send(ArrayDeque<Arrival> waiting, Inlet to, @Nullable OpenTransaction transaction) {
        int most = Math.min(credit - skipped, unsent);
        List<Message> messages = new ArrayList<>(Math.min(most, LIST_SIZE));
        boolean charges = transaction == null && to.chargesMemory();
        while (messages.size() < most
                && waiting.element().feed == this
                && waiting.element().transaction == transaction) {
            Arrival arrival = waiting.remove();
            messages.add(requireNonNull(arrival.message));
            arrival.message = null;
            if (charges) {
                free(arrival.chargedBytes);
                arrival.chargedBytes = 0;
            }
            awaitingReceipt.add(arrival);
        }
        credit -= messages.size();
        unsent -= messages.size();
        connection.shared.figures().received.add(messages.size());
        if (transaction == null) {
            to.send(messages);
        } else {
            to.send(messages, transaction.work());
        }
    }

    /**
     * One for another node's temporary store waits in its transaction. One whose transaction has been rolled back
     * meanwhile was not at fault, and is simply dropped.
     */
    private void withhold(Arrival arrival, OpenTransaction transaction, Inlet to) {
        unsent--;
        skipped += credit > skipped ? 1 : 0;
        LinkError refusal = null;
        if (!transaction.takesMessages()) {
            refusal = transaction.isEnded() ? null : transaction.refusal();
        } else if (HeldMessages.canHoldFor(address)) {
            transaction.held.add(address, requireNonNull(arrival.message));
            connection.shared.figures().received.increment();
        } else {
            refusal = Refusal.noTransactions(to, "only channels and queues take part in transactions");
        }
        conclude(arrival, 1, arrival.chargedBytes, WriteOutcome.acceptedUnless(refusal));
    }

    @Override
    public void attached(Inlet given) {
        connection.wire.execute(() -> {
            inlet = given;
            owner.attached();
            if (ended) {
                given.detach(requireNonNull(cause));
            }
        });
    }

    @Override
    public void update(List<Receipt> receipts, int moreCredit) {
        connection.wire.execute(() -> {
            if (!ended) {
                receipts.forEach(this::receive);
                addCredit(moreCredit);
            }
        });
    }

    @Override
    public void settled(List<Settlement> settlements, int moreCredit) {
        connection.wire.execute(() -> {
            if (!ended) {
                while (!awaitingReceipt.isEmpty()) {
                    awaitingSettlement.put(nextNumber++, awaitingReceipt.remove());
                }
                settlements.forEach(this::settle);
                addCredit(moreCredit);
            }
        });
    }

    private void addCredit(int more) {
        credit += more;
        owner.progressed(0, more);
        if (cause != null) {
            finishIfDone();
        }
    }

    private void settle(Settlement settlement) {
        LinkError rejection = settlement.outcome() == Outcome.REJECTED ? LinkError.ofReason(settlement.reason()) : null;
        long number = settlement.first();
        long end = number + settlement.count();
        while (number < end) {
            Arrival first = requireNonNull(awaitingSettlement.get(number));
            long most = rejection != null && first.tag != null ? 1 : end - number;
            int count = 0;
            long bytes = 0;
            while (count < most
                    && requireNonNull(awaitingSettlement.get(number)).follows(first, count)) {
                bytes += requireNonNull(awaitingSettlement.remove(number++)).chargedBytes;
                count++;
            }
            if (rejection == null && settlement.outcome() != Outcome.ACCEPTED) {
                notAccepted(first, count, bytes, settlement.outcome());
            } else {
                conclude(first, count, bytes, WriteOutcome.acceptedUnless(rejection));
            }
        }
    }

    /** A consumer has given them back, or they were lost on the way to one and may still be consumed. */
    private void notAccepted(Arrival first, int count, long bytes, Outcome outcome) {
        free(bytes);
        link.tell(first, count, Outcomes.state(outcome));
        owner.progressed(count, 0);
        if (outcome == Outcome.INTERRUPTED) {
            connection.shared.figures().unknown.add(count);
        } else if (first.settled || link.isEnded()) {
            connection.dropped(Reason.UNCONSUMED, count, "address '" + address + "'");
        }
    }

    private void receive(Receipt receipt) {
        int left = receipt.count();
        while (left > 0) {
            Arrival first = awaitingReceipt.element();
            int most = !receipt.outcome().isAccepted() && first.tag != null ? 1 : left;
            int count = 0;
            long bytes = 0;
            while (count < most && awaitingReceipt.element().follows(first, count)) {
                bytes += awaitingReceipt.remove().chargedBytes;
                count++;
            }
            left -= count;
            conclude(first, count, bytes, receipt.outcome());
        }
    }

    private void free(long bytes) {
        connection.intake.releaseWhole(bytes);
        link.session.incoming.hold(-bytes);
        link.session.change();
    }

    private void conclude(Arrival first, int count, long bytes, WriteOutcome outcome) {
        free(bytes);
        link.answer(first, count, outcome);
        owner.progressed(count, 0);
        if (first.transaction != null) {
            first.transaction.posted(count, outcome.isAccepted() ? bytes : 0);
        } else if (outcome.kind() == WriteOutcome.Kind.UNKNOWN) {
            connection.shared.figures().unknown.add(count);
        }
    }

    @Override
    public void closed(LinkError error) {
        connection.wire.execute(() -> {
            if (!ended) {
                markEnded();
                WriteOutcome refused = WriteOutcome.refused(error);
                WriteOutcome ofSent = Outcomes.isGone(error) ? refused : WriteOutcome.unknown(error.description());
                takeSent().forEach(arrival -> conclude(arrival, 1, arrival.chargedBytes, ofSent));
                takeUnsent().forEach(arrival -> conclude(arrival, 1, arrival.chargedBytes, refused));
            }
            owner.closed(error);
        });
    }

    /**
     * No more messages will come. It lingers while some have not gone to the destination, or a receipt could fail a
     * transaction or show that a message sent settled is lost.
     */
    void finish(EndCause why) {
        cause = why;
        finishIfDone();
        if (ended || !connection.shared.lingering().add(this)) {
            end();
        } else if (deadline == null) {
            linger();
        }
    }

    private void finishIfDone() {
        handOver();
        if (unsent == 0 && sent().noneMatch(it -> it.transaction == null ? it.settled : it.holdsUpTransaction())) {
            end();
        }
    }

    private void linger() {
        deadline = connection.wire.after(connection.shared.limits().memoryWaitMillis(), () -> {
            List<Arrival> waiting = requireNonNull(outbox).of(this);
            // A client that was cut off knows which outcomes it lacks, and a late copy would double what it sends
            // again.
            boolean onlyCopy = waiting.stream()
                    .anyMatch(it -> it.transaction == null && (it.settled || cause == EndCause.CLIENT_REQUEST));
            long bytes = waiting.stream().mapToLong(it -> it.chargedBytes).sum();
            if (onlyCopy && connection.shared.lingering().keep(this, bytes)) {
                linger();
            } else {
                end();
            }
        });
    }

    /** Only after {@link #finish}. What the destination has is from now on its own to keep or to count. */
    void end() {
        if (ended) {
            return;
        }
        if (inlet != null) {
            inlet.detach(requireNonNull(cause));
        }
        markEnded();
        takeSent().forEach(this::abandon);
        List<Arrival> waiting = takeUnsent();
        waiting.forEach(this::abandon);
        long lost = waiting.stream().filter(it -> it.transaction == null).count();
        if (lost > 0) {
            connection.dropped(Reason.ABANDONED, (int) lost, "'" + address + "' had no room for them");
        }
    }

    private void abandon(Arrival arrival) {
        free(arrival.chargedBytes);
        if (arrival.transaction != null) {
            arrival.transaction.fail(ABANDONED);
            arrival.transaction.posted(1, 0);
        }
    }

    private void markEnded() {
        if (cause != null) {
            connection.shared.lingering().remove(this);
        }
        ended = true;
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    private Stream<Arrival> sent() {
        return Stream.concat(awaitingSettlement.values().stream(), awaitingReceipt.stream());
    }

    private List<Arrival> takeSent() {
        List<Arrival> all = sent().toList();
        awaitingSettlement.clear();
        awaitingReceipt.clear();
        return all;
    }

    private List<Arrival> takeUnsent() {
        Outbox left = outbox;
        outbox = null;
        unsent = 0;
        return left == null ? List.of() : left.leave(this);
    }
}
