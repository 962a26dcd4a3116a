package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.outcome.EndCause;
import java.io.IOException;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A connection that meets a full heap is closed, and everything that it held comes back. */
class OutOfMemoryTest {
    @RegisterExtension
    final Node node = new Node();

    @ParameterizedTest
    @CsvSource({"send, 1", "send, 4", "settle, 1", "settle, 4", "close, 1"})
    void alsoIfTheClosingItselfRunsOutOfMemory(String step, int shortages) throws IOException {
        node.listener.setMemoryWaitMillis(100);
        Probe probe = node.start().probe("a");
        ProbeBroker services = node.brokerServices();
        Peer peer = node.session().consume(Peer.receiver(1, "a"), probe, 2);
        peer.attach(Peer.sender(0, "a"));
        Controller control = Controller.attach(peer);
        control.post(control.declare(), Peer.message(100));
        peer.roundTrip();

        probe.shortages.set(shortages);
        switch (step) {
            case "send" -> peer.transfer(peer.delivery(0), Peer.message(100));
            case "settle" -> peer.settle(0, 0, Accepted.getInstance());
            default -> peer.close();
        }

        EndCause cause = step.equals("close") ? EndCause.CLIENT_LOST : EndCause.NODE;
        eventually(() -> {
            assertThat(probe.detaches).containsExactly(cause);
            assertThat(probe.inletDetaches).containsExactly(cause);
            assertThat(services.steps(0)).hasSize(2);
            assertThat(node.listener.getConnectionCount()).isZero();
            assertThat(node.router.getMemoryUsedBytes()).isZero();
        });
        Peer next = node.session();
        next.attach(Peer.sender(0, "a"));
        assertThat(next.publish(Peer.message(100))).isInstanceOf(Accepted.class);
    }
}
