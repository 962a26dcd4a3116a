package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.Broker;
import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.Rounds;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Transactions move messages to and fro between two queues, and log each move on a topic, while the node is killed. */
@Tag("slow")
class JmsKillIT {
    private static final int ROUNDS = Rounds.of(5, 15);
    private static final int MESSAGES = 200;
    private static final int MOVERS = 4;
    private static final List<String> QUEUES = List.of("even", "odd");
    private static final String LOG = "moves";

    /** A message, and how often it has been moved. */
    private record Hop(int message, int moves) {
        static Hop of(Message message) throws JMSException {
            return new Hop(message.getIntProperty("message"), message.getIntProperty("moves"));
        }

        Message in(Session session) throws JMSException {
            Message carrier = session.createTextMessage("x".repeat(20 * message));
            carrier.setIntProperty("message", message);
            carrier.setIntProperty("moves", moves);
            return carrier;
        }
    }

    private final ExecutorService movers = Executors.newCachedThreadPool();
    private final Set<Hop> committed = ConcurrentHashMap.newKeySet();

    @AfterEach
    void stopMovers() {
        movers.shutdownNow();
    }

    @Test
    void aMoveIsWholeOrAbsentAfterEveryKill() throws Exception {
        long seed = Long.getLong("seed", System.nanoTime());
        System.out.println("seed " + seed);
        var random = new Random(seed);
        try (var cluster = new TestCluster(JmsKillIT.class, 1)) {
            TestNode node = cluster.node("A").start("--no-samples");
            for (String queue : QUEUES) {
                node.invoke(Broker.NAME, "createQueue", queue, "persistent", "", 0L, "", "", 0);
            }
            fill(node);
            for (int round = 0; round < ROUNDS; round++) {
                moveUntilKilled(node, random);
                node.start();
                assertThat(depth(node, "even") + depth(node, "odd"))
                        .as("messages after kill %d", round)
                        .isEqualTo(MESSAGES);
            }
            assertBooksAgree(node);
        }
    }

    private static Connection connect(TestNode node) throws JMSException {
        Connection connection = new JmsConnectionFactory(
                        "amqp://127.0.0.1:" + node.port(5672) + "?jms.prefetchPolicy.all=20")
                .createConnection();
        connection.start();
        return connection;
    }

    private static long depth(TestNode node, String queue) throws Exception {
        return node.number(Amqp.queue(queue), "Depth");
    }

    private static void fill(TestNode node) throws JMSException {
        try (Connection connection = connect(node)) {
            Session session = connection.createSession(SESSION_TRANSACTED);
            session.createSharedDurableConsumer(session.createTopic(LOG), LOG).close();
            MessageProducer producer = session.createProducer(session.createQueue("even"));
            for (int i = 0; i < MESSAGES; i++) {
                producer.send(new Hop(i, 0).in(session));
            }
            session.commit();
        }
    }

    private void moveUntilKilled(TestNode node, Random random) throws Exception {
        int goal = committed.size() + 50 + random.nextInt(500);
        List<Future<JMSException>> ends = new ArrayList<>();
        for (int i = 0; i < MOVERS; i++) {
            int side = i % 2;
            var choices = new Random(random.nextLong());
            ends.add(movers.submit(() -> move(node, side, choices)));
        }
        eventually()
                .pollInterval(Duration.ofMillis(2))
                .until(() -> committed.size() >= goal || ends.stream().anyMatch(Future::isDone));
        List<Future<JMSException>> early = ends.stream().filter(Future::isDone).toList();
        node.kill();
        for (Future<JMSException> end : ends) {
            JMSException reason = end.get(60, TimeUnit.SECONDS);
            assertThat(early)
                    .as("movers that ended before the kill, with %s", reason)
                    .doesNotContain(end);
        }
    }

    /** Returns what ended it. */
    private JMSException move(TestNode node, int side, Random random) {
        try (Connection connection = connect(node)) {
            Session session = connection.createSession(SESSION_TRANSACTED);
            MessageConsumer from = session.createConsumer(session.createQueue(QUEUES.get(side)));
            MessageProducer to = session.createProducer(session.createQueue(QUEUES.get(1 - side)));
            MessageProducer log = session.createProducer(session.createTopic(LOG));
            while (true) {
                List<Hop> batch = new ArrayList<>();
                for (int left = random.nextInt(5); left >= 0; left--) {
                    Message taken = from.receive(50);
                    if (taken != null) {
                        Hop before = Hop.of(taken);
                        var after = new Hop(before.message(), before.moves() + 1);
                        assertThat(committed.contains(after))
                                .as("%s came again after its move", before)
                                .isFalse();
                        to.send(after.in(session));
                        log.send(after.in(session));
                        batch.add(after);
                    }
                }
                if (random.nextInt(10) == 0) {
                    session.rollback();
                } else {
                    session.commit();
                    committed.addAll(batch);
                }
            }
        } catch (JMSException e) {
            return e;
        }
    }

    /** Each message lies in one queue, and the log has exactly the moves that took it there. */
    private void assertBooksAgree(TestNode node) throws Exception {
        try (Connection connection = connect(node)) {
            Session session = connection.createSession();
            List<Hop> found = new ArrayList<>();
            for (String queue : QUEUES) {
                Queue held = session.createQueue(queue);
                List<Hop> hops = drain(session, held, session.createConsumer(held));
                assertThat(hops).allMatch(hop -> QUEUES.get(hop.moves() % 2).equals(queue));
                found.addAll(hops);
            }
            assertThat(found.stream().map(Hop::message).sorted())
                    .isEqualTo(IntStream.range(0, MESSAGES).boxed().toList());

            Set<Hop> made = new HashSet<>();
            found.forEach(last ->
                    IntStream.rangeClosed(1, last.moves()).forEach(moves -> made.add(new Hop(last.message(), moves))));
            assertThat(committed.stream().filter(hop -> !made.contains(hop)))
                    .as("committed, and undone")
                    .isEmpty();
            Topic log = session.createTopic(LOG);
            List<Hop> logged = drain(session, log, session.createSharedDurableConsumer(log, LOG));
            System.out.printf(
                    "%d kills; %d moves, %d of them in doubt%n", ROUNDS, made.size(), made.size() - committed.size());
            assertThat(logged.stream().filter(hop -> !made.remove(hop)))
                    .as("logged twice, or never made")
                    .isEmpty();
            assertThat(made).as("made, and not logged").isEmpty();
        }
    }

    private static List<Hop> drain(Session session, Destination from, MessageConsumer consumer) throws JMSException {
        session.createProducer(from).send(session.createMessage());
        List<Hop> hops = new ArrayList<>();
        for (Message message = consumer.receive(); message.propertyExists("moves"); message = consumer.receive()) {
            hops.add(Hop.of(message));
        }
        return hops;
    }
}
