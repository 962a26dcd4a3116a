package io.trunkline.amqp.internal.incoming;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.limits.DroppedMessages.Reason;
import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.login.ClientIdentity;
import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.amqp.internal.transaction.OpenTransaction;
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
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.jspecify.annotations.Nullable;

/** Takes a link's messages to one destination as its credit allows, and turns the receipts into outcomes. */
public final class DestinationPublisher implements Publisher {
    /** The same for all of a connection. */
    public record Context(
            ConnectionExecutor executor,
            ClientIdentity client,
            IncomingMemory memory,
            LingeringPublishers lingering,
            ListenerCounters counters,
            int memoryWaitMillis) {}

    /** Tells the client what became of its messages. */
    interface Answers {
        void reject(IncomingDelivery message, LinkError error);

        void answer(IncomingDelivery first, int count, WriteOutcome outcome);

        void tell(IncomingDelivery first, int count, DeliveryState outcome);

        boolean isEnded();
    }

    /** Called on the connection's lane. */
    interface Owner {
        void attached();

        /** Messages have had their outcomes, or the destination has given more credit. */
        void progressed(int answered, int moreCredit);

        /** The destination has refused or ended the link. What was on its way has had its answer. */
        void closed(LinkError error);
    }

    /** Not all that a publisher has unsent goes in one list if another publisher's messages lie between. */
    private static final int LIST_SIZE = 64;

    private static final LinkError ABANDONED =
            LinkError.overLimit("a message's link ended before its destination had taken it");

    final ConnectionExecutor executor;

    private final Context context;
    private final IncomingSession session;
    private final Answers link;
    private final boolean waitsForConsumers;
    private final Owner owner;

    private final ArrayDeque<IncomingDelivery> awaitingReceipt = new ArrayDeque<>(0);

    /** By number: those that wait where consumers decide the outcomes, which then come in any order. */
    private final Map<Long, IncomingDelivery> awaitingSettlement = new LinkedHashMap<>();

    private @Nullable UnsentMessages outbox;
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

    /** A relay does not wait for consumers, since one of its addresses must not hold up the others. */
    DestinationPublisher(
            Context context, IncomingSession session, Answers link, Owner owner, boolean waitsForConsumers) {
        this.context = context;
        this.session = session;
        this.link = link;
        this.owner = owner;
        this.waitsForConsumers = waitsForConsumers;
        executor = context.executor();
    }

    /** Before its first message. */
    void aimAt(String target) {
        address = target;
        outbox = UnsentMessages.join(session.outboxes(), address);
    }

    /** Returns false if it has rejected the message instead. */
    boolean add(IncomingDelivery delivery, Message message) {
        LinkError refusal = delivery.transaction == null ? null : delivery.transaction.post(delivery.chargedBytes);
        if (refusal != null) {
            link.reject(delivery, refusal);
            return false;
        }
        delivery.message = message;
        delivery.publisher = this;
        requireNonNull(outbox).add(delivery);
        unsent++;
        session.window().hold(delivery.chargedBytes);
        return true;
    }

    void skip(int count) {
        skipped += count;
    }

    boolean isIdle() {
        return unsent == 0 && awaitingReceipt.isEmpty() && awaitingSettlement.isEmpty();
    }

