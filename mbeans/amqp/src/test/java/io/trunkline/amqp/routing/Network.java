package io.trunkline.amqp.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.amqp.RouterNetwork;
import io.trunkline.broker.Broker;
import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.address.RouterEntities;
import io.trunkline.router.Router;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Routers in this JVM, on free loopback ports. After each test they must have given all their memory back. */
final class Network implements AfterEachCallback {
    private final List<Station> stations = new ArrayList<>();
    private final Client client = Client.create();

    /** A router with its listeners, and one client connection. */
    final class Station {
        final Router router = new Router();
        final RouterNetwork network = new RouterNetwork(router);
        final AmqpListener listener = new AmqpListener(router);
        Broker broker;
        private Connection connection;
        private boolean stopped;

        Station withBroker(Path data) throws Exception {
            broker = new Broker(router);
            broker.setDataDirectory(data.resolve(router.routerId()).toString());
            broker.create();
            broker.start();
            return this;
        }

        RouterEntities entities() {
            return router.entities();
        }

        Object routerPort() {
            return entities().read(EntityType.LISTENER, "router").get("boundPort");
        }

        /** The connector is named after the other router. */
        Station connect(Station other, int cost) {
            String name = other.router.routerId();
            entities()
                    .create(
                            EntityType.CONNECTOR,
                            Map.of("name", name, "host", "127.0.0.1", "port", other.routerPort(), "cost", cost));
            eventually(() ->
                    assertThat(entities().read(EntityType.CONNECTOR, name)).containsEntry("state", "connected"));
            return this;
        }

        void awaitRouters(String... ids) {
            eventually(() -> assertThat(router.getRouters()).containsExactly(ids));
        }

        String url() {
            return "amqp://127.0.0.1:" + listener.getBoundPort();
        }

        Connection connection() throws ClientException {
            if (connection == null) {
                connection = client.connect(
                        "127.0.0.1", listener.getBoundPort(), new ConnectionOptions().sendTimeout(20_000));
            }
            return connection;
        }

        Sender sender(String address) throws Exception {
            return connection().openSender(address).openFuture().get();
        }

        /** It accepts nothing by itself, and gets no more than this credit. */
        Receiver receiver(String address, int credit) throws Exception {
            Receiver receiver = connection()
                    .openReceiver(address, new ReceiverOptions().creditWindow(0).autoAccept(false));
            return receiver.openFuture().get().addCredit(credit);
        }

        void stop() throws IOException {
            if (!stopped) {
                stopped = true;
                listener.stop();
                network.stop();
                if (broker != null) {
                    broker.stop();
                    broker.destroy();
                }
                router.destroy();
            }
        }
    }

    Station start(String id) {
        return start(id, router -> {});
    }

    Station start(String id, Consumer<Station> settings) {
        var station = new Station();
        stations.add(station);
        station.router.setRouterId(id);
        station.router.setLanes(1);
        station.listener.setPort(0);
        station.network.setPort(0);
        settings.accept(station);
        station.router.create();
        station.listener.start();
        station.network.start();
        return station;
    }

    static void eventually(ThrowingRunnable assertion) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(15))
                .untilAsserted(assertion);
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        try {
            client.close();
            List<Station> running = stations.stream().filter(it -> !it.stopped).toList();
            running.forEach(station -> station.listener.stop());
            running.forEach(station -> station.network.stop());
            for (Station station : running) {
                // What it knew of other routers is kept for a minute.
                long kept = stations.size() == 1 ? 0 : 16 << 10;
                if (station.broker == null) {
                    eventually(() -> assertThat(station.router.getMemoryUsedBytes())
                            .as("memory")
                            .isBetween(0L, kept));
                }
            }
        } finally {
            for (Station station : stations) {
                station.stop();
            }
        }
    }
}
