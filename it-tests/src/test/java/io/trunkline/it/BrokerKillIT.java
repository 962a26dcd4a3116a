package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.Broker;
import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.Rounds;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.Tracker;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A node is killed again and again while it stores, delivers and reclaims. */
@Tag("slow")
class BrokerKillIT {
    private static final int ROUNDS = Rounds.of(9, 52);
    private static final int BULK_BYTES = 60_000;

    private final ExecutorService clients = Executors.newCachedThreadPool();

    /** What the clients of one queue have been told, over all rounds. */
    private static final class Ledger {
        final String queue;
        final int bytes;
        final int window;
        final AtomicLong numbers = new AtomicLong();
        final Set<Long> accepted = ConcurrentHashMap.newKeySet();
        final Set<Long> received = ConcurrentHashMap.newKeySet();
        final Map<Long, Long> numbersById = new ConcurrentHashMap<>();

        Ledger(String queue, int bytes, int window) {
            this.queue = queue;
            this.bytes = bytes;
            this.window = window;
        }

        void publish(Amqp amqp) throws ClientException {
            Sender sender = amqp.sender(queue);
            Deque<Map.Entry<Long, Tracker>> unanswered = new ArrayDeque<>();
            try {
                while (true) {
                    long number = numbers.incrementAndGet();
                    unanswered.add(Map.entry(number, sender.send(Amqp.numbered(number, bytes))));
                    if (unanswered.size() >= window) {
                        Tracker oldest = unanswered.element().getValue().awaitSettlement();
                        assertThat(oldest.remoteState().isAccepted()).isTrue();
                        accepted.add(unanswered.remove().getKey());
                    }
                }
            } finally {
                // The outcomes that came last before the kill are those most at risk.
                unanswered.stream()
                        .filter(sent -> sent.getValue().remoteState() != null
                                && sent.getValue().remoteState().isAccepted())
                        .forEach(sent -> accepted.add(sent.getKey()));
            }
        }

        /** Delivery is noted before it is accepted, so an event that the node may forget is always on record. */
        void consume(Amqp amqp, long count) throws ClientException {
            Receiver receiver = amqp.manualReceiver(queue, 200);
            for (long i = 0; i < count; i++) {
                Delivery delivery = receiver.receive();
                Message<byte[]> message = delivery.message();
                long number = Amqp.numberOf(message, bytes);
                long id = (Long) message.annotation("x-stream-offset");
                assertThat(numbersById.computeIfAbsent(id, unused -> number))
                        .as("the message that id %d of %s stands for", id, queue)
                        .isEqualTo(number);
                received.add(number);
                delivery.accept();
            }
        }
    }

    private interface Load {
        void run() throws ClientException;
    }

    @AfterEach
    void stopClients() {
        clients.shutdownNow();
    }

    @Test
    @Timeout(900)
    void noAcceptedEventIsLostAndNoIdIsReused() throws Exception {
        // Bulk fills segments and dies; the events that are kept to the end lie among it, and must be copied out.
        var bulk = new Ledger("bulk", BULK_BYTES, 32);
        var kept = new Ledger("kept", 100, 1);
        var memory = new Ledger("memory", 100, 1);
        long seed = System.nanoTime();
        System.out.println("seed " + seed);
        var random = new Random(seed);
        int roundsThatReclaimed = 0;
        try (var cluster = new TestCluster(BrokerKillIT.class, 1)) {
            TestNode node = cluster.node("A").start("--no-samples");
            node.invoke(Broker.NAME, "createQueue", "memory", "reliable", "", 0L, "", "", 10);
            // The capacity keeps the consumer close behind, so that segments die.
            node.invoke(Broker.NAME, "createQueue", "bulk", "persistent", "", 100L, "block", "", 10);
            for (int round = 0; round < ROUNDS; round++) {
                Set<Path> segments = segments(node);
                long least = bulk.accepted.size() + 20L;
                long goal = least + random.nextInt(400);
                // The kill comes at any moment, or as a copy begins, or as reclaimed segments are being deleted.
                Callable<Boolean> due =
                        switch (round % 3) {
                            case 0 -> () -> bulk.accepted.size() >= goal;
                            case 1 -> () -> hasCopied(node, segments);
                            default -> () -> !segments(node).containsAll(segments);
                        };
                try (var amqp = new Amqp(node)) {
                    List<Future<?>> loads = List.of(
                            untilKilled(() -> bulk.publish(amqp)),
                            untilKilled(() -> bulk.consume(amqp, Long.MAX_VALUE)),
                            untilKilled(() -> kept.publish(amqp)),
                            untilKilled(() -> memory.publish(amqp)),
                            untilKilled(() -> memory.consume(amqp, Long.MAX_VALUE)));
                    eventually()
                            .pollInterval(Duration.ofMillis(2))
                            .until(() -> (bulk.accepted.size() >= least && due.call())
                                    || loads.stream().anyMatch(Future::isDone));
                    boolean loaded = loads.stream().noneMatch(Future::isDone);
                    node.kill();
                    for (Future<?> load : loads) {
                        load.get(60, TimeUnit.SECONDS);
                    }
                    assertThat(loaded)
                            .as("every client ran until kill %d: %s", round, node.output())
                            .isTrue();
                }
                roundsThatReclaimed += segments(node).containsAll(segments) && !hasCopied(node, segments) ? 0 : 1;
                node.start();
            }
            for (Ledger ledger : List.of(bulk, kept)) {
                try (var amqp = new Amqp(node)) {
                    ledger.consume(amqp, node.number(Amqp.queue(ledger.queue), "Depth"));
                }
                Set<Long> lost = new TreeSet<>(ledger.accepted);
                lost.removeAll(ledger.received);
                assertThat(lost)
                        .as("accepted by %s, and never delivered", ledger.queue)
                        .isEmpty();
            }
        }
        System.out.printf(
                "%d kills, %d rounds reclaimed; accepted %d bulk, %d kept, %d in memory%n",
                ROUNDS, roundsThatReclaimed, bulk.accepted.size(), kept.accepted.size(), memory.accepted.size());
        assertThat(kept.accepted).hasSizeGreaterThan(ROUNDS);
        assertThat(memory.received).hasSizeGreaterThan(ROUNDS);
        assertThat(roundsThatReclaimed).isGreaterThan(ROUNDS / 2);
    }

    private Future<?> untilKilled(Load load) {
        return clients.submit(() -> {
            try {
                load.run();
            } catch (ClientException e) {
                System.out.println("A client has ended: " + e);
            }
        });
    }

    private static boolean hasCopied(TestNode node, Set<Path> before) throws IOException {
        return segments(node).stream().anyMatch(file -> file.toString().endsWith(".kept") && !before.contains(file));
    }

    private static Set<Path> segments(TestNode node) throws IOException {
        try (Stream<Path> files = Files.list(node.home().directory().resolve("data/journal"))) {
            return files.filter(file -> file.toString().matches(".*\\.(log|kept)"))
                    .collect(Collectors.toSet());
        }
    }
}
