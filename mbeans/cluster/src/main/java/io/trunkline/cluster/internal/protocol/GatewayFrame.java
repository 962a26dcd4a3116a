package io.trunkline.cluster.internal.protocol;

import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerFrame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What gateways and the leader tell each other besides the {@link LinkFrame}s of their links. Between nodes a frame travels as a
 * message of {@code frames.proto}.
 */
@SuppressWarnings("ArrayRecordComponent") // Frames are passed on, and never compared or changed.
public sealed interface GatewayFrame extends PeerFrame {
    /** Either side is still there. */
    record Beat() implements GatewayFrame {}

    /** A gateway's first frame. It ends any earlier connection of that gateway. */
    record Hello(long gateway) implements GatewayFrame {}

    /** The leader's answer to {@link Hello}. */
    record Welcome(String group, String leader, List<Defined> stores, List<Subscribed> subscriptions, Shared users)
            implements GatewayFrame {}

    /** A store is new or changed, or without settings, deleted. */
    record Defined(String name, @Nullable StoreSettings settings) implements GatewayFrame {}

    /** A subscription is new or changed, or has {@code ended}. */
    record Subscribed(String channel, SubscriptionSettings settings, boolean ended) implements GatewayFrame {}

    /** Changes to users and lists, and the version that they make. */
    record Shared(long version, List<AccessEntry> entries) implements GatewayFrame {}

    /** The request is an {@code AdminRequest} of {@code admin.proto}. */
    record Call(long call, byte[] request) implements GatewayFrame {}

    /** The result is an {@code AdminResponse}, and the events are a peek's. With a failure, the two flags choose the exception. */
    record Answer(
            long call,
            byte[] result,
            List<Delivery> events,
            @Nullable String failure,
            boolean callersFault,
            boolean unknown)
            implements GatewayFrame {
        @Override
        public List<Message> messages() {
            return PeerFrame.messagesOf(events);
        }

        @Override
        public Answer withMessages(List<Message> others) {
            return new Answer(call, result, PeerFrame.with(events, others), failure, callersFault, unknown);
        }
    }

    /** The {@link Answer} to this call has left the leader's memory. */
    record Received(long call) implements GatewayFrame {}
}
