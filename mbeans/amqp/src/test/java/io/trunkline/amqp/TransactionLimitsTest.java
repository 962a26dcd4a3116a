package io.trunkline.amqp;

import static io.trunkline.amqp.Controller.accepting;
import static io.trunkline.amqp.Controller.in;
import static io.trunkline.amqp.Node.eventually;
import static io.trunkline.amqp.Peer.rejection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Role;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** An open transaction holds neither its work for ever, nor all the room. */
class TransactionLimitsTest {
    @RegisterExtension
    final Node node = new Node();

    private static final String TIMEOUT = "amqp:transaction:timeout";
    private static final int BUDGET_BYTES = 4 << 20;

    private Controller publisher(String container) throws IOException {
        Peer peer = node.connect().open(new Open().setContainerId(container)).begin(100);
        peer.attach(Peer.sender(0, "a"));
        return Controller.attach(peer);
    }

    @Test
    void timeoutRollsBackFreesTheMemoryAndRefusesTheCommit() throws IOException {
        node.listener.setTransactionTimeoutMillis(500);
        Probe probe = node.start().probe("a");
        ProbeBroker services = node.brokerServices();
        Controller control = publisher("one");
        Peer peer = control.peer().consume(Peer.receiver(1, "a"), probe, 2);
        Binary idle = control.declare();
        Binary id = control.declare();
        peer.write(
                Peer.frame(new Disposition()
                        .setRole(Role.RECEIVER)
                        .setFirst(0)
                        .setSettled(true)
                        .setState(accepting(id))),
                peer.transferFrame(peer.delivery(0).setSettled(true).setState(in(id)), Peer.message(50_000)));

        eventually(() -> assertThat(services.steps(1)).containsExactlyInAnyOrder("ACCEPTED 0", "send", "aborted"));
        eventually(() -> assertThat(node.router.getMemoryUsedBytes()).isLessThan(1000));
        assertThat(node.listener.getTransactionBytes()).isZero();
        assertThat(node.listener.getTransactionsTimedOut()).isOne();

        rejection(control.post(id, Peer.message(20)), "amqp:transaction:rollback");
        peer.settle(1, 1, accepting(id));
        assertThat(rejection(control.commit(id), TIMEOUT).getDescription())
                .contains("rolled back", "TransactionTimeoutMillis", "500 ms");
        assertThat(services.steps(2)).as("later work is never applied").containsExactly("ACCEPTED 1", "aborted");
        assertThat(probe.settlements).isEmpty();
        assertThat(control.commit(idle)).as("one without work has no age").isInstanceOf(Accepted.class);
    }

    @Test
    void jmsHearsOfARollbackAndOthersGetTheMessageMeanwhile(@TempDir Path data) throws Exception {
        node.listener.setTransactionTimeoutMillis(1000);
        node.startWithBroker(data);
        Connection connection = node.closeLater(
                new JmsConnectionFactory("amqp://127.0.0.1:" + node.port() + "?jms.prefetchPolicy.all=0")
                        .createConnection());
        connection.start();
        Session plain = connection.createSession();
        Session slow = connection.createSession(Session.SESSION_TRANSACTED);
        Queue queue = plain.createQueue("work");
        plain.createProducer(queue).send(plain.createTextMessage("job"));
        assertThat(slow.createConsumer(queue).receive(20_000)).isNotNull();

        assertThat(plain.createConsumer(queue).receive(20_000).getJMSRedelivered())
                .isTrue();

        assertThatThrownBy(slow::commit)
                .isInstanceOf(TransactionRolledBackException.class)
                .hasMessageContaining("TransactionTimeoutMillis");
        slow.commit();
    }

    /** Returns the bytes that the node took. */
    private static int fill(Controller control, Binary id, int mostBytes) throws IOException {
        int bytes = 0;
        while (bytes < mostBytes && control.post(id, Peer.message(1024 - 128)) instanceof Accepted) {
            bytes += 1024;
        }
        return bytes;
    }

    @Test
    void oneConnectionGetsAQuarterOfTheBudgetAndLeavesRoomForOthers(@TempDir Path data) throws Exception {
        node.router.setMemoryLimitBytes(BUDGET_BYTES);
        node.startWithBroker(data);
        Controller greedy = publisher("greedy");
        Binary largest = greedy.declare();
        assertThat(fill(greedy, largest, BUDGET_BYTES / 4)).isEqualTo(BUDGET_BYTES / 4);
        assertThat(fill(greedy, greedy.declare(), BUDGET_BYTES))
                .as("its second transaction")
                .isZero();
        Controller second = publisher("second");
        assertThat(fill(second, second.declare(), BUDGET_BYTES)).isBetween(200 << 10, BUDGET_BYTES / 12);

        Controller modest = publisher("modest");
        Binary small = modest.declare();
        assertThat(fill(modest, small, 100 << 10)).isEqualTo(100 << 10);
        assertThat(modest.commit(small)).isInstanceOf(Accepted.class);
        assertThat(greedy.commit(largest)).isInstanceOf(Accepted.class);
    }
}
