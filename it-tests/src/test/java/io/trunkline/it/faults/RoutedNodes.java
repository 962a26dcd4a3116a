package io.trunkline.it.faults;

import static io.trunkline.it.harness.TestNode.STACK;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.management.openmbean.CompositeData;

/** Nodes with the samples and no voters, each in a network namespace of its own. */
final class RoutedNodes implements AutoCloseable {
    /**
     * How quickly the nodes notice faults.
     *
     * @param mergeChecks a time in which MERGE3 looks for other views twice
     * @param freeze a pause that outlasts the failure timeout
     */
    record Timeouts(Duration mergeChecks, Duration freeze, List<String> options) {
        static final Timeouts DEFAULT = new Timeouts(Duration.ofSeconds(14), Duration.ofSeconds(20), List.of());
        static final Timeouts SHORT = new Timeouts(
                Duration.ofSeconds(2),
                Duration.ofSeconds(4),
                List.of(
                        "-Dtrunkline.failure.timeout=3s",
                        "-Dtrunkline.failure.interval=500ms",
                        "-Dtrunkline.merge.min=300ms",
                        "-Dtrunkline.merge.max=600ms"));
    }

    final List<Node> nodes;
    private final TestCluster cluster;
    private final Network network;
    private final Timeouts timeouts;

    RoutedNodes(Class<?> test, int size, Network network, Timeouts timeouts) throws Exception {
        this.network = network;
        this.timeouts = timeouts;
        cluster = new TestCluster(test, size);
        nodes = cluster.nodes().stream()
                .map(process -> new Node(process, Network.host(process)))
                .toList();
        network.connect(nodes);
    }

    /** Starts these at once, and waits until each is up. */
    void start(List<Node> some) throws Exception {
        for (Node node : some) {
            node.process.launch(timeouts.options().toArray(String[]::new));
        }
        some.forEach(Node::awaitReady);
    }

    /** Waits until these nodes are in one view with no other. */
    void awaitView(List<Node> side) {
        TestCluster.awaitClusterView(side.stream().map(node -> node.process).toArray(TestNode[]::new));
    }

    /** The node's view, the master first. */
    List<Node> viewOf(Node node) throws Exception {
        return node.process.strings(STACK, "ClusterView").stream()
                .map(name -> nodes.get(name.charAt(0) - 'A'))
                .toList();
    }

    /**
     * Makes the cut, checks that health tells of it and that the views settle, and heals it.
     *
     * @param onlyCalls whether the connections that the receivers open go on working
     */
    void loseOneWay(OneWayCut cut, boolean onlyCalls) throws Exception {
        List<Node> whole = viewOf(nodes.get(0));
        if (onlyCalls) {
            network.dropCalls(cut.senders(whole), cut.receivers(whole));
        } else {
            network.dropPackets(cut.senders(whole), cut.receivers(whole));
        }
        Set<Node> silent = new HashSet<>(cut.ends(whole));
        eventually().alias("the health of each end names the fault").until(() -> {
            for (Node end : List.copyOf(silent)) {
                HttpResponse<String> health = end.health();
                if (health.statusCode() == 503 && health.body().contains("cannot exchange messages with")) {
                    silent.remove(end);
                }
            }
            return silent.isEmpty();
        });
        eventually().untilAsserted(() -> assertSettled(cut, whole));
        eventually().during(timeouts.mergeChecks()).until(new Unchanged<>(this::joins));
        assertSettled(cut, whole);
        for (Node node : nodes) {
            assertThat(node.health().body()).as("the health of %s", node).contains("\"UP\"");
        }
        network.heal();
        awaitView(nodes);
    }

    private void assertSettled(OneWayCut cut, List<Node> whole) throws Exception {
        for (Node node : nodes) {
            List<Node> view = viewOf(node);
            assertThat(cut.spares(view, whole)).as("%s can all talk", view).isTrue();
            for (Node other : view) {
                assertThat(viewOf(other)).as("the view of %s", other).isEqualTo(view);
            }
        }
    }

    /** Each time that a node has seen another enter its view. */
    private List<CompositeData> joins() throws Exception {
        List<CompositeData> joins = new ArrayList<>();
        for (Node node : nodes) {
            joins.addAll(List.of((CompositeData[]) node.process.get(STACK, "MembershipHistory")));
        }
        joins.removeIf(event -> !event.get("type").equals("joined"));
        return joins;
    }

    @Override
    public void close() throws IOException {
        cluster.close();
    }
}
