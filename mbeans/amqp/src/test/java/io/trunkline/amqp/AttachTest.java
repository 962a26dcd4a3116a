package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.io.IOException;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Role;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AttachTest {
    private static final Symbol OFFSET = Symbol.valueOf("rabbitmq:stream-offset-spec");

    @RegisterExtension
    final Node node = new Node();

    private static Attach from(UnaryOperator<Source> source) {
        return Peer.receiver(0, "a").setSource(source.apply(new Source().setAddress("a")));
    }

    private static Attach filtered(Object descriptor, Object value) {
        return from(
                source -> source.setFilter(Map.of(Symbol.valueOf("f"), new UnknownDescribedType(descriptor, value))));
    }

    static Stream<Arguments> refusals() {
        Symbol selector = Symbol.valueOf("apache.org:selector-filter:string");
        return Stream.of(
                arguments(Peer.sender(0, "missing"), "amqp:not-found", "missing"),
                arguments(Peer.receiver(0, "missing"), "amqp:not-found", "missing"),
                arguments(Peer.receiver(0, "a?colour=red"), "amqp:invalid-field", "colour"),
                arguments(Peer.receiver(0, "a".repeat(513)), "amqp:invalid-field", "512"),
                arguments(Peer.sender(0, "a").setName("n".repeat(513)), "amqp:invalid-field", "512"),
                arguments(Peer.receiver(0, null), "amqp:invalid-field", "address"),
                arguments(filtered(OFFSET, "soon"), "amqp:invalid-field", "soon"),
                arguments(Peer.sender(0, "a").setTarget((Target) null), "amqp:invalid-field", "target"),
                arguments(
                        Peer.sender(0, "a").setTarget(new Target().setDynamic(true)),
                        "amqp:precondition-failed",
                        "broker"),
                arguments(Peer.receiver(0, "a").setSource(null), "amqp:not-found", "durable"),
                arguments(
                        from(source -> source.setCapabilities(Symbol.valueOf("temporary-queue"))),
                        "amqp:not-found",
                        "temporary"),
                arguments(filtered(selector, "x = = 1"), "amqp:invalid-field", "selector"),
                arguments(filtered(selector, 7), "amqp:invalid-field", "string"),
                arguments(filtered(Symbol.valueOf("x:novel"), 1), "amqp:not-implemented", "x:novel"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("refusals")
    void refusalIsAnAttachWithoutTerminusAndADetach(Attach request, String condition, String text) throws IOException {
        Probe probe = node.start().probe("a");
        Peer peer = node.session();

        Attach answer = peer.attach(request);

        assertThat(request.getRole() == Role.SENDER ? answer.hasTargetOrCoordinator() : answer.hasSource())
                .isFalse();
        assertThat(peer.expectDetach(condition).getDescription()).contains(text);
        assertThat(probe.attaches).isEmpty();
        peer.send(new Detach().setHandle(0).setClosed(true));
        assertThat(peer.attach(Peer.receiver(0, "a")).getSource()).isNotNull();
    }

    static Stream<Arguments> offsets() {
        return Stream.of(
                arguments("first", StartPosition.afterId(0)),
                arguments("last", StartPosition.LAST),
                arguments(Symbol.valueOf("next"), StartPosition.NEXT),
                arguments(0, StartPosition.afterId(0)),
                arguments(UnsignedLong.valueOf(7), StartPosition.afterId(6)),
                arguments(1_700_000_000_000L, StartPosition.afterId(1_699_999_999_999L)),
                arguments(new Date(1_700_000_000_000L), StartPosition.fromTime(1_700_000_000_000L)));
    }

    @ParameterizedTest
    @MethodSource("offsets")
    void streamOffsetBecomesTheStart(Object offset, StartPosition start) throws IOException {
        Probe probe = node.start().probe("a");

        Attach answer = node.session().attach(filtered(OFFSET, offset));

        assertThat(answer.getSource().getFilter()).containsOnlyKeys(Symbol.valueOf("f"));
        eventually(() -> assertThat(probe.attaches).singleElement().returns(start, attach -> attach.start()));
    }

    @Test
    void kindBrowsingAndOptionsReachTheDestination() throws IOException {
        Probe probe = node.start().probe("a");
        Peer peer = node.session();

        Source browsed = peer.attach(from(source ->
                        source.setCapabilities(Symbol.valueOf("queue")).setDistributionMode(Symbol.valueOf("copy"))))
                .getSource();
        peer.attach(
                Peer.sender(1, "a").setTarget(new Target().setAddress("a").setCapabilities(Symbol.valueOf("topic"))));
        peer.attach(Peer.receiver(2, "a?after=4"));

        assertThat(browsed.getDistributionMode()).hasToString("copy");
        assertThat(browsed.getOutcomes()).hasSize(4);
        eventually(() -> assertThat(probe.attaches).hasSize(3));
        assertThat(probe.attaches).map(attach -> attach.wants()).containsExactly(Wants.QUEUE, Wants.CHANNEL, Wants.ANY);
        assertThat(probe.attaches)
                .map(attach -> attach.has(io.trunkline.messaging.spi.link.Attach.Option.BROWSE))
                .containsExactly(true, false, false);
        assertThat(probe.attaches.get(2).start()).isEqualTo(StartPosition.afterId(4));
        assertThat(probe.attaches.get(0).caller().description()).startsWith("peer at 127.0.0.1:");
    }

    @Test
    void filtersReachTheDestinationAndAreRepeated() throws IOException {
        Probe probe = node.start().probe("a");
        Map<Symbol, Object> filters = Map.of(
                Symbol.valueOf("mine"), new UnknownDescribedType(UnsignedLong.valueOf(0x468C_0000_0004L), "x = 1"),
                Symbol.valueOf("others"), new UnknownDescribedType(UnsignedLong.valueOf(0x468C_0000_0003L), List.of()));

        Attach answer = node.session().attach(from(source -> source.setFilter(filters)));

        assertThat(answer.getSource().getFilter()).isEqualTo(filters);
        eventually(() -> assertThat(probe.attaches).hasSize(1));
        assertThat(probe.attaches.get(0).selector().text()).isEqualTo("x = 1");
        assertThat(probe.attaches.get(0).options())
                .containsExactly(io.trunkline.messaging.spi.link.Attach.Option.NO_LOCAL);
    }

    @Test
    void secondLinkOfTheSameNameStealsIt() throws IOException {
        node.start().probe("a");
        Peer peer = node.session();
        peer.attach(Peer.receiver(0, "a").setName("same"));
        peer.attach(Peer.sender(1, "a").setName("same"));

        peer.send(Peer.receiver(2, "a").setName("same"));

        peer.expectDetach("amqp:link:stolen");
        assertThat(peer.expect(Attach.class).getHandle()).isEqualTo(2);
        peer.roundTrip();
    }

    @Test
    void linkDetachedBeforeItIsResolvedLetsGoOfItsDestination() throws IOException {
        Probe probe = node.start().probe("a");
        probe.answersAttaches = false;
        Peer peer = node.session()
                .send(Peer.receiver(0, "a"))
                .send(new Detach().setHandle(0).setClosed(true));
        peer.expect(Attach.class);
        assertThat(peer.expect(Detach.class).getClosed()).isTrue();
        eventually(() -> assertThat(probe.attaches).hasSize(1));

        probe.subscriber.attached(probe);

        eventually(() -> assertThat(probe.detaches).containsExactly(EndCause.CLIENT_REQUEST));
        peer.roundTrip();
    }

    @Test
    void destinationClosesALinkAndFramesInFlightAreIgnored() throws IOException {
        Probe probe = node.start().probe("a");
        Peer peer = node.connect().open(new Open().setMaxFrameSize(512)).begin(10);
        peer.attach(Peer.sender(0, "a"));

        probe.publisher.closed(LinkError.deleted("gone ".repeat(500)));

        assertThat(peer.expectDetach("amqp:resource-deleted").getDescription()).startsWith("gone");
        assertThat(peer.frameBytes).isLessThanOrEqualTo(512);
        peer.transfer(peer.delivery(0), Peer.message(20)).roundTrip();
        assertThat(probe.messages).isEmpty();
    }

    @Test
    void linksAndSessionsOfAllConnectionsAreLimited() throws IOException {
        node.listener.setMaxLinks(2);
        node.start().probe("a");
        Peer first = node.session();
        Peer second = node.session();
        first.attach(Peer.receiver(0, "a"));
        first.attach(Peer.receiver(1, "a"));

        second.attach(Peer.receiver(0, "a"));
        assertThat(second.expectDetach("amqp:resource-limit-exceeded").getDescription())
                .contains("MaxLinks");
        node.connect().open(new Open()).send(Peer.beginning(1)).expectClose("amqp:resource-limit-exceeded");

        first.send(new Detach().setHandle(0)).expect(Detach.class);
        assertThat(second.attach(Peer.receiver(1, "a")).getSource()).isNotNull();
    }
}
