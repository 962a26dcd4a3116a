package io.trunkline.broker.spi.catalog;

import io.trunkline.broker.internal.store.transaction.StoreTransactions;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.transaction.Transaction;

/** Adds work outside its own stores to a transaction that a broker or a {@link JournalCatalog} has begun. */
public final class TransactionParts {
    private TransactionParts() {}

    /** Changes that reach the journal exactly if the transaction commits and has touched a store. */
    public static Changes journalChanges(Transaction transaction) {
        return StoreTransactions.besides(transaction);
    }
}
