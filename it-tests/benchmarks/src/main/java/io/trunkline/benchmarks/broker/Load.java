package io.trunkline.benchmarks.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.HdrHistogram.Histogram;

/**
 * The benchmark client: a row's publisher and consumers, each on its own connection, all on the caller's thread. It
 * speaks AMQP 1.0 over plain sockets, with pre-encoded frames. Against the single brokers it is busy for at most 42% of
 * the time, except in the row {@code latency}.
 *
 * <ul>
 *   <li>The publisher sends unsettled, within link credit and the session window. It stays at most 10,000 messages
 *       ahead of the slowest consumer, or 1,000 at prefetch 1.
 *   <li>A consumer accepts the messages of one read with one disposition, and renews its credit when half is used.
 *       Subscribers have a prefetch of 1,000.
 *   <li>A row fails if a message is not accepted, or if it arrives out of sequence, settled or without credit. After
 *       the row, a new consumer checks that no accepted message comes again.
 * </ul>
 */
final class Load implements Closeable {
    private static final long PATIENCE_MILLIS = 20_000;

    /** The publisher waits for this much room, or a slow consumer would have it write one message at a time. */
    private static final int LEAST_BURST = 100;

    private final Plan plan;
    private final int port;
    private final long firstNumber;
    private final Selector selector = Selector.open();
    private final List<Connection> connections = new ArrayList<>();
    private final List<Consumer> consumers = new ArrayList<>();
    private final Publisher publisher;

    Load(Plan plan, int port, long firstNumber) throws IOException {
        this.plan = plan;
        this.port = port;
        this.firstNumber = firstNumber;
        publisher = new Publisher(plan, firstNumber);
    }

    void connect() throws IOException {
        attach(publisher);
        for (int i = 0; i < plan.consumers(); i++) {
            consumers.add(new Consumer(plan, firstNumber));
            attach(consumers.get(i));
        }
    }

    private void attach(Connection.Link link) throws IOException {
        var connection = new Connection(port, link, selector);
        connections.add(connection);
        await(connection::isAttached);
    }

    /** Publishes for this long, and waits until all is accepted and received. Counts deliveries, or keys' updates. */
    long run(long millis) throws IOException {
        return run(MILLISECONDS.toNanos(millis), Long.MAX_VALUE) * Math.max(1, consumers.size());
    }

    void send(long count) throws IOException {
        run(Long.MAX_VALUE, count);
    }

    /**
     * Publishes on a timetable, and records the nanoseconds from when each message was due until all consumers have it,
     * so a stall counts against every message that it holds up. It polls, since a timer would be coarser than the result.
     */
    @SuppressWarnings("ThreadPriorityCheck") // The broker may need this processor.
    long runAt(int perSecond, long millis, Histogram latencies) throws IOException {
        long before = publisher.sent();
        long count = Math.max(1, perSecond * millis / 1_000);
        long gapNanos = 1_000_000_000L / perSecond;
        long startNanos = System.nanoTime();
        for (long arrived = 0; arrived < count; ) {
            long due = Math.min(count, (System.nanoTime() - startNanos) / gapNanos + 1);
            publisher.send(connections.get(0).out, due - (publisher.sent() - before));
            exchange(false);
            long now = System.nanoTime();
            for (long end = slowest() - before; arrived < end; arrived++) {
                latencies.recordValue(now - startNanos - arrived * gapNanos);
            }
            checkPatience(startNanos + arrived * gapNanos);
            Thread.yield();
        }
        await(() -> publisher.accepted() == publisher.sent());
        return count;
    }

    private long run(long nanos, long most) throws IOException {
        long before = publisher.sent();
        long startNanos = System.nanoTime();
        long progressNanos = System.nanoTime();
        Connection publishing = connections.get(0);
        for (long now = progressNanos;
                publisher.sent() - before < most && (now - startNanos < nanos || publisher.sent() == before);
                now = System.nanoTime()) {
            publishing.flush();
            long room = slowest() + plan.lead() - publisher.sent();
            boolean sent = room >= LEAST_BURST
                    && publisher.send(publishing.out, Math.min(room, most - (publisher.sent() - before))) > 0;
            if (sent) {
                progressNanos = now;
            }
            checkPatience(progressNanos);
            exchange(!sent);
        }
        await(() -> publisher.accepted() == publisher.sent() && slowest() == publisher.sent());
        return publisher.sent() - before;
    }

    /** Disconnects, and checks with a new client that the broker has kept nothing but each key's last event. */
    void finish() throws IOException {
        disconnect();
        try (var next = new Load(plan, port, firstNumber + publisher.sent())) {
            if (plan.keepsKeys()) {
                next.replay(publisher.sent());
            } else {
                next.connect();
                next.run(0);
            }
            next.disconnect();
        }
    }

    /** Subscribes late, and expects each key's last event among this many, and no other. */
    void replay(long published) throws IOException {
        Payload payload = plan.payload();
        long[] last = new long[payload.keys];
        Arrays.fill(last, -1);
        for (long number = 0; number < published; number++) {
            last[payload.keyOf(number)] = number;
        }
        long live = Arrays.stream(last).filter(number -> number >= 0).count();
        var reader = new Consumer(plan, number -> {
            if (number < 0 || last[payload.keyOf(number)] != number) {
                throw new IOException("message " + number + " is not the last of its key, or came twice");
            }
            last[payload.keyOf(number)] = -1;
        });
        consumers.add(reader);
        attach(reader);
        while (reader.received() < live) {
            long before = reader.received();
            await(() -> reader.received() > before);
        }
    }

    private void disconnect() throws IOException {
        connections.forEach(Connection::sayGoodbye);
        await(() -> connections.stream().allMatch(Connection::isClosed));
    }

    private long slowest() {
        long least = consumers.isEmpty() ? publisher.accepted() : Long.MAX_VALUE;
        for (Consumer consumer : consumers) {
            least = Math.min(least, consumer.nextNumber() - firstNumber);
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
