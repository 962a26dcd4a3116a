package io.trunkline.broker;

import java.util.concurrent.CompletableFuture;

/** A listener's link to a store. */
public interface Subscription extends AutoCloseable {
    /** Completes once the subscription is closed, or exceptionally if the broker ends it, as by deleting the store. */
    CompletableFuture<Void> ended();

    /**
     * Ends the deliveries. It waits up to five seconds for a listener that is running, unless that is the caller. A queue
     * takes back the messages that the listener has not finished.
     */
    @Override
    void close();
}
