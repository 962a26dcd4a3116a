package io.trunkline.broker.internal.store.transaction;

import io.trunkline.broker.internal.store.commit.MultiStoreBatch;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.RemoteParts;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Commits transactions over any of a broker's stores. Each store first checks its part and reserves room for it. Then
 * all apply theirs, and the journal gets one batch.
 */
public final class StoreTransactions {
    private final Journal journal;
    private final Map<MultiStoreBatch, CompletableFuture<Void>> committing = new ConcurrentHashMap<>();
    private boolean closed;

    private final class Local implements Transaction {
        final Map<StoreTurns, TransactionBranch> branches = new LinkedHashMap<>();
        final Changes besides = new Changes();

        final RemoteParts remote = new RemoteParts();

        @Override
        public RemoteParts remoteParts() {
            return remote;
        }

        @Override
        public CompletableFuture<WriteOutcome> commit() {
            Optional<String> elsewhere = remote.stores();
            Optional<StoreSettings> durable = branches.values().stream()
                    .map(TransactionBranch::settings)
                    .filter(it -> elsewhere.isPresent() && it.mayBeOnDisk())
                    .findFirst();
            if (durable.isPresent()) {
                return fail(
                        LinkError.notAllowed(
                                "a transaction cannot span " + elsewhere.orElseThrow() + " and the local "
                                        + durable.get().label()
                                        + ", which is on this node's disk; use two transactions, or make all its stores clustered"));
            }
            List<CompletableFuture<Optional<LinkError>>> votes =
                    branches.values().stream().map(TransactionBranch::prepare).toList();
            return all(votes).thenCompose(unused -> votes.stream()
                    .flatMap(vote -> vote.join().stream())
                    .findFirst()
                    .map(this::fail)
                    .orElseGet(this::conclude));
        }

        /** What is prepared here is in memory and cannot fail, so the other node decides. */
        private CompletableFuture<WriteOutcome> conclude() {
            if (remote.stores().isEmpty()) {
                return apply(this);
            }
            return remote.commit().thenCompose(outcome -> (outcome.isAccepted() ? apply(this) : rollBack(EndCause.NODE))
                    .thenApply(unused -> outcome));
        }

        CompletableFuture<WriteOutcome> fail(LinkError problem) {
            return rollBack(EndCause.NODE).thenApply(unused -> WriteOutcome.refused(problem));
        }

        @Override
        public CompletableFuture<Void> rollBack(EndCause cause) {

            return CompletableFuture.allOf(
                    remote.rollBack(cause),
                    all(branches.values().stream()
                            .map(branch -> branch.rollBack(cause))
                            .toList()));
        }
    }

    public StoreTransactions(Journal journal) {
        this.journal = journal;
    }

    public Transaction begin() {
        return new Local();
    }

    /** Changes that reach the journal exactly if the transaction commits and has touched a store. */
    public static Changes besides(Transaction transaction) {
        return ((Local) transaction).besides;
    }

    /** For the thread that uses the transaction. */
    public static TransactionBranch branchOf(
            Transaction transaction, StoreTurns store, Supplier<TransactionBranch> begin) {
        return ((Local) transaction).branches.computeIfAbsent(store, unused -> begin.get());
    }

    /** Every store gets transactions in the same order, or two could each wait for a store that waits for the other. */
    private synchronized CompletableFuture<WriteOutcome> apply(Local transaction) {
        if (closed) {
            return transaction.fail(LinkError.stopped("the broker is stopping"));
        }
        var multiStore = new MultiStoreBatch(journal, transaction.branches.size(), transaction.besides);
        List<CompletableFuture<Optional<String>>> results = transaction.branches.values().stream()
                .map(branch -> branch.commit(multiStore))
                .toList();
        CompletableFuture<Void> applied = all(results);
        // A store in doubt answers before the journal has the batch, and must not close until then.
        committing.put(
                multiStore,
                results.isEmpty()
                        ? applied
                        : CompletableFuture.allOf(applied, multiStore.submitted.exceptionally(aborted -> null)));
        return applied.thenCompose(unused -> results.isEmpty() ? applied : multiStore.committed)
                .handle((unused, failure) -> {
                    committing.remove(multiStore);
                    return Optional.ofNullable(failure)
                            .map(StoreTurns::textOf)
                            .or(() -> results.stream()
                                    .flatMap(it -> it.join().stream())
                                    .findFirst())
                            .map(WriteOutcome::unknown)
                            .orElse(WriteOutcome.ACCEPTED);
                });
    }

    private static CompletableFuture<Void> all(List<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** Completes when the commits that have begun are over. Later ones are rolled back. */
    public synchronized CompletableFuture<Void> close() {
        closed = true;
        return all(List.copyOf(committing.values()));
    }
}
