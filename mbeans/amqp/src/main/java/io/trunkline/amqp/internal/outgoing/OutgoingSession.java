package io.trunkline.amqp.internal.outgoing;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.link.DeferredStep;
import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.amqp.internal.transaction.ConnectionTransactions;
import io.trunkline.amqp.internal.transaction.OpenTransaction;
import io.trunkline.amqp.internal.transaction.TransactionErrors;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.amqpengine.spi.session.SessionEndpoint;
import io.trunkline.amqpengine.spi.session.UnsettledDeliveries;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/**
 * What the links on which a client receives have in common within one session: the deliveries that it has yet to
 * settle.
 *
 * <p>A session may have one such delivery per KB of the memory budget.
 */
public final class OutgoingSession implements OpenTransaction.MarkedDeliveries {
    /** Charged for each, since a client can break every run into single deliveries. */
    private static final int DELIVERY_BYTES = 64;

    /** So many are allowed however short memory is, or consumers could not free any. */
    private static final int ALWAYS_ALLOWED = 16;

    /** Ids from {@code first} up to {@code end} that are to be settled with this outcome. */
    private record Retired(SubscriberLink link, long first, long end, Outcome outcome) {}

    final SessionEndpoint endpoint;

    /** Those that were detached without closing, and still hold deliveries. */
    final Set<SubscriberLink> detachedConsumers = new LinkedHashSet<>();

    private final ConnectionTransactions transactions;
    private final MemoryBudget memory;
    private final DeferredStep update;

    /** A mark is an outcome in a transaction, which counts only if that commits. */
    private final UnsettledDeliveries<SubscriberLink, ConsumerDisposition> unsettled =
            new UnsettledDeliveries<>(OutgoingSession::settled);

    private final Set<SubscriberLink> blocked = new LinkedHashSet<>();
    private long chargedCount;

    // A range of ids that covers every delivery which was unsettled when its link ended.
    private long givenBackFirst = Long.MAX_VALUE;
    private long givenBackEnd = Long.MIN_VALUE;

    /** The step calls {@link #charge}. */
    public OutgoingSession(
            SessionEndpoint endpoint, ConnectionTransactions transactions, MemoryBudget memory, DeferredStep update) {
        this.endpoint = endpoint;
        this.transactions = transactions;
        this.memory = memory;
        this.update = update;
    }

    /** Whether no further delivery may be sent unsettled. */
    boolean isFull() {
        long count = unsettled.count();
        return count >= ALWAYS_ALLOWED && (count * DELIVERY_BYTES >= memory.limitBytes() / 16 || memory.isSpent());
    }

    /** Returns the id of the link's delivery with this number. */
    long beginDelivery(SubscriberLink link, long number, boolean presettled) {
        change();
        long id = endpoint.takeDeliveryId();
        if (!presettled) {
            unsettled.add(id, link, number);
        }
        return id;
    }

    public void disposition(Disposition disposition) {
        int span = disposition.hasLast() ? (int) (disposition.getLast() - disposition.getFirst()) : 0;
        if (span < 0) {
            throw new ProtocolViolation(AmqpError.INVALID_FIELD, "a disposition's last id comes before its first");
        }
        // A publisher's settling needs no answer, as nothing is remembered of a message once it has its outcome.
        if (disposition.getRole() == Role.SENDER) {
            return;
        }
        long first = endpoint.unwrap(disposition.getFirst());
        long end = first + span + 1;
        DeliveryState state = disposition.getState();
        Outcome outcome = AmqpOutcomes.outcome(state);
        if (state instanceof TransactionalState transactional) {
            settleInTransaction(first, end, transactional, disposition.getSettled());
        } else if (outcome == Outcome.RELEASED && span == 0 && disposition.getSettled() && hasFailedInListener(first)) {
            unsettled.settle(first, end, new ConsumerDisposition(Outcome.FAILED, null, null));
        } else if (outcome != null || disposition.getSettled()) {
            if (!disposition.getSettled()) {
                for (var run : unsettled.overlapping(first, end)) {
                    run.link()
                            .settleAfterSync(
                                    Math.max(first, run.first()), Math.min(end, run.end()), requireNonNull(outcome));
                }
            }
            unsettled.settle(first, end, new ConsumerDisposition(outcome, AmqpOutcomes.reason(state), null));
        }
        change();
        unblock();
    }

    /**
     * Qpid JMS releases a message whose listener has thrown, which would come back at once and for ever. It releases what it has
     * only prefetched in two cases: in a transacted session, and when a consumer closes that still holds an older delivery.
     */
    private boolean hasFailedInListener(long id) {
        return !transactions.hasControlLinkIn(endpoint)
                && unsettled.overlapping(id, id + 1).stream()
                        .anyMatch(run -> run.link().isRunningQpidJmsConsumer() && unsettled.isFirstOf(run.link(), id));
    }

