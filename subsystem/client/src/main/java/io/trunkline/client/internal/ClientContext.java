package io.trunkline.client.internal;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** What the parts of one client share, and the order in which they end. */
public final class ClientContext {
    /** Where to connect, and as whom. */
    public record Settings(
            String host,
            int port,
            @Nullable String user,
            @Nullable String password,
            @Nullable SSLContext tls,
            Duration timeout) {
        @Override
        public String toString() {
            return host + ":" + port;
        }
    }

    private record Target(String address, boolean channel) {}

    public static final System.Logger LOG = System.getLogger("io.trunkline.client");

    /** What a close allows for work under way, and then again for the connection and the threads to end. */
    static final Duration GRACE = Duration.ofSeconds(2);

    final Connector connector;
    final Duration timeout;
    final Threads threads = new Threads();

    private final Map<Target, Outbox> outboxes = new ConcurrentHashMap<>();
    private final Set<Worker> workers = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closing = new AtomicBoolean();
    private volatile boolean closed;

    private ClientContext(Settings settings) {
        timeout = settings.timeout();
        connector = new Connector(settings);
    }

    public static ClientContext connect(Settings settings) {
        var context = new ClientContext(settings);
        try {
            context.connector.connect(context.deadline());
            return context;
        } catch (RuntimeException e) {
            context.close();
            throw e;
        }
    }

    public ScheduledExecutorService timer() {
        return threads.timer;
    }

    public <T> CompletableFuture<T> handOut(Supplier<CompletableFuture<T>> operation) {
        return threads.handOut(operation, deadline());
    }

    public Deadline deadline() {
        return new Deadline(timeout, this::isClosed);
    }

    boolean isClosed() {
        return closed;
    }

    /** With {@code channel}, a queue is refused and an unknown address becomes a channel. */
    public Outbox outbox(String address, boolean channel) {
        return outboxes.computeIfAbsent(new Target(address, channel), unused -> new Outbox(this, address, channel));
    }

    /** First use would make a channel without the key, which would accept every event and keep none. */
    public Outbox keyedOutbox(String channel) {
        return outbox(channel + "?keyed=true", true);
    }

    void remember(Worker worker) {
        workers.add(worker);
        if (closing.get()) {
            worker.stop();
        }
    }

    void forget(Worker worker) {
        workers.remove(worker);
    }

    public void close() {
        if (closing.getAndSet(true)) {
            return;
        }
        // A close is often the answer to an interrupt, and must still let the work under way finish.
        boolean interrupted = Thread.interrupted();
        var finishing = new Deadline(GRACE, () -> false);
        workers.forEach(Worker::stop);
        workers.forEach(worker -> worker.awaitEnd(finishing));
        finishing.until(() -> outboxes.values().stream().allMatch(Outbox::isEmpty));
        closed = true;
        var ending = new Deadline(GRACE, () -> false);
        connector.close(ending);
        threads.close(ending);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
