package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Attempts;
import io.trunkline.broker.internal.state.StoreState;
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
final class Outflows {

    final StoreState state;
    final StoreTurns turns;
    final Commits commits;
    final BodyLoader loader;
    final Tally tally;
    final MemoryBudget outgoing;
    final Executor afterDeadEventMoves;
    final Function<Transaction, Outflow.Enlistment> transactions;
    private final Set<Outflow> open = new HashSet<>(0);

    Outflows(
            StoreState state,
            StoreTurns turns,
            Commits commits,
            BodyLoader loader,
            Tally tally,
            MemoryBudget outgoing,
            Executor afterDeadEventMoves,
            Function<Transaction, Outflow.Enlistment> transactions) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.loader = loader;
        this.tally = tally;
        this.outgoing = outgoing;
        this.afterDeadEventMoves = afterDeadEventMoves;
        this.transactions = transactions;
    }

    Outflow open(Attach request, Subscriber subscriber, Outflow.Feeder feeder) {
        var link = new Outflow(this, request, subscriber, feeder);
        open.add(link);
        return link;
    }

    /** Chooses the events for the user and the selector of a link. */
    Sieve filter(Outflow link, Attach request, LongFunction<Attempts> attempts) {
        return new Sieve(state.events, turns, loader, link, request.caller().user(), request.selector(), attempts);
    }

    void remove(Outflow link) {
        open.remove(link);
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    /** The store has failed, and so takes nothing back. */
    void abortAll(LinkError error) {
        open.forEach(link -> link.abort(error));
    }
}
