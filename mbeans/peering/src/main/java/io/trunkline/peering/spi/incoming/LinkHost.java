package io.trunkline.peering.spi.incoming;

import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.link.LinkHandle;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The destinations that one peer's links go to. It is called on that peer's lane, unless a method says otherwise. */
public interface LinkHost {
    /** Answers the client as a {@link Destination} does. */
    void attach(LinkFrame.Open open, Client client, LinkHandle handle);

    Transaction begin();

    /** The work is null if it did not come on this connection. */
    CompletableFuture<WriteOutcome> commit(long number, @Nullable Transaction work);

    /** Ends the sentence "a transaction may hold N bytes of". */
    String transactionMemoryAdvice();

    /** The peer will not ask about this commit again. */
    default void forget(long transaction) {}

    /** Messages have come for a link that had ended. */
    default void dropped(int messages) {}

    /** What tells a store from an earlier one of its name, for a link that may resume. Any thread may ask. */
    default long storeKey(String address) {
        return 0;
    }

    /** Then the peer hears nothing more, and its links are not detached. Any thread may ask. */
    default boolean isOver() {
        return false;
    }
}
