package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.lang.System.Logger.Level;

/** The steps in which a store's parts end, on its lane. */
final class StoreShutdown {
    private static final System.Logger LOG = System.getLogger(StoreShutdown.class.getName());

    private StoreShutdown() {}

    /** Closes the links in order, and returns the store's last changes. */
    static Changes close(StoreParts store, LinkError reason, boolean delete) {
        StoreState state = store.state;
        CommitBatcher commits = store.commits;
        // What ends with the links of a leader that hands over is still there for the next.
        boolean handsOver = state.clustered && !delete;
        if (handsOver) {
            store.counters.drops.log(state.settings(), Long.MAX_VALUE);
        } else {
            logWaiting(store);
        }
        store.publishers.closeAll(reason);
        store.consumers.closeAll(reason);
        store.subscriptions.closeAll(reason);
        store.subscriptions.withdrawNames();
        store.readers.closeAll(reason);
        // What an open transaction has settled has no count of its own yet.
        if (store.holders.isEmpty()) {
            store.consumers.clearMarks();
            store.subscriptions.clearMarks();
        }
        commits.apply(new StoreRecord.Checkpoint(true));
        state.finishBatch(commits.changes());
        if (delete && !state.settings().isTemporary()) {
            state.eraseAll(commits.changes());
        }
        if (!handsOver) {
            logLosses(store, delete);
        }
        commits.abandon(reason.description(), false);
        return commits.changes();
    }

    /** Their publishers may have left, or may have sent them settled. */
    private static void logWaiting(StoreParts store) {
        long waiting = store.arrivals.messageCount();
        if (waiting > 0) {
            LOG.log(
                    Level.INFO,
                    () -> store.state.label() + " closes with " + waiting
                            + " messages that it has had no room to accept");
        }
    }

    private static void logLosses(StoreParts store, boolean delete) {
        StoreState state = store.state;
        store.counters.drops.add(Loss.REMOVED, delete ? state.depth() + state.departing() : 0);
        store.counters.drops.log(state.settings(), Long.MAX_VALUE);
        long inMemory = state.events.size() - state.events.onDisk() - state.replaced.size();
        if (!delete && inMemory > 0) {
            LOG.log(
                    Level.INFO,
                    () -> state.label() + " stops with " + inMemory
                            + " events that are not durable, which end with it");
        }
    }

    /** Tells the clients of a store that has failed, and leaves its events and its subscriptions' names as they are. */
    static void abort(StoreParts store, LinkError reason) {
        store.commits.abandon(reason.description(), true);
        logWaiting(store);
        store.publishers.closeAll(reason);
        store.links.abortAll(reason);
        store.counters.drops.log(store.state.settings(), Long.MAX_VALUE);
    }
}
