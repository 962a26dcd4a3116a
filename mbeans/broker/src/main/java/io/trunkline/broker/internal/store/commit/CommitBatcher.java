package io.trunkline.broker.internal.store.commit;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Applies a store's records, and commits what one turn has applied as one batch. Batches complete in order, and until
 * one has, its events are neither accepted nor delivered. A batch whose commit fails is in doubt: the journal keeps
 * it, so it is committed as soon as a later commit succeeds.
 */
public final class CommitBatcher {
    private static final int CHANGE_BYTES = 64;

    /** Hears once of a batch: null if it is committed, and else why that is unknown. */
    public interface Waiter {
        void done(@Nullable String doubt);
    }

    private static final class Batch {
        final Changes changes = new Changes();
        final List<Waiter> waiters = new ArrayList<>();
        final List<Runnable> whenDurable = new ArrayList<>(0);

        @Nullable
        MultiStoreBatch multiStore;

        long lastId;
        long tombstones;
        long extraBytes;
        boolean sync;
        boolean flush;
        boolean done;
    }

    private final StoreState state;
    private final Journal journal;
    private final StoreTurns turns;
    private final Deque<Batch> pending = new ArrayDeque<>();

    /** Those of the pending ones that wait behind a batch of several stores, which the journal must get first. */
    private final Deque<Batch> unsubmitted = new ArrayDeque<>();

    private boolean awaitsMultiStore;
    private long pendingExtraBytes;
    private long sealedTombstones;
    private long committedTombstones;
    private Batch open = new Batch();
    private long sealedId;
    private long sealedPromises;
    private long committedId;
    private long applied;
    private @Nullable String doubt;
    private boolean retrying;

    public CommitBatcher(StoreState state, Journal journal, StoreTurns turns) {
        this.state = state;
        this.journal = journal;
        this.turns = turns;
        sealedId = state.lastId();
        committedId = sealedId;
        sealedTombstones = state.keys.tombstones.next();
        committedTombstones = sealedTombstones;
    }

    public void apply(StoreRecord record) {
        applied++;
        record.applyTo(state, open.changes);
    }

    /** How many records it has begun to apply. */
    public long applied() {
        return applied;
    }

    /** For changes that must be atomic with the records of this turn. */
    public Changes changes() {
        return open.changes;
    }

    /** Makes the open batch this store's part of a batch of several stores. */
    public void join(MultiStoreBatch multiStore) {
        applied++;
        open.multiStore = multiStore;
    }

    /** Whether the journal has been given every batch that is sealed. */
    public boolean isAllSubmitted() {
        return !awaitsMultiStore;
    }

    public boolean isIdle() {
        return pending.isEmpty();
    }

    /** The open batch holds a merged value, which no publisher's window has counted. */
    public void holdCopy(int bytes) {
        open.extraBytes += bytes;
    }

    /** The heap that uncommitted batches take beyond the messages that were sent. */
    public long extraBytes() {
        return pendingExtraBytes + open.extraBytes + (long) open.changes.list().size() * CHANGE_BYTES;
    }

    /** For whoever has a client to answer. */
    public void afterCommit(Waiter waiter) {
        open.waiters.add(waiter);
    }

    /** The same, but the batches before are synced too, which were written without waiting for that. */
    public void afterFullSync(Waiter waiter) {
        open.flush = true;
        open.waiters.add(waiter);
    }

    /** Syncs the open batch, and runs the step once it is committed, however long that takes. */
    public void afterSync(Runnable step) {
        open.sync = true;
        open.whenDurable.add(step);
    }

    /** The events above this one are in the open batch. */
    public long sealedId() {
        return sealedId;
    }

    /** Events up to this one may be delivered. */
    public long committedId() {
        return committedId;
    }

    /** The same for tombstones, below this number. */
    public long committedTombstones() {
        return committedTombstones;
    }

    /** Why nothing can be committed for now. */
    public @Nullable String doubt() {
        return doubt;
    }

    /** Why the journal takes no new events, such as a full disk. */
    public Optional<String> diskProblem() {
        return journal.obstacle();
    }

    /** Runs a turn, and completes with the change's result, once that is synced. */
    public <T> CompletableFuture<T> change(Supplier<T> change) {
        return turns.ask(answer -> {
            T result = change.get();
            open.sync = true;
            whenCommitted(result, answer);
        });
    }

