package io.trunkline.cluster.internal.protocol;

import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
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

/** What gateways and the leader tell each other. Between nodes a frame travels as a message of {@code frames.proto}. */
@SuppressWarnings("ArrayRecordComponent") // Frames are passed on, and never compared or changed.
public sealed interface GatewayFrame {
    /** In place of a transaction's number. */
    long NO_TRANSACTION = 0;

    /** About one link, by the number that its gateway gave it. */
    sealed interface OfLink extends GatewayFrame {
        long link();
    }

    /** Either side is still there. */
    record Beat() implements GatewayFrame {}

    /** A gateway's first frame, with its node's memory budget. It ends any earlier connection of that gateway. */
    record Hello(long gateway, long memoryBytes) implements GatewayFrame {}

    /** Part of a large message of the next frame, which has that message at this {@code place}. See {@link FramePieces}. */
    record Piece(int place, int messageBytes, byte[] bytes) implements GatewayFrame {}

    /** How much the gateway's subscribers still hold of what came on earlier connections. */
    record Unwritten(long bytes) implements GatewayFrame {}

    /**
     * Opens a link, or carries on with one.
     *
     * @param numbering null for a subscriber
     * @param storeKey of the store that it had before, or 0
     */
    record Open(
            long link,
            Attach request,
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
    record Send(long link, long transaction, long firstUnanswered, List<Message> messages) implements OfLink {}

    /** A subscriber's credit. */
    record Flow(long link, long limit, boolean drain) implements OfLink {}

    /** Bytes that have left the gateway's memory. */
    record Written(long link, long bytes) implements OfLink {}

    /** A subscriber's outcomes. */
    record Settle(long link, long transaction, List<Settlement> settlements) implements OfLink {}

    /** Asks for {@link Synced} once the outcomes before it are committed. */
    record Sync(long link) implements OfLink {}

    /** Answers the link's oldest {@link Sync}. */
    record Synced(long link, WriteOutcome outcome) implements OfLink {}

    /** The client has gone. */
    record Detach(long link, EndCause cause, long firstUnsent) implements OfLink {}

    /** Answered with {@link Ended}. On a later connection than its work, it only asks what became of the transaction. */
    record Commit(long transaction) implements GatewayFrame {
        /** How long a leader knows the outcome, which is far longer than a gateway goes on asking. Each leader begins the time again. */
        public static final long REMEMBERED_MILLIS = TimeUnit.HOURS.toMillis(1);

        /** Why a transaction whose work went with an earlier connection is refused. */
        public static final LinkError CUT_OFF =
                LinkError.stopped("the leader of the clustered stores changed, or was out of reach; try again");
    }

    /** Answered with {@link Ended}. */
    record RollBack(long transaction, EndCause cause) implements GatewayFrame {}

    /** The gateway knows the outcome, and will not ask again. */
    record Forget(long transaction) implements GatewayFrame {}

    /** The request is an {@code AdminRequest} of {@code admin.proto}. */
    record Call(long call, byte[] request) implements GatewayFrame {}

    /** The {@link Answer} to this call has left the leader's memory. */
    record Received(long call) implements GatewayFrame {}

    /**
     * What a gateway may send. It comes before the welcome, and when the number of gateways changes.
     *
     * @param windowBytes the messages without an outcome that need no {@link Reserve}
     */
    record SendLimits(long windowBytes, long largestMessageBytes) implements GatewayFrame {}

    /** Answers {@link Reserve}. */
    record Reserved(long link) implements OfLink {}

    /** The leader's answer to {@link Hello}. */
    record Welcome(String group, String leader, List<Defined> stores, List<Subscribed> subscriptions, Shared users)
            implements GatewayFrame {}

    /** A store is new or changed, or without settings, deleted. */
    record Defined(String name, @Nullable StoreSettings settings) implements GatewayFrame {}

    /** A subscription is new or changed, or has {@code ended}. */
    record Subscribed(String channel, SubscriptionSettings settings, boolean ended) implements GatewayFrame {}

    /** Changes to users and lists, and the version that they make. */
    record Shared(long version, List<AccessEntry> entries) implements GatewayFrame {}

    /** The position is {@link Subscriber.Outlet#position()}. */
    record Opened(long link, long storeKey, long position) implements OfLink {}

    /** A publisher's outcomes, and more credit. */
    record Update(long link, List<Receipt> receipts, int credit) implements OfLink {}

    /** A subscriber's events. */
    record Deliver(long link, List<Delivery> deliveries) implements OfLink {}

    /** As {@link Subscriber#postponed}. */
    record Postponed(long link, long eventId) implements OfLink {}

    /** Answers a drain. */
    record Drained(long link, long limit) implements OfLink {}

    /** The store has refused or ended the link. */
    record Closed(long link, LinkError error) implements OfLink {}

    /** Is accepted if it is as was asked. */
    record Ended(long transaction, WriteOutcome outcome) implements GatewayFrame {}

    /** The result is an {@code AdminResponse}, and the events are a peek's. With a failure, the two flags choose the exception. */
    record Answer(
            long call,
            byte[] result,
            List<Delivery> events,
            @Nullable String failure,
            boolean callersFault,
            boolean unknown)
            implements GatewayFrame {}
}
