package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.Broker;
import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.management.openmbean.CompositeData;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.Tracker;
import org.apache.qpid.protonj2.client.exceptions.ClientSendTimedOutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backlogs that are far larger than the heap, which is 256 MB in every test node. */
@Tag("slow")
class BrokerBacklogIT {
    private static final long HEAP_BYTES = 256L << 20;

    private TestCluster cluster;
    private TestNode node;

    @BeforeEach
    void startNode() throws Exception {
        cluster = new TestCluster(BrokerBacklogIT.class, 1);
        node = cluster.node("A").start("--no-samples");
        var heap = (CompositeData) node.get("java.lang:type=Memory", "HeapMemoryUsage");
        assertThat((Long) heap.get("max")).isLessThanOrEqualTo(HEAP_BYTES);
    }

    @AfterEach
    void stopNode() throws Exception {
        try {
            assertThat(node.output()).doesNotContain("OutOfMemory", "ERROR");
        } finally {
            cluster.close();
        }
    }

    @Test
    void twoGigabytesAreStoredAndDrainedAndTheDiskSpaceComesBack() throws Exception {
        int bytes = 32 << 10;
        int count = 64 << 10;
        try (var amqp = new Amqp(node)) {
            amqp.publish("old", "never consumed");
            Sender sender = amqp.sender("deep");
            Deque<Tracker> unanswered = new ArrayDeque<>();
            for (int number = 0; number < count; number++) {
                unanswered.add(sender.send(Amqp.numbered(number, bytes)));
                while (unanswered.size() > Math.min(500, count - 1 - number)) {
                    unanswered.remove().awaitAccepted();
                }
            }
        }
        assertThat(journalBytes()).isGreaterThan(2L << 30);
        assertThat(node.output()).doesNotContain("OutOfMemory", "ERROR");
        node.kill();

        node.start();
        drain("deep", count, bytes);
        eventually().untilAsserted(() -> assertThat(journalBytes()).isLessThan(4 << 20));
        try (var amqp = new Amqp(node)) {
            assertThat(amqp.take("old", 1)).containsExactly("never consumed");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2 << 10, 2 << 20})
    void floodInMemoryLosesItsCreditAndNothingElse(int bytes) throws Exception {
        node.invoke(Broker.NAME, "createQueue", "flood", "simple", "", 0L, "", "", 10);
        var sent = new AtomicInteger();
        try (var amqp = new Amqp(node, Duration.ofSeconds(2))) {
            Sender sender = amqp.sender("flood");
            assertThatThrownBy(() -> {
                        while ((long) sent.get() * bytes < 2 * HEAP_BYTES) {
                            sender.send(Amqp.numbered(sent.get(), bytes));
                            sent.incrementAndGet();
                        }
                    })
                    .isInstanceOf(ClientSendTimedOutException.class);
            assertThat(node.invoke(Amqp.queue("flood"), "diagnose")).asString().contains("no credit", "heap");
            assertThat((long) sent.get() * bytes).isGreaterThan(HEAP_BYTES / 8);
            try (var other = new Amqp(node)) {
                other.publish("small", "still served");
                assertThat(other.take("small", 1)).containsExactly("still served");
            }
            drain("flood", sent.get(), bytes);
        }
        try (var amqp = new Amqp(node)) {
            amqp.publish("flood", "credit is back");
        }
    }

    private void drain(String queue, int count, int bytes) throws Exception {
        try (var amqp = new Amqp(node)) {
            Receiver receiver = amqp.receiver(queue, Math.min(500, (16 << 20) / bytes));
            for (int number = 0; number < count; number++) {
                Delivery delivery = receiver.receive(60, TimeUnit.SECONDS);
                assertThat(delivery).as("message %d of %d", number, count).isNotNull();
                assertThat(Amqp.numberOf(delivery.message(), bytes)).isEqualTo(number);
            }
        }
    }

    private long journalBytes() throws IOException {
        try (Stream<Path> files = Files.list(node.home().directory().resolve("data/journal"))) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }
}
