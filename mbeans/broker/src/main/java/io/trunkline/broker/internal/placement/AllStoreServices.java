package io.trunkline.broker.internal.placement;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The broker as its listeners see it, with the subscriptions of clustered channels and of other nodes. */
public record AllStoreServices(BrokerServices local, ClusteredStores cluster, CarriedSubscriptions carried)
        implements BrokerServices {
    @Override
    public Transaction begin() {
        return local.begin();
    }

    @Override
    public CompletableFuture<Temporary> createTemporary(Attach.Wants wants, Caller owner) {
        return local.createTemporary(wants, owner);
    }

    /** What another user has made of the name on another node must not hide a subscription that is here. */
    @Override
    public Optional<Attach> findSubscription(Attach.SubscriptionName name, Caller caller) {
        Optional<Attach> recorded = carried.records().find(name, caller);
        Optional<Attach> here = findSubscriptionHere(name, caller);
        return carried.records().wasLastUsedBy(name, caller.user()) ? recorded.or(() -> here) : here.or(() -> recorded);
    }

    @Override
    public Optional<Attach> findSubscriptionHere(Attach.SubscriptionName name, Caller caller) {
        return local.findSubscription(name, caller).or(() -> cluster.mirror().findSubscription(name, caller));
    }

    @Override
    public CompletableFuture<Void> subscribed(Attach granted, boolean onOtherNode) {
        Attach.SubscriptionName name = requireNonNull(granted.subscription()).name();
        return carried.granted(granted, onOtherNode, findSubscriptionHere(name, granted.caller()));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // An entry that a crash brings back is found to be gone.
    public void unsubscribed(Attach.SubscriptionName name) {
        carried.records().remove(name);
    }

    @Override
    public boolean isClustered() {
        return cluster.isWanted();
    }
}
