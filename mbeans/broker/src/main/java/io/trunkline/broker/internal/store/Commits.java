package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.journal.internal.Changes;
import io.trunkline.journal.internal.Journal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Applies a store's records, and commits what one turn has applied as one batch. Batches complete in order, and until
 * one has, its events are neither accepted nor delivered.
 */
final class Commits {
    /** Hears of a batch's end; the problem is null if it is committed. */
    interface Waiter {
        void done(@Nullable String problem);
    }

    private static final class Batch {
        final Changes changes = new Changes();
        final List<Waiter> waiters = new ArrayList<>();
        long lastId;
        boolean sync;
        boolean done;
    }

    private final StoreState state;
    private final Journal journal;
    private final Executor store;
    private final Deque<Batch> pending = new ArrayDeque<>();
    private Batch open = new Batch();
    private long sealedId;
    private long sealedPromises;
    private long committedId;
    private @Nullable String failure;

    Commits(StoreState state, Journal journal, Executor store) {
        this.state = state;
        this.journal = journal;
        this.store = store;
        sealedId = state.lastId();
        committedId = sealedId;
    }

    void apply(StoreRecord record) {
        record.applyTo(state, open.changes);
    }

    /** For changes that must be atomic with the records of this turn. */
    Changes changes() {
        return open.changes;
    }

    void requireSync() {
        open.sync = true;
    }

    void afterCommit(Waiter waiter) {
        open.waiters.add(waiter);
    }

    /** Events up to this one may be delivered. */
    long committedId() {
        return committedId;
    }

    /** Why nothing more can be committed. */
    @Nullable
    String failure() {
        return failure;
    }

    /** Ends the open batch, and completes those that are done. */
    void seal() {
        Batch batch = open;
        boolean written = !batch.changes.list().isEmpty();
        if (written || !batch.waiters.isEmpty() || state.lastId() > sealedId) {
            open = new Batch();
            sealedId = state.lastId();
            batch.lastId = sealedId;
            batch.done = !written || (!batch.sync && sealedPromises == state.promises());
            sealedPromises = state.promises();
            pending.add(batch);
            if (!batch.done) {
                commit(batch);
            } else if (written) {
                journal.append(batch.changes);
            }
        }
        while (!pending.isEmpty() && pending.peek().done) {
            complete(pending.remove());
        }
    }

    /** The store is closing, and will not hear of the batches that are still pending. */
    void abandon(String reason) {
        pending.forEach(batch -> batch.waiters.forEach(waiter -> waiter.done(reason)));
        pending.clear();
    }

    private void commit(Batch batch) {
        Bodies.whenDone(journal.commit(batch.changes), store, unused -> batch.done = true, problem -> {
            batch.done = true;
            failure = problem;
        });
    }

    private void complete(Batch batch) {
        if (failure == null) {
            committedId = batch.lastId;
        } else {
            for (long id = committedId + 1; id <= batch.lastId; id++) {
                new StoreRecord.Remove(id).applyTo(state, new Changes());
            }
        }
        batch.waiters.forEach(waiter -> waiter.done(failure));
    }
}
