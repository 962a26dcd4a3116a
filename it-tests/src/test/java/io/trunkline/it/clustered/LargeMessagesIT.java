package io.trunkline.it.clustered;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.cli.internal.client.RemoteGroup;
import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.ClassArchive;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.JmsQueue;
import org.apache.qpid.jms.JmsTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Large messages through three voters with heaps of 256 MB. A node that runs out of memory exits. */
@Tag("slow")
class LargeMessagesIT {
    /** G1 is the usual collector, and the hardest here: it gives a large array whole regions, and never moves it. */
    private static final String JAVA_OPTS = "JAVA_OPTS=-Xmx256m -XX:+UseG1GC -XX:TieredStopAtLevel=1";

    private static final String ROUTER = "trunkline:type=Router";
    private static final String BROKER = "trunkline:type=Broker";
    private static final int MB = 1 << 20;
    private static final int LARGE = 30 * MB;

    /** With its header and properties, a message then has just under 3/8 of the budget. */
    private static final int LARGEST = 48 * MB - 1_024;

    private static TestCluster cluster;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> clients = new ArrayList<>();
    private TestNode leader;
    private TestNode follower;
    private TestNode other;

    @BeforeAll
    static void start() throws Exception {
        cluster = new TestCluster(LargeMessagesIT.class, 3);
        String options = JAVA_OPTS + " " + ClassArchive.options();
        for (TestNode node : cluster.nodes()) {
            node.editCommand(command ->
                    Stream.concat(Stream.of("env", options), command.stream()).toList());
            node.launch(Site.OPTIONS);
        }
        for (TestNode node : cluster.nodes()) {
            eventually().until(node::output, output -> output.contains("Trunkline ready"));
            eventually().until(() -> node.get(RemoteGroup.MBEAN, "State"), "SERVING"::equals);
        }
        // The leader copies the message of a client that has logged in, to put the user's name into it.
        cluster.node("A").invoke("trunkline:type=Access", "addUser", "ann", "secret");
        for (TestNode node : cluster.nodes()) {
            eventually().until(() -> node.strings("trunkline:type=Access", "Users"), users -> users.contains("ann"));
        }
    }

    @BeforeEach
    void findLeader() throws Exception {
        String name = eventually()
                .until(() -> (String) cluster.node("A").get(RemoteGroup.MBEAN, "Leader"), it -> !it.isEmpty());
        leader = cluster.node(name);
        List<TestNode> followers =
                cluster.nodes().stream().filter(it -> !it.equals(leader)).toList();
        follower = followers.get(0);
        other = followers.get(1);
    }

    /** A node hashes the password at its first login. Under a test's load that can outlast the logins that wait for it. */
    @BeforeEach
    void logInOnce() {
        for (TestNode node : cluster.nodes()) {
            try (JMSContext jms = connect(node, JMSContext.AUTO_ACKNOWLEDGE)) {
                jms.start();
            }
        }
    }

