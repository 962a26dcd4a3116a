package io.trunkline.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.internal.catalog.FirstUse;
import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.internal.jmx.StoreMBeans;
import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.internal.store.runtime.FailoverGrace;
import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.admin.StoreObjectNames;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.CatalogResources;
import io.trunkline.broker.spi.runtime.StoreClock;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.router.Router;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A router and stores on a real journal, with a clock that only the test moves. */
public final class TestBroker implements BeforeEachCallback, AfterEachCallback {
    static final long MEMORY_BYTES = 16 << 20;

    final AtomicLong clock = new AtomicLong(1_000_000);

    /** What the wall clock has been stepped by, and the monotonic clock has not. */
    final AtomicLong wallStep = new AtomicLong();

    long mostStores = StoreCatalog.MOST_STORES;

    /** From the next start, the stores are run as a leader runs them. */
    boolean clustered;

    final Router router = new Router();
    final MBeanServer server = MBeanServerFactory.newMBeanServer();
    StoreCatalog catalog;
    SwitchedJournal journal;
    private FirstUse firstUse;
    private Path home;
    private int starts;

    public static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .pollInSameThread();
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        home = Files.createTempDirectory("broker");
        router.setMemoryLimitBytes(MEMORY_BYTES);
        router.create();
        open();
    }

    private void open() throws IOException {
        journal = new SwitchedJournal(FileJournal.open(home.resolve("journal-" + starts)));
        StoreClock clocks = new StoreClock() {
            @Override
            public long wallMillis() {
                return clock.get() + wallStep.get();
            }

            @Override
            public long monotonicMillis() {
                return clock.get();
            }
        };
        catalog = new StoreCatalog(
                journal,
                router,
                CatalogResources.of(router.runtime()),
                clocks,
                new StoreMBeans(server),
                new FailoverGrace(clustered),
                mostStores);
        firstUse = new FirstUse(catalog, () -> true);
        router.setFallback(firstUse);
    }

    private void close() throws IOException {
        firstUse.close();
        catalog.close();
    }

    Path journalDirectory() {
        return home.resolve("journal-" + starts);
    }

    void restart() throws IOException {
        close();
        open();
    }

    void restartFrom(Path journalFiles) throws IOException {
        Path copy = Files.createDirectory(home.resolve("journal-" + ++starts));
        try (Stream<Path> files = Files.list(journalFiles)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(file.getFileName()));
            }
        }
        restart();
    }

    /** Starts again from what the journal has been given so far, with nothing of an orderly stop. */
    void crash() throws IOException {
        journal.backup(home.resolve("journal-" + ++starts));
        restart();
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        journal.release();
        close();
        eventually().untilAsserted(() -> assertThat(router.getMemoryUsedBytes()).isZero());
        router.destroy();
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    /** Options are like {@code type=simple}, {@code ttl=1s}, {@code capacity=2}, {@code full=reject}, {@code dead=d}, {@code limit=3}. */
    static StoreSettings settings(Kind kind, String name, String... options) {
        Map<String, String> names = Map.of("full", "whenFull", "dead", "deadStore", "limit", "deliveryLimit");
        Map<String, String> given = new HashMap<>();
        for (String option : options) {
            String[] parts = option.split("=");
            given.put(names.getOrDefault(parts[0], parts[0]), parts[0].equals("merge") ? "true" : parts[1]);
        }
        return SettingsText.forCreate(kind, name, given).applyToDefaults(kind, name);
    }

    StoreMXBean queue(String name, String... options) {
        catalog.create(settings(Kind.QUEUE, name, options));
        return store(name);
    }

    StoreMXBean channel(String name, String... options) {
        catalog.create(settings(Kind.CHANNEL, name, options));
        return store(name);
    }

    StoreMXBean store(String name) {
        return JMX.newMXBeanProxy(
                server, StoreObjectNames.of(catalog.find(name).orElseThrow().settings()), StoreMXBean.class);
    }

    List<String> stored(String name) {
        return store(name).peek(1_000).stream().map(StoreMXBean.EventInfo::body).toList();
    }

    /** From a user whose container and description have its name too. */
    public static Attach request(String address, String user) {
        return Attach.to(address, Attach.Wants.ANY, new Caller(user, "127.0.0.1", user, user));
    }

    TestPublisher publisher(String address) {
        var publisher = new TestPublisher();
        router.attach(request(address, "publisher"), publisher);
        return publisher;
    }

    Transaction begin() {
        return router.brokerServices().orElseThrow().begin();
    }

    /** Waits until the store exists and holds these. */
    void awaitStored(String name, String... bodies) {
        eventually().ignoreExceptions().untilAsserted(() -> assertThat(stored(name))
                .containsExactly(bodies));
    }

    /** Returns once all are accepted. */
    void publish(String address, Object... bodies) {
        TestPublisher publisher = publisher(address);
        publisher.send(bodies).awaitOutcomes(bodies.length);
        assertThat(publisher.rejections()).isEmpty();
        publisher.detach();
    }

    /** Returns once it is attached or refused. */
    TestSubscriber subscriber(String address, int credit) {
        return subscriber(request(address, "subscriber"), credit);
    }

    TestSubscriber subscriber(Attach request, int credit) {
        var subscriber = new TestSubscriber();
        router.attach(request, subscriber);
        return subscriber.awaitAnswer().grant(credit);
    }

    /** Moves the clock, and returns once every store has had a tick. */
    void pass(long millis) {
        clock.addAndGet(millis);
        for (Store store : catalog.all()) {
            CompletableFuture.runAsync(store::tick, store.lane()).join();
        }
    }
}
