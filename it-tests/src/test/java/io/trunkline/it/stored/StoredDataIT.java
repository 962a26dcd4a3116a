package io.trunkline.it.stored;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** This version opens the data directory of each version so far, finds all that it held, and goes on from there. */
@Tag("slow")
class StoredDataIT {
    private static final long WAIT_MILLIS = 60_000;

    static List<Path> fixtures() throws IOException {
        try (Stream<Path> all = Files.list(Fixtures.DIRECTORY)) {
            return all.filter(Files::isDirectory).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void aVoterOpensItsLocalAndClusteredStores(Path fixture) throws Exception {
        try (var cluster = new TestCluster(StoredDataIT.class, 1)) {
            TestNode node = cluster.node("A");
            Fixtures.copy(fixture.resolve("data"), Fixtures.data(node), file -> true);
            Fixtures.copy(fixture.resolve("deployments"), node.home().deployments(), file -> true);
            Fixtures.awaitServing(node.start());

            awaitContents(node, fixture, line -> true);

            assertThat(node.get("trunkline:type=NodeDirectory", "Problem")).isEqualTo("");
            assertThat(node.get(TestNode.deployment("router-service.xml"), "State"))
                    .isEqualTo("STARTED");
            goOn(node, "clustered");
        }
    }

    /** A voter's users are the cluster's, which would hide a loss of the node's own. */
    @ParameterizedTest
    @MethodSource("fixtures")
    void aSingleNodeOpensItsStoresAndUsers(Path fixture) throws Exception {
        try (var cluster = new TestCluster(StoredDataIT.class, 1)) {
            TestNode node = cluster.node("A");
            Fixtures.copy(fixture.resolve("data"), Fixtures.data(node), file -> !file.startsWith("cluster"));
            node.start();

            awaitContents(node, fixture, line -> !line.startsWith("clustered/"));
            goOn(node, "local");
        }
    }

    private static void awaitContents(TestNode node, Path fixture, Predicate<String> wanted) throws IOException {
        List<String> expected = Files.readAllLines(fixture.resolve(Fixtures.CONTENTS)).stream()
                .filter(wanted)
                .map(StoredDataIT::withDefaultDeadStore)
                .toList();
        eventually().untilAsserted(() -> assertThat(Inventory.of(node)).containsExactlyElementsOf(expected));
    }

    /** A store that had no dead event store has the default one now. */
    private static String withDefaultDeadStore(String line) {
        return line.replace("DeadStore=,", "DeadStore=" + line.split(" ", 2)[0] + "/dead,");
    }

    /** Shows what no MBean does: the password, priorities, the delay, subjects, the selector, and the next id. */
    private static void goOn(TestNode node, String side) throws Exception {
        try (JMSContext context = Fixtures.logIn(node)) {
            context.createProducer().send(context.createQueue(side + "/orders"), "new");
            eventually().untilAsserted(() -> assertThat(node.number(Amqp.queue(side + "/orders"), "LastEventId"))
                    .isEqualTo(8));
            assertThat(take(context.createConsumer(context.createQueue(side + "/orders")), 5))
                    .containsExactly("urgent", "failed once", "größe", "for ann", "new");

            for (int n : new int[] {2, 4}) {
                context.createProducer().setProperty("n", n).send(context.createTopic(side + "/news"), "news " + n);
            }
            assertThat(take(Fixtures.subscribe(context, side), 2)).containsExactly("news 3", "news 4");
        }
    }

    private static List<String> take(JMSConsumer consumer, int count) {
        return Stream.generate(() -> consumer.receiveBody(String.class, WAIT_MILLIS))
                .limit(count)
                .toList();
    }
}
