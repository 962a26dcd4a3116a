package io.trunkline.peering.spi.frame;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The protocol by which a link is carried from the client's node to the destination's. The client's side numbers the links. */
@SuppressWarnings("ArrayRecordComponent") // Frames are passed on, and never compared or changed.
public sealed interface LinkFrame extends PeerFrame {
    /** In place of a transaction's number. */
    long NO_TRANSACTION = 0;

    /** Throws {@link IllegalArgumentException}, which ends the connection, unless the link keeps the rule. */
    static void check(long link, boolean rule, String breach) {
        if (!rule) {
            throw new IllegalArgumentException("link " + link + " breaks the protocol: " + breach);
        }
    }

    /** About one link. */
    sealed interface OfLink extends LinkFrame {
        long link();

        default long transaction() {
            return NO_TRANSACTION;
        }
    }

    /** Goes from the destination's side to the client's. All other frames but a {@link Piece} go the opposite way. */
    sealed interface Reply extends LinkFrame {}

    /** What a link is opened for. */
    enum Role {
        PUBLISH,
        SUBSCRIBE,
        /** Deletes the request's subscription, and is answered with {@link Synced} or {@link Closed}. */
        UNSUBSCRIBE
    }

    /** Part of a large message of the next frame, which has that message at this {@code place}. See {@link FramePieces}. */
    record Piece(int place, int messageBytes, byte[] bytes) implements LinkFrame {}

    /** The memory budget of the clients' node, and how much its subscribers still hold of what came on earlier connections. */
    record Room(long memoryBytes, long staleBytes) implements LinkFrame {}

    /**
     * Opens a link, or carries on with one.
     *
     * @param target null for a clustered store
     * @param storeKey of the store that it had before, or 0
     * @param numbering for a publisher that may send messages again
     */
    record Open(
            long link,
            Role role,
            Attach request,
            @Nullable RouterTarget target,
            boolean mayCreate,
            long storeKey,
            Publisher.@Nullable Numbering numbering,
            long[] holding,
            long[] returned)
            implements OfLink {}

    /** Asks for memory for the link's next {@link Send}, which waits for {@link Reserved}. */
    record Reserve(long link, long bytes) implements OfLink {}

    /** As {@link Publisher.Inlet#noteClientLost()}. */
    record ClientLost(long link) implements OfLink {}

    /** Messages of a publisher, with its {@link Publisher#firstUnansweredNumber()}. Without any, it ends a reservation. */
    record Send(long link, long transaction, long firstUnanswered, List<Message> messages) implements OfLink {
        @Override
        public Send withMessages(List<Message> others) {
            return new Send(link, transaction, firstUnanswered, others);
        }
    }

    /** A subscriber's credit. */
    record Flow(long link, long limit, boolean drain) implements OfLink {}

    /** Bytes that have left the memory of the client's node. */
    record Written(long link, long bytes) implements OfLink {}

    /** A subscriber's outcomes. */
    record Settle(long link, long transaction, List<Settlement> settlements) implements OfLink {}

    /** Asks for {@link Synced} once the outcomes before it are committed. */
    record Sync(long link) implements OfLink {}

    /** The client has gone. */
    record Detach(long link, EndCause cause, long firstUnsent) implements OfLink {}

    /** Answered with {@link Ended}. On a later connection than its work, it only asks what became of the transaction. */
    record Commit(long transaction) implements LinkFrame {
        /** How long a peer that resumes links knows the outcome, which is far longer than a client's node goes on asking. */
        public static final long REMEMBERED_MILLIS = TimeUnit.HOURS.toMillis(1);
    }

    /** Answered with {@link Ended}. */
    record RollBack(long transaction, EndCause cause) implements LinkFrame {}

    /** The client's node knows the outcome, and will not ask again. */
    record Forget(long transaction) implements LinkFrame {}

    /**
     * What may be sent. It comes before any {@link Opened}, and when the number of sending nodes changes.
     *
     * @param windowBytes the messages without an outcome that need no {@link Reserve}
     */
    record SendLimits(long windowBytes, long largestMessageBytes) implements Reply {}

    /** The position is {@link Subscriber.Outlet#position()}. The flag says whether it takes part in transactions. */
    record Opened(long link, long storeKey, long position, boolean transactional) implements OfLink, Reply {}

    /** Answers {@link Reserve}. */
    record Reserved(long link) implements OfLink, Reply {}

    /** As {@link Publisher#update}. */
    record Update(long link, List<Receipt> receipts, int credit) implements OfLink, Reply {}

    /** As {@link Publisher#settled}. */
    record Consumed(long link, List<Settlement> settlements, int credit) implements OfLink, Reply {}

    /** A subscriber's events. */
    record Deliver(long link, List<Delivery> deliveries) implements OfLink, Reply {
        @Override
        public List<Message> messages() {
            return PeerFrame.messagesOf(deliveries);
        }

        @Override
        public Deliver withMessages(List<Message> others) {
            return new Deliver(link, PeerFrame.with(deliveries, others));
        }
    }

    /** As {@link Subscriber#postponed}. */
    record Postponed(long link, long eventId) implements OfLink, Reply {}

    /** Answers a drain. */
    record Drained(long link, long limit) implements OfLink, Reply {}

    /** Answers the link's oldest {@link Sync}, or the {@link Detach} of a publisher that sends nothing again. */
    record Synced(long link, WriteOutcome outcome) implements OfLink, Reply {}

    /** The destination has refused or ended the link. */
    record Closed(long link, LinkError error) implements OfLink, Reply {}

    /** Is accepted if it is as was asked. */
    record Ended(long transaction, WriteOutcome outcome) implements Reply {}
}
