package io.trunkline.cluster.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.model.Keying;
import io.trunkline.broker.spi.model.RedeliveryDelay;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.StoreSettings.StoreType;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher.Numbering;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.peering.spi.frame.RouterTarget;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GatewayFrameCodecTest {
    private static final Attach.SubscriptionName NAME = new Attach.SubscriptionName("shop", "audit", true);
    private static final LinkError ERROR = new LinkError("amqp:x", "é");
    private static final Caller CALLER = new Caller("ann", "host", "shop", "who", -5, true);

    private static Message message(String user, int bodyBytes) {
        var bytes = ByteBuffer.allocate(8 + bodyBytes).put(new byte[] {0, 0x53, 0x75, (byte) 0xB0});
        return Message.parse(bytes.putInt(bodyBytes).array(), new PublisherStamp(user));
    }

    /** Every kind of frame, every constant of an enum, and each optional field both present and absent. */
    private static List<PeerFrame> samples() {
        List<PeerFrame> all = new ArrayList<>(ofLinks());
        all.addAll(ofLines());
        Attach plain = Attach.to("q", Attach.Wants.ANY, CALLER);
        Stream.of(
                        Stream.of(Attach.Wants.values()).map(it -> Attach.to("q", it, CALLER)),
                        Stream.of(StartPosition.Kind.values()).map(it -> plain.withStart(new StartPosition(it, 9))),
                        Stream.of(Attach.Option.values()).map(plain::with))
                .flatMap(requests -> requests)
                .forEach(it -> all.add(new LinkFrame.Open(
                        1, LinkFrame.Role.SUBSCRIBE, it, null, false, 0, null, new long[0], new long[0])));
        Stream.of(EndCause.values()).forEach(it -> all.add(new LinkFrame.Detach(1, it, Long.MAX_VALUE)));
        Stream.of(Outcome.values())
                .forEach(it -> all.add(new LinkFrame.Settle(1, 0, List.of(new Settlement(2, 3, it, null)))));
        Stream.of(StoreType.values()).forEach(it -> all.add(queue(it, WhenFull.BLOCK)));
        Stream.of(WhenFull.values()).forEach(it -> all.add(queue(StoreType.MIXED, it)));
        return all;
    }

    private static PeerFrame queue(StoreType type, WhenFull whenFull) {
        var delay = new RedeliveryDelay(0, 0);
        return new GatewayFrame.Defined(
                "q",
                new StoreSettings("q", Kind.QUEUE, type, 0, 0, 0, whenFull, "", 0, delay, true, Keying.NONE, null));
    }

    private static List<PeerFrame> ofLinks() {
        Attach request = Attach.to("é", Attach.Wants.CHANNEL, CALLER)
                .withSelector(Selector.parse("a = 1"))
                .withSubscription(new Attach.Membership(NAME, true))
                .with(Attach.Option.MARKER)
                .with(Attach.Option.DELTA);
        return List.of(
                new LinkFrame.Open(
                        1,
                        LinkFrame.Role.UNSUBSCRIBE,
                        request,
                        new RouterTarget("B", 2, true, false, true),
                        false,
                        0,
                        null,
                        new long[0],
                        new long[0]),
                new LinkFrame.Open(
                        1,
                        LinkFrame.Role.PUBLISH,
                        request,
                        new RouterTarget("C", 0, false, true, false),
                        false,
                        0,
                        null,
                        new long[0],
                        new long[0]),
                new LinkFrame.Consumed(1, List.of(new Settlement(2, 3, Outcome.RELEASED, null)), 4),
                new LinkFrame.Open(
                        1,
                        LinkFrame.Role.PUBLISH,
                        request,
                        null,
                        true,
                        2,
                        new Numbering(-3, 4),
                        new long[] {5, -6},
                        new long[] {7}),
                new LinkFrame.Send(
                        1, 2, 3, List.of(message("ann", 1), message("ann", 2), message("bob", 3), message("ann", 4))),
                new LinkFrame.Send(1, 0, 0, List.of()),
                new LinkFrame.Update(
                        1,
                        List.of(
                                new Receipt(2, 3, WriteOutcome.ACCEPTED),
                                new Receipt(4, -1, WriteOutcome.refused(ERROR))),
                        5),
                new LinkFrame.Deliver(
                        1,
                        List.of(
                                new Delivery(2, 3, 4, 5, message("ann", 1)),
                                new Delivery(6, 0, 0, 0, message("bob", 2)))),
                new LinkFrame.Settle(
                        1,
                        2,
                        List.of(
                                new Settlement(3, 4, Outcome.REJECTED, "no"),
                                new Settlement(7, 1, Outcome.REJECTED, ""))),
                new LinkFrame.Flow(1, 2, true),
                new LinkFrame.Written(1, 2),
                new LinkFrame.Written(1, 0),
                new LinkFrame.Reserve(1, 2),
                new LinkFrame.Reserved(1),
                new LinkFrame.ClientLost(1),
                new LinkFrame.Sync(1),
                new LinkFrame.Synced(1, new WriteOutcome(WriteOutcome.Kind.UNKNOWN, ERROR)),
                new LinkFrame.Opened(1, 2, -1, true),
                new LinkFrame.Postponed(1, 2),
                new LinkFrame.Drained(1, 2),
                new LinkFrame.Closed(1, ERROR));
    }

    private static List<PeerFrame> ofLines() {
        var keying = new Keying(List.of(new Keying.Key("id", 1)), true);
        var defined = new GatewayFrame.Defined(
                "c",
                new StoreSettings(
                        "c",
                        Kind.CHANNEL,
                        StoreType.PERSISTENT,
                        1,
                        2,
                        3,
                        WhenFull.REJECT,
                        "dead",
                        4,
                        new RedeliveryDelay(5, 6),
                        false,
                        keying,
                        "ann,shop"));
        var subscribed = new GatewayFrame.Subscribed(
                "c", new SubscriptionSettings(NAME, true, Selector.parse("a = 1"), false, Set.of("ann", "bob")), false);
        var shared = new GatewayFrame.Shared(
                -1,
                List.of(
                        new AccessEntry(1, 2, new byte[] {3}),
                        new AccessEntry(2, 3, new byte[0]),
                        new AccessEntry(2, 4, null)));
        return List.of(
                new GatewayFrame.Beat(),
                new GatewayFrame.Hello(-1),
                new LinkFrame.Piece(1, 2, new byte[] {3}),
                new LinkFrame.Room(1, 2),
                new LinkFrame.Commit(1),
                new LinkFrame.RollBack(1, EndCause.NODE),
                new LinkFrame.Forget(1),
                new GatewayFrame.Call(1, new byte[] {2}),
                new GatewayFrame.Received(1),
                new LinkFrame.SendLimits(1, 2),
                new GatewayFrame.Welcome("group", "A", List.of(defined), List.of(subscribed), shared),
                new GatewayFrame.Defined("c", null),
                new GatewayFrame.Subscribed("c", new SubscriptionSettings(NAME, false, null, true, Set.of()), true),
                shared,
                new LinkFrame.Ended(1, WriteOutcome.ACCEPTED),
                new GatewayFrame.Answer(
                        1, new byte[] {2}, List.of(new Delivery(3, 4, 5, 6, message("ann", 1))), null, false, true),
                new GatewayFrame.Answer(1, new byte[0], List.of(), "no", true, false));
    }

    private static Stream<Class<?>> kindsOf(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(GatewayFrameCodecTest::kindsOf)
                : Stream.of(type);
    }

    @Test
    void everyKindOfFrameComesBackAsItWas() {
        assertThat(samples().stream().<Class<?>>map(PeerFrame::getClass))
                .containsAll(Stream.of(GatewayFrame.class, LinkFrame.class)
                        .flatMap(GatewayFrameCodecTest::kindsOf)
                        .toList());
        for (PeerFrame frame : samples()) {
            byte[] bytes = GatewayFrameCodec.encode(frame);
            PeerFrame decoded = GatewayFrameCodec.decode(bytes);
            Arrays.fill(bytes, (byte) 0);
            assertThat(decoded)
                    .hasSameClassAs(frame)
                    .usingRecursiveComparison()
                    .withEqualsForType((a, b) -> a.text().equals(b.text()), Selector.class)
                    .withEqualsForType((a, b) -> a.user().equals(b.user()), PublisherStamp.class)
                    .isEqualTo(frame);
        }
    }

    /** Other bytes need a new version. The present ones are left in {@code target/frames.txt}. */
    @Test
    void framesKeepTheBytesOfTheirVersion() throws IOException {
        List<String> lines = samples().stream()
                .map(GatewayFrameCodec::encode)
                .map(HexFormat.of()::formatHex)
                .toList();
        Files.write(Path.of("target/frames.txt"), lines);
        assertThat(lines)
                .containsExactlyInAnyOrderElementsOf(Files.readAllLines(Path.of("src/test/resources/frames-4.txt")));
    }

    @Test
    void aFrameThatEndsEarlyIsRefused() {
        for (PeerFrame frame : samples()) {
            byte[] whole = GatewayFrameCodec.encode(frame);
            for (int length = 0; length < whole.length; length++) {
                byte[] cut = Arrays.copyOf(whole, length);
                assertThatThrownBy(() -> GatewayFrameCodec.decode(cut)).isInstanceOf(IllegalArgumentException.class);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "010001, 'a frame has version 1, and this release speaks 4'",
        "04f80701, of an unknown kind",
        "040a03f80701, of an unknown kind",
        "040a05d201020809, EndCause is missing or unknown",
        "040a03d20100, EndCause is missing or unknown",
        "040a052203120101, do not match its 0 messages",
        "040a0842061affffffff07, malformed",
        "040a08220612ffffffff07, malformed",
        "040a06e203030a01ff, malformed"
    })
    void malformedFramesAreRefusedWithTheReason(String hex, String reason) {
        assertThatThrownBy(() -> GatewayFrameCodec.decode(HexFormat.of().parseHex(hex)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void eachDirectionCopiesAMessageOnce() {
        Message message = message("ann", 100_000);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        for (PeerFrame frame : List.<PeerFrame>of(
                new LinkFrame.Send(1, 0, 0, Collections.nCopies(10, message)),
                new LinkFrame.Deliver(1, Collections.nCopies(10, new Delivery(1, 2, 0, 0, message))),
                new LinkFrame.Piece(0, 2_000_000, new byte[1_000_000]))) {
            // This loads the classes.
            GatewayFrameCodec.decode(GatewayFrameCodec.encode(frame));
            long start = threads.getCurrentThreadAllocatedBytes();
            byte[] bytes = GatewayFrameCodec.encode(frame);
            long encoded = threads.getCurrentThreadAllocatedBytes();
            GatewayFrameCodec.decode(bytes);
            long decoded = threads.getCurrentThreadAllocatedBytes();

            assertThat(encoded - start).isBetween(1_000_000L, 1_100_000L);
            assertThat(decoded - encoded).isBetween(1_000_000L, 1_100_000L);
        }
    }
}
