package io.trunkline.messaging.spi.transaction;

import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.concurrent.CompletableFuture;

/**
 * Sends and settlements on any stores that take effect together. One thread uses it: it names the transaction in {@link
 * Publisher.Inlet#send(List, Transaction)} and {@code Subscriber.Outlet.settle(List, Transaction)}, then ends it once. Its
 * work outlives the links. Whoever sends in it answers for the messages' memory until it has ended.
 */
public interface Transaction {
    /** Is accepted once its effects are synced, and refused if it was rolled back instead. The future never fails. */
    CompletableFuture<WriteOutcome> commit();

    /** Drops its sends, and gives back what it has settled. Completes when those events are back in place. */
    CompletableFuture<Void> rollBack(EndCause cause);

    /** Where links to other nodes keep their work. Only a whole transaction has them. */
    default RemoteParts remoteParts() {
        throw new IllegalStateException("this transaction takes no work on other nodes");
    }
}
