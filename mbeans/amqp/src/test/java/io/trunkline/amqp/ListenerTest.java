package io.trunkline.amqp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ListenerTest {
    @RegisterExtension
    final Node node = new Node();

    @Test
    void takenPortFailsTheStartInOneLine() {
        var second = new AmqpListener(node.start().router);
        second.setPort(node.port());

        assertThatThrownBy(second::start)
                .hasMessageStartingWith(
                        "cannot listen for AMQP on 127.0.0.1:" + node.port() + " (Address already in use)")
                .hasNoCause();
        assertThat(second.getBoundPort()).isZero();
    }

    @Test
    void stopTellsClientsAndTheListenerCanStartAgain() throws IOException {
        Peer peer = node.start().session();

        CompletableFuture<Void> stopped = CompletableFuture.runAsync(node.listener::stop);

        peer.expectClose("amqp:connection:forced");
        peer.close();
        stopped.join();
        node.listener.start();
        node.session().roundTrip();
    }

    @Test
    void settingsAndFiguresAreAttributes() throws IOException, JMException {
        MBeanServer server = MBeanServerFactory.newMBeanServer();
        var name = new ObjectName("trunkline:type=Listener,name=amqp");
        server.registerMBean(node.listener, name);
        assertThat(server.getAttribute(name, "Port")).isEqualTo(5672);
        assertThat(server.getAttribute(name, "MaxMessageBytes")).isEqualTo(64 << 20);
        assertThatThrownBy(() -> server.setAttribute(name, new Attribute("MaxFrameBytes", 511)))
                .hasMessageContaining("MaxFrameBytes is 511, and must be from 512 to 65536");

        node.start().probe("a");
        Peer peer = node.session();
        peer.attach(Peer.sender(0, "a"));
        peer.publish(Peer.message(20));

        for (String figure : List.of("ConnectionCount", "SessionCount", "LinkCount", "MessagesReceived")) {
            assertThat(server.getAttribute(name, figure)).as(figure).hasToString("1");
        }
    }

    @Test
    void threadsDoNotGrowWithConnections() throws IOException {
        node.router.setLanes(2);
        node.start().probe("a");
        for (int i = 0; i < 4; i++) {
            node.session().attach(Peer.receiver(0, "a"));
        }
        int threads = ManagementFactory.getThreadMXBean().getThreadCount();

        for (int i = 0; i < 200; i++) {
            node.session().attach(Peer.receiver(0, "a"));
        }

        assertThat(node.listener.getConnectionCount()).isEqualTo(204);
        // Netty has one helper thread that comes and goes.
        assertThat(ManagementFactory.getThreadMXBean().getThreadCount()).isLessThanOrEqualTo(threads + 1);
    }
}
