package io.trunkline.benchmarks.broker;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Thousands of the benchmark client's connections on the caller's thread. Unlike a {@link Load}, it visits only the busy. */
final class Crowd implements Closeable {
    private static final int BUFFER_BYTES = 16 << 10;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** So many connect or close at a time, which no listener's queue overflows with. */
    private static final int WAVE = 200;

    private final int port;
    private final Selector selector = Selector.open();
    private final List<Connection> connections = new ArrayList<>();

    Crowd(int port) throws IOException {
        this.port = port;
    }

    /** Returns the links, once each is attached on a connection of its own. */
    <L extends Connection.Link> List<L> attach(int count, IntFunction<L> newLink) throws IOException {
        List<L> links = IntStream.range(0, count).mapToObj(newLink).toList();
        for (int from = 0; from < count; from += WAVE) {
            int first = connections.size();
            for (L link : links.subList(from, Math.min(count, from + WAVE))) {
                var connection = new Connection(port, link, selector, BUFFER_BYTES);
                connections.add(connection);
                connection.flush();
            }
            awaitEach(connections.subList(first, connections.size()), Connection::isAttached, "an attach");
        }
        return links;
    }

    /** Has each of these send so many, and waits for the outcomes. They must be the last that were attached. */
    void publish(List<Publisher> publishers, long count) throws IOException {
        List<Connection> theirs = connections.subList(connections.size() - publishers.size(), connections.size());
        long goal = publishers.get(0).sent() + count;
        await(
                () -> {
                    boolean done = true;
                    for (int i = 0; i < publishers.size(); i++) {
                        Publisher publisher = publishers.get(i);
                        while (publisher.send(theirs.get(i).out, goal - publisher.sent()) > 0) {
                            theirs.get(i).flush();
                        }
                        done &= publisher.accepted() == goal;
                    }
                    return done;
                },
                "an outcome");
    }

    <T> void awaitEach(List<T> items, Predicate<T> condition, String what) throws IOException {
        for (T item : items) {
            await(() -> condition.test(item), what);
        }
    }

    interface Condition {
        boolean holds() throws IOException;
    }

    void await(Condition condition, String what) throws IOException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!condition.holds()) {
            if (Instant.now().isAfter(deadline)) {
                throw new IOException("waited in vain for " + what + " among " + connections.size() + " connections");
            }
            selector.select(100);
            for (Iterator<SelectionKey> busy = selector.selectedKeys().iterator(); busy.hasNext(); busy.remove()) {
                var connection = (Connection) busy.next().attachment();
                connection.read();
                connection.flush();
            }
        }
    }

    /** Closes each connection in good order. */
    void leave() throws IOException {
        for (int from = 0; from < connections.size(); from += WAVE) {
            List<Connection> wave = connections.subList(from, Math.min(connections.size(), from + WAVE));
            for (Connection connection : wave) {
                connection.sayGoodbye();
                connection.flush();
            }
            awaitEach(wave, Connection::isClosed, "a close");
        }
        connections.clear();
    }

    @Override
    public void close() throws IOException {
        for (Connection connection : connections) {
            connection.close();
        }
        selector.close();
    }
}
