package io.trunkline.benchmarks.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The light client: a row's publisher and consumers, each on a connection of its own, all on the caller's thread. */
final class Load implements Closeable {
    private static final long PATIENCE_MILLIS = 20_000;

    /** The publisher waits for this much room, or a slow consumer would have it write one message at a time. */
    private static final int LEAST_BURST = 100;

    private final Work work;
    private final int port;
    private final long firstNumber;
    private final Selector selector = Selector.open();
    private final List<Connection> connections = new ArrayList<>();
    private final List<Consumer> consumers = new ArrayList<>();
    private final Publisher publisher;

    Load(Work work, int port, long firstNumber) throws IOException {
        this.work = work;
        this.port = port;
        this.firstNumber = firstNumber;
        publisher = new Publisher(work, firstNumber);
    }

    void connect() throws IOException {
        attach(publisher);
        for (int i = 0; i < work.consumers(); i++) {
            consumers.add(new Consumer(work, firstNumber));
            attach(consumers.get(i));
        }
    }

    private void attach(Connection.Link link) throws IOException {
        var connection = new Connection(port, link, selector);
        connections.add(connection);
        await(connection::isAttached);
    }

    /** Publishes for this long, and waits until all is accepted and received. Returns the number of deliveries. */
    long run(long millis) throws IOException {
        long before = publisher.sent();
        long endNanos = System.nanoTime() + MILLISECONDS.toNanos(millis);
        long progressNanos = System.nanoTime();
        Connection publishing = connections.get(0);
        for (long now = progressNanos; now - endNanos < 0 || publisher.sent() == before; now = System.nanoTime()) {
            publishing.flush();
            long room = slowest() + work.lead() - publisher.sent();
            boolean sent = room >= LEAST_BURST && publisher.send(publishing.out, room) > 0;
            if (sent) {
                progressNanos = now;
            }
            checkPatience(progressNanos);
            exchange(!sent);
        }
        await(() -> publisher.accepted() == publisher.sent() && slowest() == publisher.sent());
        return (publisher.sent() - before) * consumers.size();
    }

    /** Disconnects, and checks with a new client that the broker has kept nothing that was accepted. */
    void finish() throws IOException {
        disconnect();
        try (var next = new Load(work, port, firstNumber + publisher.sent())) {
            next.connect();
            next.run(0);
            next.disconnect();
        }
    }

    private void disconnect() throws IOException {
        connections.forEach(Connection::sayGoodbye);
        await(() -> connections.stream().allMatch(Connection::isClosed));
    }

    private long slowest() {
        long least = Long.MAX_VALUE;
        for (Consumer consumer : consumers) {
            least = Math.min(least, consumer.received());
        }
        return least;
    }

    private void await(BooleanSupplier condition) throws IOException {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            checkPatience(startNanos);
            exchange(true);
        }
    }

    private void checkPatience(long sinceNanos) throws IOException {
        if (System.nanoTime() - sinceNanos > MILLISECONDS.toNanos(PATIENCE_MILLIS)) {
            throw new IOException("stalled with %d sent, %d accepted and %s received"
                    .formatted(
                            publisher.sent(),
                            publisher.accepted(),
                            consumers.stream().map(Consumer::received).toList()));
        }
    }

    private void exchange(boolean wait) throws IOException {
        for (Connection connection : connections) {
            connection.flush();
        }
        if ((wait ? selector.select(100) : selector.selectNow()) == 0) {
            return;
        }
        for (SelectionKey key : selector.selectedKeys()) {
            var connection = (Connection) key.attachment();
            if (key.isReadable()) {
                connection.read();
            }
            connection.flush();
        }
        selector.selectedKeys().clear();
    }

    @Override
    public void close() throws IOException {
        try (selector) {
            for (Connection connection : connections) {
                connection.close();
            }
        }
    }
}
