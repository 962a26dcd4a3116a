package io.trunkline.cluster.internal.protocol;

import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.cluster.internal.wire.GatewayFrameCodec;
import io.trunkline.fuzz.Target;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.security.spi.Caller;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The frames between a node's gateway and the leader of clustered stores. What is read must be written and read again
 * unchanged.
 */
public final class GatewayFrameTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        Message message = MessageContent.encode("text", Map.of("id", 1), true, 0);
        var name = new Attach.SubscriptionName("shop", "audit", true);
        Attach request = Attach.to("prices", Attach.Wants.CHANNEL, Caller.inProcess("a test"))
                .withSelector(Selector.parse("id > 0"))
                .withSubscription(new Attach.Membership(name, true))
                .with(Attach.Option.MARKER);
        return Stream.of(
                        new LinkFrame.Open(
                                1,
                                LinkFrame.Role.PUBLISH,
                                request,
                                null,
                                true,
                                2,
                                new Publisher.Numbering(3, 4),
                                new long[] {5},
                                new long[0]),
                        new LinkFrame.Send(1, LinkFrame.NO_TRANSACTION, 0, List.of(message)),
                        new LinkFrame.Piece(0, 4, new byte[2]),
                        new LinkFrame.Detach(1, EndCause.CLIENT_LOST, 2),
                        new GatewayFrame.Answer(
                                8, new byte[2], List.of(new Delivery(7, 1_000, 5, 1, message)), "no", true, false),
                        new LinkFrame.Settle(1, 6, List.of(new Settlement(0, 2, Outcome.REJECTED, "no"))),
                        new LinkFrame.Deliver(1, List.of(new Delivery(7, 1_000, 0, 0, message))),
                        new LinkFrame.Update(
                                1, List.of(new Receipt(1, 0, WriteOutcome.refused(LinkError.invalid("no")))), 10),
                        new GatewayFrame.Call(8, new byte[2]),
                        new GatewayFrame.Welcome(
                                "group",
                                "A",
                                List.of(new GatewayFrame.Defined(
                                        "prices", StoreSettings.defaults("prices", Kind.CHANNEL, false))),
                                List.of(new GatewayFrame.Subscribed("prices", SubscriptionSettings.of(request), false)),
                                new GatewayFrame.Shared(9, List.of(new AccessEntry(1, 1, new byte[3])))))
                .map(GatewayFrameCodec::encode)
                .toList();
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) {
        PeerFrame frame;
        try {
            frame = GatewayFrameCodec.decode(input);
        } catch (IllegalArgumentException refused) {
            return false;
        }
        byte[] written = GatewayFrameCodec.encode(frame);
        PeerFrame again;
        try {
            again = GatewayFrameCodec.decode(written);
        } catch (IllegalArgumentException e) {
            throw new AssertionError("a frame that was written is refused", e);
        }
        Target.check(Arrays.equals(written, GatewayFrameCodec.encode(again)), "the round trip");
        return true;
    }
}