    public <T> void whenCommitted(T result, CompletableFuture<T> answer) {
        afterCommit(problem -> {
            if (problem == null) {
                answer.complete(result);
            } else {
                answer.completeExceptionally(
                        new IOException(state.label() + " could not finish storing the change: " + problem));
            }
        });
    }

    /** Ends the open batch, and completes those that are done. */
    public void seal() {
        Batch batch = open;
        state.finishBatch(batch.changes);
        batch.tombstones = state.keys.tombstones.next();
        if (!batch.changes.list().isEmpty()
                || !batch.waiters.isEmpty()
                || !batch.whenDurable.isEmpty()
                || batch.multiStore != null
                || state.lastId() > sealedId
                || batch.tombstones > sealedTombstones) {
            open = new Batch();
            sealedId = state.lastId();
            sealedTombstones = batch.tombstones;
            batch.lastId = sealedId;
            batch.sync |= sealedPromises != state.promises();
            sealedPromises = state.promises();
            batch.extraBytes += (long) batch.changes.list().size() * CHANGE_BYTES;
            pendingExtraBytes += batch.extraBytes;
            pending.add(batch);
            unsubmitted.add(batch);
        }
        while (!awaitsMultiStore && !unsubmitted.isEmpty()) {
            submit(unsubmitted.remove());
        }
        while (!pending.isEmpty() && pending.peek().done) {
            complete(pending.remove());
        }
        if (pending.isEmpty()) {
            doubt = null;
        } else if (doubt != null) {
            pending.forEach(it -> tell(it, doubt));
        }
    }

    /** Asks whether the journal has recovered from a failed commit. */
    public void retry() {
        if (doubt == null || retrying) {
            return;
        }
        retrying = true;
        List<Batch> submitted = pending.stream()
                .limit((long) pending.size() - unsubmitted.size() - (awaitsMultiStore ? 1 : 0))
                .toList();
        turns.whenDone(
                journal.commit(new Changes()),
                unused -> {
                    retrying = false;
                    submitted.forEach(batch -> batch.done = true);
                    doubt = null;
                },
                problem -> retrying = false);
    }

    /**
     * The store is closing, and will not hear of the batches that are still pending.
     *
     * @param broken whether it has failed, so that no transaction may commit without its part
     */
    public void abandon(String reason, boolean broken) {
        if (broken) {
            pending.add(open);
        }
        for (Batch batch : pending) {
            if (batch.multiStore != null && broken) {
                batch.multiStore.abort(reason);
            } else if (batch.multiStore != null) {
                batch.multiStore.join(state, new Changes());
            }
            tell(batch, reason);
        }
        pending.clear();
    }

    private void submit(Batch batch) {
        MultiStoreBatch multiStore = batch.multiStore;
        if (multiStore != null) {
            multiStore.join(state, batch.changes);
            awaitsMultiStore = !multiStore.submitted.isDone() || multiStore.submitted.isCompletedExceptionally();
            if (awaitsMultiStore) {
                turns.whenDone(multiStore.submitted, unused -> awaitsMultiStore = false, problem -> {
                    throw new IllegalStateException(
                            "it has applied part of a transaction that cannot commit: " + problem);
                });
            }
            await(multiStore.committed, batch);
        } else if (batch.changes.list().isEmpty() && !batch.flush) {
            batch.done = true;
        } else if (batch.sync || batch.flush) {
            await(journal.commit(batch.changes), batch);
        } else {
            journal.append(batch.changes);
            batch.done = true;
        }
    }

    private void await(CompletableFuture<Void> synced, Batch batch) {
        turns.whenDone(synced, unused -> batch.done = true, problem -> doubt = batch.done ? doubt : problem);
    }

    private void complete(Batch batch) {
        pendingExtraBytes -= batch.extraBytes;
        committedId = batch.lastId;
        committedTombstones = batch.tombstones;
        tell(batch, null);
        batch.whenDurable.forEach(Runnable::run);
    }

    private static void tell(Batch batch, @Nullable String doubt) {
        batch.waiters.forEach(waiter -> waiter.done(doubt));
        batch.waiters.clear();
    }
}
