package io.trunkline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.broker.Broker;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.router.Router;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A router, broker and listener that can be restarted. After each test, the clients must have left no thread. */
final class Node implements BeforeEachCallback, AfterEachCallback {
    static final Duration LONG = Duration.ofSeconds(20);

    private final Deque<AutoCloseable> closeables = new ArrayDeque<>();
    private Path data;
    private Router router;
    private int port;
    Broker broker;
    AmqpListener listener;

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        System.setProperty("trunkline.password.iterations", "1000");
        data = Files.createTempDirectory("client-test");
        start();
    }

    void start() throws Exception {
        router = new Router();
        router.create();
        broker = new Broker(router);
        broker.setDataDirectory(data.toString());
        broker.create();
        broker.start();
        listener = new AmqpListener(router);
        listener.setPort(port);
        listener.start();
        port = listener.getBoundPort();
    }

    void stop() throws Exception {
        if (router != null) {
            listener.stop();
            broker.stop();
            broker.destroy();
            router.destroy();
            router = null;
        }
    }

    void restart() throws Exception {
        stop();
        start();
    }

    void bind(String address, Destination destination) {
        router.bind(address, destination);
    }

    int port() {
        return port;
    }

    String url() {
        return "amqp://127.0.0.1:" + port;
    }

    /** The channel {@code prices}, which merges on {@code symbol}. */
    void createPrices(String type) throws Exception {
        broker.createChannel("prices", type, "", 0, "", "", "symbol", true);
    }

    static KeyedChannel prices(TrunklineClient client) {
        return client.keyedChannel("prices", "symbol");
    }

    TrunklineClient connect() {
        return closeLater(TrunklineClient.connect(url()));
    }

    TrunklineClient connect(String url, Duration timeout) {
        return closeLater(TrunklineClient.builder(url).timeout(timeout).connect());
    }

    TrunklineClient connectAs(String user) {
        return closeLater(TrunklineClient.connect(url(), user, password(user)));
    }

    void addUsers(String... users) throws Exception {
        for (String user : users) {
            broker.access().addUser(user, password(user));
        }
    }

    private static String password(String user) {
        return "secret of " + user;
    }

    Relay relay() throws IOException {
        return closeLater(new Relay(port));
    }

    Stock stock() throws Exception {
        return closeLater(new Stock(port, null, null));
    }

    Stock stockAs(String user) throws Exception {
        return closeLater(new Stock(port, user, password(user)));
    }

    <T extends AutoCloseable> T closeLater(T closeable) {
        closeables.push(closeable);
        return closeable;
    }

    static void eventually(ThrowingRunnable assertion) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(LONG)
                .untilAsserted(assertion);
    }

    static void assertFails(ThrowingCallable call, TrunklineException.Reason reason, String... words) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        TrunklineException.class,
                        e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason))
                .hasMessageContainingAll(words);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        try {
            for (AutoCloseable closeable : closeables) {
                closeable.close();
            }
            eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                    .extracting(Thread::getName)
                    .noneMatch(name -> name.matches("trunkline-client .*|.*ClientConnection.*|protonj2 .*")));
        } finally {
            stop();
            try (Stream<Path> files = Files.walk(data)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