    private void settleInTransaction(long first, long end, TransactionalState state, boolean settled) {
        OpenTransaction transaction = transactions.find(state.getTxnId()).orElse(null);
        if (transaction == null) {
            unsettled.overlapping(first, end).stream()
                    .map(UnsettledDeliveries.Run::link)
                    .distinct()
                    .toList()
                    .forEach(link -> link.close(TransactionErrors.UNKNOWN_ID));
            return;
        }
        var stated = new ConsumerDisposition(
                AmqpOutcomes.outcome(state.getOutcome()), AmqpOutcomes.reason(state.getOutcome()), transaction);
        if (!settled && stated.outcome() == null) {
            return;
        }
        long found = settled ? unsettled.settle(first, end, stated) : unsettled.mark(first, end, stated);
        if (!settled) {
            transaction.markedIn(this);
        }
        // Such deliveries are back in their store, and a commit would claim to have consumed them.
        if (found < end - first && first < givenBackEnd && end > givenBackFirst) {
            transaction.failForClosedLink();
        }
    }

    private static void settled(
            SubscriberLink link,
            long first,
            int count,
            ConsumerDisposition stated,
            @Nullable ConsumerDisposition mark) {
        ConsumerDisposition marked = stated.outcome() == null ? live(mark) : null;
        link.settled(first, count, marked == null ? stated : marked);
    }

    private static @Nullable ConsumerDisposition live(@Nullable ConsumerDisposition mark) {
        return mark == null || requireNonNull(mark.transaction()).isEnded() ? null : mark;
    }

    @Override
    public Consumer<WriteOutcome> retire(OpenTransaction transaction) {
        List<Retired> retired = new ArrayList<>();
        unsettled.removeIf(run -> run.mark() != null && run.mark().transaction() == transaction, run -> {
            ConsumerDisposition mark = requireNonNull(run.mark());
            run.link().settled(run.firstNumber(), (int) (run.end() - run.first()), mark);
            retired.add(new Retired(run.link(), run.first(), run.end(), requireNonNull(mark.outcome())));
        });
        return outcome -> committed(retired, outcome);
    }

    private void committed(List<Retired> retired, WriteOutcome outcome) {
        for (Retired run : retired) {
            switch (outcome.kind()) {
                case ACCEPTED -> ConsumerOutcomes.confirm(endpoint, run.first(), run.end(), run.outcome());
                case REFUSED -> ConsumerOutcomes.confirm(endpoint, run.first(), run.end(), Outcome.INTERRUPTED);
                case UNKNOWN -> run.link().close(outcome.error());
            }
        }
        change();
        unblock();
    }

    /** Forgets a link's deliveries. Of those that were sent whole, it is told any mark, or else this outcome. */
    void giveBack(SubscriberLink link, @Nullable Outcome outcome, long firstUnsent) {
        unsettled.removeIf(run -> run.link() == link, run -> {
            long whole = Math.min(run.end() - run.first(), firstUnsent - run.firstNumber());
            ConsumerDisposition stated = live(run.mark());
            if (stated == null) {
                givenBackFirst = Math.min(givenBackFirst, run.first());
                givenBackEnd = Math.max(givenBackEnd, run.end());
                stated = outcome == null ? null : new ConsumerDisposition(outcome, null, null);
            }
            if (stated != null && whole > 0) {
                link.settled(run.firstNumber(), (int) whole, stated);
            }
        });
    }

    /** Until the client opens its window or settles something, or memory has come free. */
    void block(SubscriberLink link) {
        blocked.add(link);
    }

    void forget(SubscriberLink link) {
        blocked.remove(link);
        unblock();
    }

    public void unblock() {
        if (!blocked.isEmpty() && endpoint.mayTransfer()) {
            blocked.forEach(SubscriberLink::queue);
            blocked.clear();
        }
    }

    public void releaseDetachedConsumers(SubscriptionName name) {
        detachedConsumers.stream()
                .filter(link -> link.consumesFrom(name))
                .toList()
                .forEach(link -> link.finish(EndCause.CLIENT_REQUEST));
    }

    void change() {
        update.request();
    }

    /** Brings the memory budget up to date with the number of unsettled deliveries. */
    public void charge() {
        long count = unsettled.count();
        if (count != chargedCount) {
            memory.charge((count - chargedCount) * DELIVERY_BYTES);
            chargedCount = count;
        }
    }

    public void end(EndCause cause) {
        blocked.clear();
        List.copyOf(detachedConsumers).forEach(link -> link.forget(cause));
    }
}
