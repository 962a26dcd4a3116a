package io.trunkline.broker.internal.store.commit;

import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One journal batch to which several stores contribute. Each joins once it has given the journal all that came before,
 * and gives it nothing more until this is {@link #submitted}.
 */
public final class MultiStoreBatch {
    public final CompletableFuture<Void> submitted = new CompletableFuture<>();
    public final CompletableFuture<Void> committed = new CompletableFuture<>();

    private final Journal journal;
    private final Map<StoreState, Changes> parts = new HashMap<>();
    private final int stores;
    private final Changes besides;

    public MultiStoreBatch(Journal journal, int stores, Changes besides) {
        this.besides = besides;
        this.journal = journal;
        this.stores = stores;
    }

    /** A store that is deleted meanwhile joins again, with nothing. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public synchronized void join(StoreState store, Changes changes) {
        parts.put(store, changes);
        if (parts.size() < stores || submitted.isDone()) {
            return;
        }
        var all = new Changes();
        parts.values().forEach(all::addAll);
        all.addAll(besides);
        CompletableFuture<Void> synced;
        try {
            synced = all.list().isEmpty() ? CompletableFuture.completedFuture(null) : journal.commit(all);
        } catch (IllegalArgumentException tooLarge) {
            abort(String.valueOf(tooLarge.getMessage()));
            return;
        }
        submitted.complete(null);
        synced.whenComplete((unused, failure) -> {
            if (failure == null) {
                committed.complete(null);
            } else {
                committed.completeExceptionally(failure);
            }
        });
    }

    /** Unless the journal has it already, it gets none of it, and each store that has applied its part fails. */
    public synchronized void abort(String reason) {
        var failure = new IllegalStateException(reason);
        if (submitted.completeExceptionally(failure)) {
            committed.completeExceptionally(failure);
        }
    }
}
