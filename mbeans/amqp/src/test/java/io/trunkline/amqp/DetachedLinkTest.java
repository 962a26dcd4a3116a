package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Open;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Links that are detached and not closed (AMQP 1.0, sections 2.7.6 and 3.5.10). */
class DetachedLinkTest {
    @RegisterExtension
    final Node node = new Node();

    private Probe probe;
    private Peer peer;

    private void detachHolding(Attach request, int deliveries) throws IOException {
        probe = node.start().probe("a");
        peer = node.session().consume(request, probe, deliveries);
        assertThat(peer.send(new Detach().setHandle(0)).expect(Detach.class).getClosed())
                .isFalse();
    }

    @Test
    void outcomesStillCountAndNothingMoreIsAskedFor() throws IOException {
        detachHolding(Peer.receiver(0, "a"), 2);
        assertThat(probe.limit).isEqualTo(2);
        probe.deliver(1, Peer.message(20));

        peer.settle(1, 1, Released.getInstance()).roundTrip();
        assertThat(probe.detaches).isEmpty();
        peer.settle(0, 0, Accepted.getInstance());

        eventually(() -> assertThat(probe.detaches).containsExactly(EndCause.CLIENT_REQUEST));
        assertThat(probe.outcomes()).containsExactly(Outcome.ACCEPTED, Outcome.RELEASED);
        assertThat(probe.firstUnsent).isEqualTo(2);
        eventually(() -> assertThat(node.listener.getLinkCount()).isZero());
    }

    @ParameterizedTest
    @CsvSource({"time, CLIENT_REQUEST", "session, CLIENT_REQUEST", "attach, CLIENT_REQUEST", "store, NODE"})
    void deliveriesAreNotHeldForEver(String end, EndCause cause) throws IOException {
        node.listener.setDetachedLinkTimeoutMillis(end.equals("time") ? 50 : Integer.MAX_VALUE);
        detachHolding(Peer.receiver(0, "a"), 1);

        switch (end) {
            case "session" -> peer.send(new End());
            case "attach" -> node.session("peer").attach(Peer.receiver(0, "a"));
            case "store" -> probe.subscriber.closed(LinkError.deleted("gone"));
            default -> {}
        }

        eventually(() -> assertThat(probe.detaches).containsExactly(cause));
        assertThat(probe.settlements).isEmpty();
    }

    @Test
    void qpidJmsGivesItsPrefetchBackAtOnce() throws IOException {
        probe = node.start().probe("a");
        peer = node.connect()
                .open(new Open().setProperties(Map.of(Symbol.valueOf("product"), "QpidJMS")))
                .begin(100)
                .consume(Peer.receiver(0, "a"), probe, 1);

        peer.send(new Detach().setHandle(0)).expect(Detach.class);

        assertThat(probe.detaches).containsExactly(EndCause.CLIENT_REQUEST);
    }

    private static Attach sharedDurable(String name) {
        Source source = new Source()
                .setAddress("a")
                .setCapabilities(Symbol.valueOf("topic"), Symbol.valueOf("shared"))
                .setDurable(TerminusDurability.UNSETTLED_STATE)
                .setExpiryPolicy(TerminusExpiryPolicy.NEVER);
        return Peer.receiver(0, null).setName(name).setSource(source);
    }

    @Test
    void detachedConsumerDoesNotKeepItsClientFromUnsubscribing() throws IOException {
        detachHolding(sharedDurable("s|2"), 1);
        probe.unsubscribed.complete(Optional.empty());
        peer.attach(sharedDurable("s"));

        peer.send(new Detach().setHandle(0).setClosed(true)).expect(Detach.class);

        assertThat(probe.detaches).hasSize(2);
    }

    private String attachDynamic() throws IOException {
        return peer.attach(Peer.receiver(0, null).setSource(new Source().setDynamic(true)))
                .getSource()
                .getAddress();
    }

    @ParameterizedTest
    @ValueSource(strings = {"address", "dynamic", "no source"})
    void dynamicNodeStaysUntilItsLinkIsAttachedAgainAndClosed(String how) throws IOException {
        ProbeBroker services = node.start().brokerServices();
        peer = node.session();
        String address = attachDynamic();
        peer.send(new Detach().setHandle(0)).expect(Detach.class);
        peer.attach(Peer.receiver(1, address));
        peer.send(new Detach().setHandle(1).setClosed(true)).expect(Detach.class);

        Source source =
                switch (how) {
                    case "address" -> new Source().setAddress(address);
                    case "dynamic" -> new Source().setDynamic(true);
                    default -> null;
                };
        assertThat(peer.attach(Peer.receiver(0, null).setSource(source))
                        .getSource()
                        .getAddress())
                .isEqualTo(address);
        assertThat(services.temporaries).containsOnlyKeys(address);

        peer.send(new Detach().setHandle(0).setClosed(true)).expect(Detach.class);
        assertThat(services.temporaries).isEmpty();
    }

    @Test
    void dynamicNodeOfADetachedLinkGoesWithItsSession() throws IOException {
        ProbeBroker services = node.start().brokerServices();
        peer = node.session();
        String address = attachDynamic();
        peer.send(new Detach().setHandle(0)).expect(Detach.class);
        peer.roundTrip();
        assertThat(services.temporaries).containsOnlyKeys(address);

        peer.send(new End()).expect(End.class);

        assertThat(services.temporaries).isEmpty();
    }
}
