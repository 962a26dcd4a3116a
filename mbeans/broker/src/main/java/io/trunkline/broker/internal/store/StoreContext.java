package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.store.runtime.FailoverGrace;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.broker.spi.runtime.StoreClock;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.concurrent.CompletableFuture;

/**
 * What the stores of one broker share.
 *
 * @param outgoing counts the bodies on their way to clients that no store answers for
 */
public record StoreContext(
        Journal journal,
        MemoryBudget memory,
        MemoryBudget outgoing,
        StoreClock clock,
        Upkeep upkeep,
        Registry subscriptions,
        FailoverGrace grace) {
    /** What a store asks of its catalog. The methods are called on a lane, and only hand off. */
    public interface Upkeep {
        /** The dead-letter queue of a store that has one. The default one is created if it is missing. */
        CompletableFuture<Store> deadStoreOf(StoreSettings source);

        /** The store has closed itself, and is to be loaded again. */
        void failed(Store store);

        /** First use made the store, and nobody has used it for a long time. */
        void unused(Store store);

        /** A link has come just after its store was deleted as unused. */
        void attachAnew(StoreSettings deleted, Attach request, Client client);
    }

    /** Keeps subscriptions' names unique across channels. Its methods are called on a lane, and only hand off. */
    public interface Registry {
        /**
         * Ends a subscription of the same name on another channel, then has {@code ChannelSubscriptions} take the link. Completes when
         * the subscriber has its answer.
         */
        CompletableFuture<Void> attach(Store channel, Attach request, Subscriber subscriber);

        void added(Store channel, SubscriptionSettings subscription);

        void removed(Store channel, Attach.SubscriptionName name);
    }
}