    @AfterEach
    void allMemoryIsGivenBack() throws Exception {
        threads.shutdownNow();
        for (TestNode node : cluster.nodes()) {
            assertThat(node.output()).as("the output of %s", node).doesNotContain("OutOfMemoryError");
        }
        for (TestNode node : cluster.nodes()) {
            eventually().untilAsserted(() -> assertThat(node.number(ROUTER, "MemoryUsedBytes"))
                    .as("the memory in use on %s", node)
                    .isBetween(0L, (long) MB));
        }
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @Test
    void sixClientsOfAFollowerWaitTheirTurnAndAreStoredOnceByTheNextLeader() throws Exception {
        Destination queue = queue("six");
        IntStream.range(0, 6).forEach(i -> publish(follower, queue, 1, LARGE));
        eventually().until(() -> leader.number(ROUTER, "MemoryUsedBytes") > LARGE);
        leader.kill();
        leader.start(Site.OPTIONS);
        awaitClients();
        Site.awaitNumber(follower, Amqp.queue("six"), "Depth", 6);

        IntStream.range(0, 6).forEach(i -> consume(other, queue, 1, LARGE));
        awaitClients();
        Site.awaitNumber(follower, Amqp.queue("six"), "Depth", 0);
    }

    @Test
    void theLargestMessagePassesThroughEveryNodeAtOnce() throws Exception {
        Destination queue = queue("largest");
        cluster.nodes().forEach(node -> publish(node, queue, 1, LARGEST));
        awaitClients();

        for (TestNode node : cluster.nodes()) {
            for (int i = 0; i < 3; i++) {
                run(() -> assertThat((Object[]) node.invoke(Amqp.queue("largest"), "peek", 1))
                        .hasSize(1));
            }
        }
        awaitClients();

        cluster.nodes().forEach(node -> consume(node, queue, 1, LARGEST));
        awaitClients();
    }

    @Test
    void manyPublishersOnEveryNodeAreBounded() throws Exception {
        Destination queue = queue("many");
        for (TestNode node : cluster.nodes()) {
            IntStream.range(0, 20).forEach(i -> publish(node, queue, 2, MB));
            IntStream.range(0, 4).forEach(i -> consume(node, queue, 10, MB));
        }
        awaitClients();
    }

    @Test
    void aChannelFansLargeEventsOut() throws Exception {
        leader.invoke(BROKER, "createChannel", "fan");
        publish(follower, new JmsTopic("fan"), 1, LARGE);
        awaitClients();

        for (TestNode node : List.of(leader, follower)) {
            IntStream.range(0, 6).forEach(i -> consume(node, new JmsTopic("fan?after=0"), 1, LARGE));
        }
        awaitClients();
    }

    @Test
    void aTransactionOfLargeMessagesCommits() throws Exception {
        Destination queue = queue("whole");
        try (JMSContext jms = connect(follower, JMSContext.SESSION_TRANSACTED)) {
            for (int i = 0; i < 3; i++) {
                jms.createProducer().send(queue, body(10 * MB));
            }
            jms.commit();
        }
        consume(other, queue, 3, 10 * MB);
        awaitClients();
    }

    private Destination queue(String name) throws Exception {
        leader.invoke(BROKER, "createQueue", name);
        return new JmsQueue(name);
    }

    /** A client that takes no more events than it asks for. */
    private static JMSContext connect(TestNode node, int mode) {
        return new JmsConnectionFactory(Site.url(node) + "?jms.prefetchPolicy.all=0")
                .createContext("ann", "secret", mode);
    }

    private static byte[] body(int bytes) {
        byte[] body = new byte[bytes];
        for (int i = 0; i < bytes; i += 1_001) {
            body[i] = (byte) (i / 1_001);
        }
        return body;
    }

    /** Sends without waiting for each outcome, and then waits for all. */
    private void publish(TestNode node, Destination to, int count, int bytes) {
        run(() -> {
            try (JMSContext jms = connect(node, JMSContext.AUTO_ACKNOWLEDGE)) {
                List<Outcome> outcomes =
                        Stream.generate(Outcome::new).limit(count).toList();
                outcomes.forEach(it -> jms.createProducer().setAsync(it).send(to, body(bytes)));
                outcomes.forEach(it -> it.accepted.join());
                return true;
            }
        });
    }

    private static final class Outcome implements CompletionListener {
        final CompletableFuture<Boolean> accepted = new CompletableFuture<>();

        @Override
        public void onCompletion(Message message) {
            accepted.complete(true);
        }

        @Override
        public void onException(Message message, Exception failure) {
            accepted.completeExceptionally(failure);
        }
    }

    private void consume(TestNode node, Destination from, int count, int bytes) {
        run(() -> {
            try (JMSContext jms = connect(node, JMSContext.AUTO_ACKNOWLEDGE)) {
                JMSConsumer consumer = jms.createConsumer(from, "JMSPriority = 4");
                for (int i = 0; i < count; i++) {
                    assertBody((BytesMessage) consumer.receive(), bytes);
                }
                return true;
            }
        });
    }

    private static void assertBody(BytesMessage message, int bytes) throws JMSException {
        assertThat(Arrays.mismatch(message.getBody(byte[].class), body(bytes)))
                .as("the first wrong byte")
                .isEqualTo(-1);
    }

    private void run(Callable<?> client) {
        clients.add(threads.submit(client));
    }

    private void awaitClients() throws Exception {
        long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
        for (Future<?> client : clients) {
            client.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
        clients.clear();
    }
}
