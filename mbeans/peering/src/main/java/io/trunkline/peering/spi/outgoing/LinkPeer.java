package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.peering.spi.frame.RouterTarget;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The node that links are carried to, as the client's side knows it. Any thread may call. */
public interface LinkPeer {
    /** Such as "router B". */
    String name();

    /** What is behind it, such as "clustered stores". */
    String stores();

    /** Names the node whose memory is too small for a message, and says what to do. */
    String heapAdvice();

    /** Deletes the subscription of a link that has ended, and completes with why it stays. */
    CompletableFuture<Optional<LinkError>> unsubscribe(Attach request, @Nullable RouterTarget target);

    /** Messages had no outcome when their link was closed, or came after that. */
    default void dropped(String address, int messages) {}

    /** Null if its links end with the connection. */
    default @Nullable Failover failover() {
        return null;
    }

    /** A peer whose links outlive a connection, and carry on over the next, which may lead to another node. */
    interface Failover {
        /** Why a transaction whose work went with an earlier connection is refused. */
        LinkError CUT_OFF =
                LinkError.stopped("the leader of the clustered stores changed, or was out of reach; try again");

        /** Whether a link may make its store by first use. */
        boolean mayCreate();

        /** Whether a subscriber that was away for this long may have missed events. */
        boolean mayHaveMissedEvents(long awayMillis);

        /** How long there has been no peer that serves links, or 0. */
        long cutOffMillis();

        /** For a client whose request has waited in vain. */
        String unavailable();
    }
}
