package io.trunkline.broker.spi.cluster;

import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Supplier;

/** What a node last heard of the clustered stores and their subscriptions. */
public interface CatalogMirror {
    /** Keeps MBeans in step. */
    interface Listener {
        void added(Supplier<StoreSettings> store, StoreAdmin admin, LeaderStatus cluster);

        void removed(StoreSettings store);

        void added(String channel, Attach.SubscriptionName subscription, StoreAdmin admin);

        void removed(String channel, Attach.SubscriptionName subscription);
    }

    Optional<StoreSettings> find(String name);

    /** By name. */
    Collection<StoreSettings> all();

    /** The request that resumes a clustered subscription as it is, if there is one of this name. */
    Optional<Attach> findSubscription(Attach.SubscriptionName name, Caller caller);

    /** Ends a clustered subscription that has the request's name, or returns why it stays. It may block. */
    Optional<LinkError> vacate(Attach request);

    /** A local store has gone, and may have hidden a clustered one. It only hands off. */
    void uncover(String name);
}
