package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslMechanisms;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Open;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardTest implements AccessGuard.Rules {
    private static final String UNAUTHORIZED = "amqp:unauthorized-access";

    @RegisterExtension
    final Node node = new Node();

    private final CompletableFuture<Optional<String>> verdict = new CompletableFuture<>();
    private final List<String> logins = new CopyOnWriteArrayList<>();

    /** Rights as in {@code PEEK a}, and users. */
    private final Set<String> denied = ConcurrentHashMap.newKeySet();

    private Probe probe;

    @Override
    public CompletableFuture<Optional<String>> logIn(String name, String password, String host) {
        logins.add(String.join(" ", name, password, host));
        return verdict;
    }

    @Override
    public boolean knows(String user) {
        return !denied.contains(user);
    }

    @Override
    public Optional<LinkError> refusal(Caller caller, Right right, String address) {
        return Optional.of(right + " " + address).filter(denied::contains).map(LinkError::unauthorized);
    }

    @BeforeEach
    void start() {
        probe = node.start().probe("a");
        deny();
    }

    private void deny(String... more) {
        denied.addAll(List.of(more));
        node.router.runtime().guard().enforce(this);
    }

    /** With all that a client may send without waiting. */
    private Peer greet(String response) throws IOException {
        Peer peer = node.connect()
                .write(
                        Peer.SASL,
                        HandshakeTest.init("PLAIN", response),
                        Peer.AMQP,
                        Peer.frame(new Open().setContainerId("c")));
        peer.header();
        peer.expect(SaslMechanisms.class);
        return peer;
    }

    private static Peer admitted(Peer peer) throws IOException {
        assertThat(peer.expect(SaslOutcome.class).getCode()).isEqualTo(SaslCode.OK);
        peer.header();
        peer.expect(Open.class);
        return peer.begin(100);
    }

    private Peer ann() throws IOException {
        verdict.complete(Optional.of("ann"));
        return admitted(greet("\0ann\0secret"));
    }

    @Test
    void nothingIsReadUntilTheLoginIsAnsweredAndNobodyElseWaits() throws IOException {
        Peer peer = greet("ann\0ann\0secret");
        eventually(() -> assertThat(logins).containsExactly("ann secret 127.0.0.1"));
        for (int i = 0; i < node.router.getLanes(); i++) {
            node.session();
        }
        assertThat(node.listener.getConnectionCount()).isEqualTo(node.router.getLanes());

        verdict.complete(Optional.of("ann"));
        admitted(peer).attach(Peer.sender(0, "a"));

        eventually(() -> assertThat(probe.attaches).hasSize(1));
        assertThat(probe.attaches.get(0).caller())
                .returns("ann", Caller::user)
                .returns("127.0.0.1", Caller::host)
                .returns("c", Caller::container);
    }

    @ParameterizedTest
    @CsvSource({"wrong, AUTH", "busy, SYS_TEMP", "impostor, AUTH"})
    void failedLoginEndsTheConnection(String how, SaslCode code) throws IOException {
        switch (how) {
            case "wrong" -> verdict.complete(Optional.empty());
            case "busy" -> verdict.completeExceptionally(new IllegalStateException());
            default -> verdict.complete(Optional.of("ann"));
        }

        Peer peer = greet((how.equals("impostor") ? "bob" : "") + "\0ann\0secret");

        assertThat(peer.expect(SaslOutcome.class).getCode()).isEqualTo(code);
        peer.expectHangUp();
        assertThat(node.listener.getLastFailure()).doesNotContain("ann", "secret");
    }

    @Test
    void messagesAreStampedAndAForgedUserIdIsRejected() throws IOException {
        Peer peer = ann();
        peer.attach(Peer.sender(0, "a"));

        Peer.rejection(peer.publish(Peer.sections(new Properties().setUserId("bob".getBytes(UTF_8)))), UNAUTHORIZED);
        assertThat(peer.publish(Peer.sections(new Properties().setUserId("ann".getBytes(UTF_8)))))
                .isInstanceOf(Accepted.class);

        assertThat(probe.messages).singleElement().returns("ann", message -> message.stamp()
                .user());
    }

    @Test
    void attachWithoutTheRightNeverReachesTheAddressSpace() throws IOException {
        deny("PUBLISH a", "SUBSCRIBE a");
        node.brokerServices()
                .subscriptions
                .put(
                        new io.trunkline.messaging.spi.link.Attach.SubscriptionName("c", "s", true),
                        io.trunkline.messaging.spi.link.Attach.to("a", Wants.CHANNEL, Caller.inProcess("")));
        node.probe("b");
        Source elsewhere = new Source()
                .setAddress("b")
                .setDurable(TerminusDurability.CONFIGURATION)
                .setExpiryPolicy(TerminusExpiryPolicy.NEVER);
        Peer peer = ann();

        for (Attach request : List.of(
                Peer.sender(1, "a"),
                Peer.receiver(2, "a?after=0"),
                Peer.receiver(3, null).setName("s").setSource(null),
                Peer.receiver(4, null).setName("s").setSource(elsewhere))) {
            peer.attach(request);
            peer.expectDetach(UNAUTHORIZED);
        }
        peer.attach(Peer.sender(0, null));
        Peer.rejection(peer.publish(Peer.sections(new Properties().setTo("a"))), UNAUTHORIZED);

        assertThat(probe.attaches).isEmpty();
    }

    @ParameterizedTest(name = "a store that is no {0}, asked for as {1}, without {2}")
    @CsvSource({
        "CHANNEL, queue, SUBSCRIBE, true",
        "CHANNEL, queue, PEEK, false",
        "CHANNEL, any, SUBSCRIBE, true",
        "CHANNEL, any, PEEK, false",
        "QUEUE, topic, SUBSCRIBE, false",
        "QUEUE, topic, PEEK, true",
        "QUEUE, any, SUBSCRIBE, false",
        "QUEUE, any, PEEK, true"
    })
    void copyingNeedsPeekOfAQueueAndSubscribeOfAChannel(Wants isNot, String kind, String lacks, boolean allowed)
            throws IOException {
        probe.refuses = isNot;
        deny(lacks + " a");
        Peer peer = node.session();

        Attach answer = peer.attach(Peer.receiver(0, null)
                .setSource(new Source()
                        .setAddress("a")
                        .setDistributionMode(Symbol.valueOf("copy"))
                        .setCapabilities(Symbol.valueOf(kind))));

        assertThat(answer.hasSource()).isEqualTo(allowed);
        if (!allowed) {
            peer.expectDetach(UNAUTHORIZED);
        }
    }

    @Test
    void changeClosesJustWhatHasLostItsRight() throws IOException {
        Peer bystander = node.session();
        Peer peer = ann();
        peer.attach(Peer.sender(0, "a"));
        peer.attach(Peer.receiver(1, "a?after=0"));

        deny("SUBSCRIBE a");
        assertThat(peer.expect(Detach.class).getHandle()).isOne();
        assertThat(peer.publish(Peer.message(20))).isInstanceOf(Accepted.class);
        deny("PUBLISH a");
        peer.transfer(peer.delivery(0), Peer.message(20)).expectDetach(UNAUTHORIZED);
        deny("ann");
        peer.expectClose(UNAUTHORIZED);

        assertThat(probe.messages).hasSize(1);
        bystander.roundTrip();
    }
}
