package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Attach.Membership;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.DeleteOnNoLinks;
import org.apache.qpid.protonj2.types.messaging.DeleteOnNoMessages;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Subscriptions and dynamic nodes. */
class TerminusTest {
    @RegisterExtension
    final Node node = new Node();

    private Probe probe;
    private ProbeBroker services;
    private Peer peer;

    @BeforeEach
    void start() throws IOException {
        probe = node.start().probe("a");
        services = node.brokerServices();
        peer = node.session();
    }

    private static Attach subscription(String name, boolean durable, String capabilities) {
        Source source = new Source()
                .setAddress("a")
                .setCapabilities(
                        Stream.of(capabilities.split(" ")).map(Symbol::valueOf).toArray(Symbol[]::new));
        if (durable) {
            source.setDurable(TerminusDurability.UNSETTLED_STATE).setExpiryPolicy(TerminusExpiryPolicy.NEVER);
        }
        return Peer.receiver(0, null).setName(name).setSource(source);
    }

    private static Detach close(int handle) {
        return new Detach().setHandle(handle).setClosed(true);
    }

    @ParameterizedTest
    @CsvSource({
        "s|2, true, topic, peer, s|2, false",
        "s|2, true, topic shared, peer, s, true",
        "s|global, true, topic shared global, '', s, true",
        "s|volatile1, false, topic shared, peer, s, true"
    })
    void sourceNamesItsSubscription(
            String link, boolean durable, String capabilities, String container, String name, boolean shared)
            throws IOException {
        Source answer = peer.attach(subscription(link, durable, capabilities)).getSource();

        assertThat(answer.getCapabilities()).extracting(Symbol::toString).containsExactly(capabilities.split(" "));
        assertThat(answer.getExpiryPolicy() == TerminusExpiryPolicy.NEVER).isEqualTo(durable);
        eventually(() -> assertThat(probe.attaches).hasSize(1));
        assertThat(probe.attaches.get(0).subscription())
                .isEqualTo(new Membership(new SubscriptionName(container, name, durable), shared));
    }

    @Test
    void durableSourceOfAQueueIsAPlainConsumer() throws IOException {
        probe.refuses = Wants.CHANNEL;

        assertThat(peer.attach(subscription("s", true, "any")).getSource().getDurable())
                .isEqualTo(TerminusDurability.NONE);

        peer.send(close(0)).expect(Detach.class);
        assertThat(probe.unsubscribes).hasValue(0);
    }

    @Test
    void detachKeepsAndCloseIsAnsweredWithTheResultOfDeleting() throws IOException {
        peer.attach(subscription("s", true, "topic"));
        peer.send(new Detach().setHandle(0)).expect(Detach.class);
        assertThat(probe.unsubscribes).hasValue(0);
        peer.attach(subscription("s", true, "topic"));

        peer.send(close(0));
        assertThat(peer.attach(Peer.receiver(0, "a")).getHandle())
                .as("ours is still in use")
                .isOne();
        probe.unsubscribed.complete(Optional.of(LinkError.locked("in use")));

        peer.expectDetach("amqp:resource-locked");
    }

    @Test
    void linkWithoutASourceResumesAndMayCloseBeforeItIsAnswered() throws IOException {
        var name = new SubscriptionName("", "s", true);
        services.subscriptions.put(
                name,
                io.trunkline.messaging.spi.link.Attach.to("a", Wants.CHANNEL, Caller.inProcess(""))
                        .withSelector(Selector.parse("x = 1"))
                        .withSubscription(new Membership(name, true)));
        probe.answersAttaches = false;
        probe.unsubscribed.complete(Optional.empty());

        peer.send(Peer.receiver(0, null)
                .setName("s|global")
                .setSource(null)
                .setDesiredCapabilities(Symbol.valueOf("shared"), Symbol.valueOf("global")));
        peer.send(close(0)).roundTrip();
        eventually(() -> assertThat(probe.attaches).hasSize(1));
        probe.subscriber.attached(probe);

        Source source = peer.expect(Attach.class).getSource();
        assertThat(source.getAddress()).isEqualTo("a");
        assertThat(source.getFilter()).containsOnlyKeys(Symbol.valueOf("jms-selector"));
        assertThat(peer.expect(Detach.class).getError()).isNull();
        assertThat(probe.unsubscribes).hasValue(1);
    }

    private String dynamicTarget(int handle, Object policy) throws IOException {
        Target target = new Target()
                .setDynamic(true)
                .setCapabilities(Symbol.valueOf("temporary-topic"))
                .setDynamicNodeProperties(Map.of(Symbol.valueOf("lifetime-policy"), policy));
        Target answer = peer.attach(Peer.sender(handle, null).setTarget(target)).getTarget();
        return answer.getAddress();
    }

    @Test
    void dynamicNodeLivesAsItsPolicySays() throws IOException {
        String plain = peer.attach(Peer.receiver(0, null).setSource(new Source().setDynamic(true)))
                .getSource()
                .getAddress();
        String linked = dynamicTarget(1, DeleteOnNoLinks.getInstance());
        String filled = dynamicTarget(2, DeleteOnNoMessages.getInstance());
        peer.attach(Peer.receiver(3, linked));
        assertThat(services.temporaries)
                .isEqualTo(Map.of(plain, Wants.ANY, linked, Wants.CHANNEL, filled, Wants.CHANNEL));

        for (int handle = 0; handle < 3; handle++) {
            peer.send(close(handle)).expect(Detach.class);
        }
        assertThat(services.temporaries).containsOnlyKeys(linked, filled);
        peer.send(close(3)).expect(Detach.class);
        assertThat(services.temporaries).containsOnlyKeys(filled);
        peer.close();
        eventually(() -> assertThat(services.temporaries).isEmpty());
    }
}
