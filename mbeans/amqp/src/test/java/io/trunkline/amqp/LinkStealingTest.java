package io.trunkline.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.outcome.EndCause;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Open;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A link's name is in use once for each container and direction (AMQP 1.0, section 2.6.1). */
class LinkStealingTest {
    @RegisterExtension
    final Node node = new Node();

    private static final String STOLEN = "amqp:link:stolen";

    @Test
    void anotherSessionStealsIt() throws IOException {
        Probe probe = node.start().probe("a");
        Peer peer = node.session("peer").consume(Peer.receiver(0, "a"), probe, 1);

        peer.write(Peer.frame(0, 1, Peer.encode(Peer.beginning(1)))).expect(Begin.class);
        peer.write(Peer.frame(0, 1, Peer.encode(Peer.receiver(0, "a"))));

        peer.expectDetach(STOLEN);
        assertThat(peer.expect(Attach.class).getSource()).isNotNull();
        assertThat(probe.detaches).containsExactly(EndCause.NODE);
    }

    @Test
    void anotherConnectionStealsAPublishersLink() throws IOException {
        Probe probe = node.start().probe("a");
        Peer first = node.session("peer");
        first.attach(Peer.sender(0, "a"));
        Peer second = node.session("peer");

        second.attach(Peer.sender(0, "a"));

        first.expectDetach(STOLEN);
        assertThat(probe.inletDetaches).containsExactly(EndCause.NODE);
        assertThat(second.publish(Peer.message(20))).isInstanceOf(Accepted.class);
    }

    private static Attach subscription(String... capabilities) {
        Source source = new Source()
                .setAddress("news")
                .setCapabilities(Stream.of(capabilities).map(Symbol::valueOf).toArray(Symbol[]::new))
                .setDurable(TerminusDurability.UNSETTLED_STATE)
                .setExpiryPolicy(TerminusExpiryPolicy.NEVER);
        return Peer.receiver(0, null).setSource(source);
    }

    @Test
    void durableSubscriptionMovesToTheNewerConnection(@TempDir Path data) throws Exception {
        Peer holder = node.startWithBroker(data).session();
        holder.attach(subscription("topic"));

        for (int i = 0; i < 20; i++) {
            Peer next = node.session("peer");
            assertThat(next.attach(subscription("topic")).getSource()).isNotNull();
            holder.expectDetach(STOLEN);
            holder.send(new Detach().setHandle(0).setClosed(true)).roundTrip();
            holder = next;
        }
    }

    @Test
    void otherContainersAndSharedSubscriptionsAreLeftAlone() throws IOException {
        Probe probe = node.start().probe("news");
        node.session("peer").attach(Peer.receiver(1, "news"));
        node.connect().open(new Open().setContainerId("other")).begin(1).attach(Peer.receiver(1, "news"));
        node.session("peer").attach(subscription("topic", "shared"));
        node.session("peer").attach(subscription("topic", "shared"));

        assertThat(probe.detaches).isEmpty();
    }

    @Test
    void anotherUserWithTheSameContainerIdStealsNothing(@TempDir Path data) throws Exception {
        node.startWithBroker(data).broker.access().addUser("ann", "a secret of ann");
        Probe probe = node.probe("a");
        Peer anonymous = node.session("peer");
        anonymous.attach(Peer.receiver(0, "a"));

        Peer ann =
                node.connect().logIn("ann", "a secret of ann").open(new Open()).begin(1);

        assertThat(ann.attach(Peer.receiver(0, "a")).getSource()).isNotNull();
        anonymous.roundTrip();
        assertThat(probe.detaches).isEmpty();
    }
}