    @Override
    public boolean waitsForConsumers() {
        return waitsForConsumers;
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

    /** The first of these is this publisher's. Returns whether it could take any. */
    boolean takeFrom(ArrayDeque<IncomingDelivery> waiting) {
        Inlet to = inlet;
        if (to == null || ended) {
            return false;
        }
        OpenTransaction transaction = waiting.element().transaction;
        if (transaction != null && (!transaction.takesMessages() || !to.sendsInTransactions())) {
            withhold(waiting.remove(), transaction);
        } else if (credit > skipped) {
            send(waiting, to, transaction);
        } else {
            return false;
        }
        return true;
    }

    private void send(ArrayDeque<IncomingDelivery> waiting, Inlet to, @Nullable OpenTransaction transaction) {
        int most = Math.min(credit - skipped, unsent);
        List<Message> messages = new ArrayList<>(Math.min(most, LIST_SIZE));
        boolean charges = transaction == null && to.chargesMemory();
        while (messages.size() < most
                && waiting.element().publisher == this
                && waiting.element().transaction == transaction) {
            IncomingDelivery delivery = waiting.remove();
            messages.add(requireNonNull(delivery.message));
            delivery.message = null;
            if (charges) {
                free(delivery.chargedBytes);
                delivery.chargedBytes = 0;
            }
            awaitingReceipt.add(delivery);
        }
        credit -= messages.size();
        unsent -= messages.size();
        context.counters().received.add(messages.size());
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
    private void withhold(IncomingDelivery delivery, OpenTransaction transaction) {
        unsent--;
        skipped += credit > skipped ? 1 : 0;
        LinkError refusal = null;
        if (!transaction.takesMessages()) {
            refusal = transaction.isEnded() ? null : transaction.refusal();
        } else if (transaction.hold(address, requireNonNull(delivery.message))) {
            context.counters().received.increment();
        } else {
            refusal = RefusalException.notImplemented("only channels and queues take part in transactions");
        }
        conclude(delivery, 1, delivery.chargedBytes, WriteOutcome.acceptedUnless(refusal));
    }

    @Override
    public void attached(Inlet given) {
        executor.execute(() -> {
            inlet = given;
            owner.attached();
            if (ended) {
                given.detach(requireNonNull(cause));
            }
        });
    }

    @Override
    public void update(List<Receipt> receipts, int moreCredit) {
        executor.execute(() -> {
            if (!ended) {
                receipts.forEach(this::receive);
                addCredit(moreCredit);
            }
        });
    }

    @Override
    public void settled(List<Settlement> settlements, int moreCredit) {
        executor.execute(() -> {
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
            IncomingDelivery first = requireNonNull(awaitingSettlement.get(number));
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
    private void notAccepted(IncomingDelivery first, int count, long bytes, Outcome outcome) {
        free(bytes);
        link.tell(first, count, AmqpOutcomes.state(outcome));
        owner.progressed(count, 0);
        if (outcome == Outcome.INTERRUPTED) {
            context.counters().unknown.add(count);
        } else if (first.settled || link.isEnded()) {
            dropped(Reason.UNCONSUMED, count, "address '" + address + "'");
        }
    }

    private void receive(Receipt receipt) {
        int left = receipt.count();
        while (left > 0) {
            IncomingDelivery first = awaitingReceipt.element();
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
        context.memory().releaseWhole(bytes);
        session.window().hold(-bytes);
        session.update().request();
    }

    private void conclude(IncomingDelivery first, int count, long bytes, WriteOutcome outcome) {
        free(bytes);
        link.answer(first, count, outcome);
        owner.progressed(count, 0);
        if (first.transaction != null) {
            first.transaction.posted(count, outcome.isAccepted() ? bytes : 0);
        } else if (outcome.kind() == WriteOutcome.Kind.UNKNOWN) {
            context.counters().unknown.add(count);
        }
    }

    @Override
    public void closed(LinkError error) {
        executor.execute(() -> {
            if (!ended) {
                markEnded();
                WriteOutcome refused = WriteOutcome.refused(error);
                WriteOutcome ofSent = AmqpOutcomes.isGone(error) ? refused : WriteOutcome.unknown(error.description());
                takeSent().forEach(delivery -> conclude(delivery, 1, delivery.chargedBytes, ofSent));
                takeUnsent().forEach(delivery -> conclude(delivery, 1, delivery.chargedBytes, refused));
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
        if (ended || !context.lingering().add(this)) {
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
        deadline = executor.after(context.memoryWaitMillis(), () -> {
            List<IncomingDelivery> waiting = requireNonNull(outbox).of(this);
            // A client that was cut off knows which outcomes it lacks, and a late copy would double what it sends
            // again.
            boolean onlyCopy = waiting.stream()
                    .anyMatch(it -> it.transaction == null && (it.settled || cause == EndCause.CLIENT_REQUEST));
            long bytes = waiting.stream().mapToLong(it -> it.chargedBytes).sum();
            if (onlyCopy && context.lingering().keep(this, bytes)) {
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
        List<IncomingDelivery> waiting = takeUnsent();
        waiting.forEach(this::abandon);
        long lost = waiting.stream().filter(it -> it.transaction == null).count();
        if (lost > 0) {
            dropped(Reason.ABANDONED, (int) lost, "'" + address + "' had no room for them");
        }
    }

    private void abandon(IncomingDelivery delivery) {
        free(delivery.chargedBytes);
        if (delivery.transaction != null) {
            delivery.transaction.fail(ABANDONED);
            delivery.transaction.posted(1, 0);
        }
    }

    private void markEnded() {
        if (cause != null) {
            context.lingering().remove(this);
        }
        ended = true;
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    private Stream<IncomingDelivery> sent() {
        return Stream.concat(awaitingSettlement.values().stream(), awaitingReceipt.stream());
    }

    private List<IncomingDelivery> takeSent() {
        List<IncomingDelivery> all = sent().toList();
        awaitingSettlement.clear();
        awaitingReceipt.clear();
        return all;
    }

    private List<IncomingDelivery> takeUnsent() {
        UnsentMessages left = outbox;
        outbox = null;
        unsent = 0;
        return left == null ? List.of() : left.leave(this);
    }

    private void dropped(Reason reason, int count, String detail) {
        context.counters().dropped.add(reason, count, context.client().caller(), detail);
    }
}
