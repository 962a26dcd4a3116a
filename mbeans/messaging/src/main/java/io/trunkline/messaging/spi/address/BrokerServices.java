package io.trunkline.messaging.spi.address;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What a running broker offers listeners besides its addresses. No method blocks. */
public interface BrokerServices {
    /** A store in memory that only its owner's user and container may consume from. */
    interface Temporary {
        String address();

        /** Closes its links. */
        void delete();
    }

    Transaction begin();

    /** Whether the node belongs to a group that holds clustered stores, or waits for one. */
    default boolean isClustered() {
        return false;
    }

    /** Makes a channel if that is wanted, and else a queue. A failure's message is for the client. */
    CompletableFuture<Temporary> createTemporary(Attach.Wants wants, Caller owner);

    /** The request that resumes a subscription as it is, if there is one of this name. */
    Optional<Attach> findSubscription(Attach.SubscriptionName name, Caller caller);

    /** Like {@link #findSubscription}, but only among the local and clustered channels. */
    default Optional<Attach> findSubscriptionHere(Attach.SubscriptionName name, Caller caller) {
        return findSubscription(name, caller);
    }

    /**
     * A client of this node has been granted a durable subscription, at an address without options. Completes once the
     * name leads there, and what it meant on another node is deleted. The link must stay attached until then.
     */
    default CompletableFuture<Void> subscribed(Attach granted, boolean onOtherNode) {
        return CompletableFuture.completedFuture(null);
    }

    /** A durable subscription has been deleted, or has turned out to be gone. */
    default void unsubscribed(Attach.SubscriptionName name) {}
}
