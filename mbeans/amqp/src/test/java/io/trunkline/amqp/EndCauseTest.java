package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static io.trunkline.amqp.Peer.rejection;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.util.List;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The stores hear who has ended a link or a transaction. */
class EndCauseTest {
    @RegisterExtension
    final Node node = new Node();

    private Probe probe;
    private Probe relayed;
    private ProbeBroker services;
    private Peer peer;
    private Controller control;
    private Binary id;

    /** A consumer that holds a delivery, a publisher, a relay and a transaction. */
    private void start(Source source) throws IOException {
        probe = node.start().probe("a");
        relayed = node.probe("b");
        services = node.brokerServices();
        peer = node.session();
        peer.attach(Peer.sender(0, null));
        peer.publish(Peer.to("b"));
        peer.attach(Peer.sender(1, "a"));
        peer.consume(Peer.receiver(2, null).setSource(source.setAddress("a")), probe, 1);
        control = Controller.attach(peer);
        id = control.declare();
    }

    private void assertAllEnded(EndCause cause, String step) {
        eventually(() -> {
            assertThat(probe.detaches).containsExactly(cause);
            assertThat(probe.inletDetaches).containsExactly(cause);
            assertThat(relayed.inletDetaches).containsExactly(cause);
            assertThat(services.steps(0)).containsExactly(step);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "link, false, CLIENT_REQUEST, rollback",
        "session, false, CLIENT_REQUEST, rollback",
        "connection, false, CLIENT_REQUEST, rollback",
        "link, true, CLIENT_LOST, lost",
        "session, true, CLIENT_LOST, lost",
        "connection, true, CLIENT_LOST, lost",
        "socket, false, CLIENT_LOST, lost"
    })
    void clientIsLostUnlessItLeavesWithoutAnError(String what, boolean fails, EndCause cause, String step)
            throws IOException {
        start(new Source());
        ErrorCondition error = fails ? new ErrorCondition("app:crash", "") : null;

        switch (what) {
            case "link" -> {
                for (int handle : List.of(0, 1, 2, Controller.HANDLE)) {
                    peer.send(new Detach().setHandle(handle).setClosed(!fails).setError(error));
                }
            }
            case "session" -> peer.send(new End().setError(error));
            case "connection" -> peer.send(new Close().setError(error));
            default -> peer.close();
        }

        assertAllEnded(cause, step);
    }

    @Test
    void silentClientIsLost() throws IOException {
        node.listener.setIdleTimeoutMillis(1000);
        start(new Source());

        assertAllEnded(EndCause.CLIENT_LOST, "lost");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stop", "violation", "displacement"})
    void whatTheNodeEndsIsNotTheClientsFailureAndGetsNoDefaultOutcome(String how) throws IOException {
        start(new Source().setDefaultOutcome(new Rejected()));

        switch (how) {
            case "stop" -> node.listener.stop();
            case "violation" -> peer.send(new Detach().setHandle(77));
            default -> node.connect().open(ContainerTest.sole(1).setContainerId("peer"));
        }

        assertAllEnded(EndCause.NODE, "aborted");
        assertThat(probe.settlements).isEmpty();
    }

    @Test
    void rollbackOfWhatTheNodeHasFailedIsTheNodes() throws IOException {
        start(new Source());

        rejection(control.post(id, new byte[] {1}), "amqp:decode-error");
        control.rollBack(id);

        assertThat(services.steps(0)).containsExactly("aborted");
    }

    @Test
    void idleRouteThatTheRelayLetsGoWasNotClosedByTheClient() throws IOException {
        start(new Source());

        for (int i = 0; i < 64; i++) {
            node.probe("c" + i);
            peer.publish(Peer.to("c" + i));
        }

        assertThat(relayed.inletDetaches).containsExactly(EndCause.NODE);
    }

    @Test
    void eachConnectionHasItsOwnIdAndSaysWhetherItIsTheSoleOne() throws IOException {
        probe = node.start().probe("a");
        Peer plain = node.session();
        plain.attach(Peer.sender(0, "a"));
        plain.attach(Peer.sender(1, "a"));
        node.connect().open(ContainerTest.sole(0)).begin(1).attach(Peer.sender(0, "a"));

        eventually(() -> assertThat(probe.attaches).hasSize(3));
        List<Caller> callers =
                probe.attaches.stream().map(it -> it.caller()).distinct().toList();
        assertThat(callers).extracting(Caller::soleConnection).containsExactly(false, true);
        assertThat(callers)
                .extracting(Caller::connectionId)
                .doesNotHaveDuplicates()
                .doesNotContain(0L);
    }
}
