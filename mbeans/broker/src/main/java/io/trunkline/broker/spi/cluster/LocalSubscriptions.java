package io.trunkline.broker.spi.cluster;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The subscriptions of a node's local channels, which share their names with those of the clustered channels. */
public interface LocalSubscriptions {
    boolean has(Attach.SubscriptionName name);

    /** Ends the subscription that has the name of a request for a clustered channel, or tells why it stays. */
    CompletableFuture<Optional<LinkError>> vacate(Attach request);
}
