package io.trunkline.amqp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.broker.Broker;
import io.trunkline.router.Router;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.qpid.protonj2.types.transport.Open;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A router with a listener on a free port. After each test, the listener must have given everything back. */
final class Node implements AfterEachCallback {
    final Router router = new Router();
    final AmqpListener listener = new AmqpListener(router);

    private final List<AutoCloseable> closeables = new ArrayList<>();
    private int containers;
    Broker broker;

    /** Without a broker: addresses are those of {@link #probe}. Settings must have been made before. */
    Node start() {
        router.create();
        listener.setPort(0);
        listener.start();
        return this;
    }

    Node startWithBroker(Path data) throws Exception {
        start();
        var started = new Broker(router);
        started.setDataDirectory(data.toString());
        started.create();
        started.start();
        this.broker = started;
        return this;
    }

    Probe probe(String address) {
        var probe = new Probe();
        router.bind(address, probe);
        return probe;
    }

    ProbeBroker brokerServices() {
        var services = new ProbeBroker(router);
        router.setBrokerServices(services);
        return services;
    }

    int port() {
        return listener.getBoundPort();
    }

    <T extends AutoCloseable> T closeLater(T closeable) {
        closeables.add(closeable);
        return closeable;
    }

    /** Has sent nothing yet. */
    Peer connect() throws IOException {
        return closeLater(new Peer(port()));
    }

    /** Has a connection, and a session on channel 0. Only the first is in the container "peer", so none steals links. */
    Peer session() throws IOException {
        return session(containers++ == 0 ? "peer" : "peer " + containers);
    }

    Peer session(String container) throws IOException {
        return connect().open(new Open().setContainerId(container)).begin(Integer.MAX_VALUE);
    }

    static void eventually(ThrowingRunnable assertion) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(assertion);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        try {
            for (AutoCloseable closeable : closeables) {
                closeable.close();
            }
            listener.stop();
            eventually(() -> {
                assertThat(listener.getConnectionCount()).as("connections").isZero();
                assertThat(listener.getSessionCount()).as("sessions").isZero();
                assertThat(listener.getLinkCount()).as("links").isZero();
                assertThat(listener.getTransactionCount()).as("transactions").isZero();
                assertThat(listener.getTransactionBytes())
                        .as("transaction bytes")
                        .isZero();
                assertThat(listener.getIncomingBytes()).as("incoming bytes").isZero();
                assertThat(broker == null ? router.getMemoryUsedBytes() : 0)
                        .as("memory")
                        .isZero();
            });
        } finally {
            if (broker != null) {
                broker.stop();
                broker.destroy();
            }
            router.destroy();
        }
    }
}
