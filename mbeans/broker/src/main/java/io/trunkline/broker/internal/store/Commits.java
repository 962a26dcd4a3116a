package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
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
final class Commits {
    private static final int CHANGE_BYTES = 64;

    /** Hears once of a batch: null if it is committed, and else why that is unknown. */
    interface Waiter {
        void done(@Nullable String doubt);
    }

    private static final class Batch {
        final Changes changes = new Changes();
        final List<Waiter> waiters = new ArrayList<>();
        final List<Runnable> whenDurable = new ArrayList<>(0);

        @Nullable
        Joint joint;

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

    /** Those of the pending ones that wait behind a joint batch, which the journal must get first. */
    private final Deque<Batch> unsubmitted = new ArrayDeque<>();

    private boolean awaitsJoint;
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

    Commits(StoreState state, Journal journal, StoreTurns turns) {
        this.state = state;
        this.journal = journal;
        this.turns = turns;
        sealedId = state.lastId();
        committedId = sealedId;
        sealedTombstones = state.keys.tombstones.next();
        committedTombstones = sealedTombstones;
    }

    void apply(StoreRecord record) {
        applied++;
        record.applyTo(state, open.changes);
    }

    /** How many records it has begun to apply. */
    long applied() {
        return applied;
    }

    /** For changes that must be atomic with the records of this turn. */
    Changes changes() {
        return open.changes;
    }

    /** Makes the open batch this store's part of a joint one. */
    void join(Joint joint) {
        applied++;
        open.joint = joint;
    }

    /** Whether the journal has been given every batch that is sealed. */
    boolean isAllSubmitted() {
        return !awaitsJoint;
    }

    boolean isIdle() {
        return pending.isEmpty();
    }

    /** The open batch holds a merged value, which no publisher's window has counted. */
    void holdCopy(int bytes) {
        open.extraBytes += bytes;
    }

    /** The heap that uncommitted batches take beyond the messages that were sent. */
    long extraBytes() {
        return pendingExtraBytes + open.extraBytes + (long) open.changes.list().size() * CHANGE_BYTES;
    }

    void requireSync() {
        open.sync = true;
    }

    /** For whoever has a client to answer. */
    void afterCommit(Waiter waiter) {
        open.waiters.add(waiter);
    }

    /** The same, but the batches before are synced too, which were written without waiting for that. */
    void afterFullSync(Waiter waiter) {
        open.flush = true;
        open.waiters.add(waiter);
    }

    /** Syncs the open batch, and runs the step once it is committed, however long that takes. */
    void afterSync(Runnable step) {
        open.sync = true;
        open.whenDurable.add(step);
    }

    /** The events above this one are in the open batch. */
    long sealedId() {
        return sealedId;
    }

    /** Events up to this one may be delivered. */
    long committedId() {
        return committedId;
    }

    /** The same for tombstones, below this number. */
    long committedTombstones() {
        return committedTombstones;
    }

    /** Why nothing can be committed for now. */
    @Nullable
    String doubt() {
        return doubt;
    }

    /** Why the journal takes no new events, such as a full disk. */
    Optional<String> diskProblem() {
        return journal.obstacle();
    }

    /** Runs a turn, and completes with the change's result, once that is synced. */
    <T> CompletableFuture<T> change(Supplier<T> change) {
        return turns.ask(answer -> {
            T result = change.get();
            requireSync();
            whenCommitted(result, answer);
        });
    }

    <T> void whenCommitted(T result, CompletableFuture<T> answer) {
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
    void seal() {
        Batch batch = open;
        state.finishBatch(batch.changes);
        batch.tombstones = state.keys.tombstones.next();
        if (!batch.changes.list().isEmpty()
                || !batch.waiters.isEmpty()
                || !batch.whenDurable.isEmpty()
                || batch.joint != null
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
        while (!awaitsJoint && !unsubmitted.isEmpty()) {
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
    void retry() {
        if (doubt == null || retrying) {
            return;
        }
        retrying = true;
        List<Batch> submitted = pending.stream()
                .limit((long) pending.size() - unsubmitted.size() - (awaitsJoint ? 1 : 0))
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
    void abandon(String reason, boolean broken) {
        if (broken) {
            pending.add(open);
        }
        for (Batch batch : pending) {
            if (batch.joint != null && broken) {
                batch.joint.abort(reason);
            } else if (batch.joint != null) {
                batch.joint.join(state, new Changes());
            }
            tell(batch, reason);
        }
        pending.clear();
    }

    private void submit(Batch batch) {
        Joint joint = batch.joint;
        if (joint != null) {
            joint.join(state, batch.changes);
            awaitsJoint = !joint.submitted.isDone() || joint.submitted.isCompletedExceptionally();
            if (awaitsJoint) {
                turns.whenDone(joint.submitted, unused -> awaitsJoint = false, problem -> {
                    throw new IllegalStateException(
                            "it has applied part of a transaction that cannot commit: " + problem);
                });
            }
            await(joint.committed, batch);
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
