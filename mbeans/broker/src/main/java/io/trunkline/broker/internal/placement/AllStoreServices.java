package io.trunkline.broker.internal.placement;

import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The broker as its listeners see it, with the subscriptions of clustered channels. */
public record AllStoreServices(BrokerServices local, ClusteredStores cluster) implements BrokerServices {
    @Override
    public Transaction begin() {
        return local.begin();
    }

    @Override
    public CompletableFuture<Temporary> createTemporary(Attach.Wants wants, Caller owner) {
        return local.createTemporary(wants, owner);
    }

    @Override
    public Optional<Attach> findSubscription(Attach.SubscriptionName name, Caller caller) {
        return local.findSubscription(name, caller).or(() -> cluster.mirror().findSubscription(name, caller));
    }

    @Override
    public boolean isClustered() {
        return cluster.isWanted();
    }
}
