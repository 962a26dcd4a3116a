package io.trunkline.it.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.io.IOException;
import java.util.stream.Stream;

/** A node with a heap of 96 MB. */
final class SmallNode implements AutoCloseable {
    static final String JAVA_OPTS = "-Xmx96m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData";
    static final String BROKER = "trunkline:type=Broker";
    static final String ROUTER = "trunkline:type=Router";
    static final String LISTENER = "trunkline:type=Listener,name=amqp";

    /** Tries something of a given size, and throws if it is refused. */
    interface Attempt {
        void of(int size) throws Exception;
    }

    final TestNode node;
    private final TestCluster cluster;

    SmallNode(Class<?> test) throws IOException {
        cluster = new TestCluster(test, 1);
        node = cluster.node("A");
        String options = "JAVA_OPTS=" + JAVA_OPTS + " " + TestCluster.quickStart(1);
        node.editCommand(command ->
                Stream.concat(Stream.of("env", options), command.stream()).toList());
    }

    void start() throws Exception {
        node.start("--no-samples");
        node.invoke(BROKER, "createQueue", "bystander");
    }

    /** The edge itself must pass, and one more must be refused in words that include these. */
    static void assertEdge(int edge, String refusal, Attempt attempt) throws Exception {
        attempt.of(edge);
        assertThatThrownBy(() -> attempt.of(edge + 1)).hasMessageContaining(refusal);
    }

    void assertServes() throws Exception {
        try (var client = new Amqp(node)) {
            client.publish("bystander", "still here");
            assertThat(client.take("bystander", 1)).containsExactly("still here");
        }
        assertThat(node.output()).doesNotContain("OutOfMemoryError", "StackOverflowError");
    }

    @Override
    public void close() throws IOException {
        cluster.close();
    }
}
