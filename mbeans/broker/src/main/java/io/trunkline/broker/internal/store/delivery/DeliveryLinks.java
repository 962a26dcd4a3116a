package io.trunkline.broker.internal.store.delivery;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.body.BodyLoader;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.runtime.StoreCounters;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongFunction;

/** A store's links to its subscribers, and what they share. */
public final class DeliveryLinks {

    final StoreState state;
    final StoreTurns turns;
    final CommitBatcher commits;
    final BodyLoader loader;
    final StoreCounters counters;
    final MemoryBudget outgoing;
    final Executor afterDeadEventMoves;
    final Function<Transaction, DeliveryLink.Enlistment> transactions;
    private final Set<DeliveryLink> open = new HashSet<>(0);

    public DeliveryLinks(
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            BodyLoader loader,
            StoreCounters counters,
            MemoryBudget outgoing,
            Executor afterDeadEventMoves,
            Function<Transaction, DeliveryLink.Enlistment> transactions) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.loader = loader;
        this.counters = counters;
        this.outgoing = outgoing;
        this.afterDeadEventMoves = afterDeadEventMoves;
        this.transactions = transactions;
    }

    public DeliveryLink open(Attach request, Subscriber subscriber, DeliveryLink.EventSource source) {
        var link = new DeliveryLink(this, request, subscriber, source);
        open.add(link);
        return link;
    }

    /** Chooses the events for the user and the selector of a link. */
    public DeliveryFilter filter(DeliveryLink link, Attach request, LongFunction<DeliveryAttempts> attempts) {
        return new DeliveryFilter(
                state.events, turns, loader, link, request.caller().user(), request.selector(), attempts);
    }

    void remove(DeliveryLink link) {
        open.remove(link);
    }

    public boolean isEmpty() {
        return open.isEmpty();
    }

    /** The store has failed, and so takes nothing back. */
    public void abortAll(LinkError error) {
        open.forEach(link -> link.abort(error));
    }
}
