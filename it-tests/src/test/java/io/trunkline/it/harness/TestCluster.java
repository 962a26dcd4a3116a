package io.trunkline.it.harness;

import static io.trunkline.it.harness.Trunkline.eventually;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.cli.internal.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Real nodes named A, B, C and so on, with temporary homes, free loopback ports, and their own seeds and cluster name.
 * None runs until it is started. Closing the cluster kills them, and keeps their logs in {@code target/node-logs}.
 *
 * <pre>{@code
 * try (var cluster = new TestCluster(MyIT.class, 2)) {
 *     TestNode a = cluster.node("A").start();
 *     TestNode b = cluster.node("B").start("-Dtrunkline.failure.timeout=4s");
 *     b.freeze();
 *     TestCluster.awaitClusterView(a);
 * }
 * }</pre>
 *
 * <p>A {@link TestNode} can be started, terminated, killed, frozen and isolated. It deploys archives, runs commands,
 * and reads and calls MBeans. {@link Sars} packs test applications. {@link CounterLoad} keeps nodes writing and then
 * checks the exact total. {@link MemberEvents} records notifications. The node of a cluster of one looks for peers for
 * only 20 ms.
 *
 * <p>A test of a single node can use Arquillian instead, through {@code TrunklineContainer}.
 */
public final class TestCluster implements AutoCloseable {
    /** For nodes whose leader must change only when the test says so. A busy machine can outlast the usual 400 ms. */
    public static final String STEADY_LEADER = "-Dtrunkline.election.timeout.millis=2000";

    private final String label;
    private final LocalCluster cluster;
    private final List<TestNode> nodes = new ArrayList<>();

    public TestCluster(Class<?> test, int size) throws IOException {
        this.label = test.getSimpleName();
        String jvmOptions = quickStart(size);
        this.cluster = new LocalCluster(Trunkline.INSTALLATION, size);
        for (int i = 0; i < size; i++) {
            cluster.node(i).addJvmOptions(jvmOptions);
            nodes.add(new TestNode(cluster.node(i)));
        }
    }

    /** Returns the JVM options that shorten a start. A node that has no peer need not look for one for a second. */
    public static String quickStart(int clusterSize) throws IOException {
        return ClassArchive.options() + (clusterSize == 1 ? " -Dtrunkline.discovery.timeout=20ms" : "");
    }

    public TestNode node(String name) {
        return nodes.get(name.charAt(0) - 'A');
    }

    public List<TestNode> nodes() {
        return List.copyOf(nodes);
    }

    /** Returns the {@code run} options with which a silent member is excluded, and a partition merged, in seconds. */
    public static String[] quickDetection() {
        return new String[] {
            "-Dtrunkline.failure.timeout=4s",
            "-Dtrunkline.failure.interval=500ms",
            "-Dtrunkline.merge.min=500ms",
            "-Dtrunkline.merge.max=1s"
        };
    }

    /** Waits until each of these nodes sees exactly these nodes, in one order, on stack {@code tcp}. */
    public static void awaitClusterView(TestNode... members) {
        awaitAgreement(TestNode.STACK, "ClusterView", members);
    }

    /** Waits until each of these nodes sees exactly these nodes, in one order, as the service's hosts. */
    public static void awaitServiceView(String id, TestNode... hosts) {
        awaitAgreement(TestNode.service(id), "ServiceView", hosts);
    }

    @Override
    public void close() throws IOException {
        try (cluster) {
            Path logs = Files.createDirectories(Trunkline.CHECKOUT.resolve("it-tests/target/node-logs"));
            for (TestNode node : nodes) {
                if (Files.exists(node.home().logFile())) {
                    String name = "%s-%s-%d.log".formatted(label, node.name(), node.port(0));
                    Files.copy(node.home().logFile(), logs.resolve(name), REPLACE_EXISTING);
                }
            }
        }
    }

    private static void awaitAgreement(String mbean, String attribute, TestNode... members) {
        List<String> names = List.of(members).stream().map(TestNode::name).toList();
        eventually().untilAsserted(() -> {
            List<String> first = members[0].strings(mbean, attribute);
            assertThat(first).as("%s on %s", mbean, members[0]).containsExactlyInAnyOrderElementsOf(names);
            for (TestNode member : members) {
                assertThat(member.strings(mbean, attribute))
                        .as("%s on %s", mbean, member)
                        .isEqualTo(first);
            }
        });
    }
}
