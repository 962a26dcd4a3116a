package io.trunkline.it;

import static io.trunkline.it.harness.TestCluster.awaitServiceView;
import static io.trunkline.it.harness.TestNode.ROLL_CALL;
import static io.trunkline.it.harness.TestNode.deployment;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.trunkline.it.harness.CounterLoad;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A node whose factory and samples are replaced again and again holds no more at the end than at the beginning. */
@Tag("slow")
class LeakIT {
    private static final int ROUNDS = 12;

    /** Pools grow and shrink by a few threads, and so do RMI's connections. One lost in each round is well above it. */
    private static final int SLACK = ROUNDS / 3;

    private static final List<String> SAMPLES = List.of("cache", "chat", "counter", "rollcall");
    private static final Pattern HISTOGRAM_ROW = Pattern.compile(
            "(?m)^ *\\d+: +(\\d+) +\\d+ +"
                    + "(org\\.jboss\\.modules\\.ModuleClassLoader|org\\.jgroups\\.JChannel|io\\.trunkline\\.mux\\.JChannelFactory)( |$)");

    @Test
    void repeatedRedeploymentLeaksNoThreadSocketMBeanOrClassLoader() throws Exception {
        assumeTrue(Files.isDirectory(Path.of("/proc/self/fd")), "open sockets are counted in /proc");
        try (var cluster = new TestCluster(LeakIT.class, 2)) {
            TestNode peer = cluster.node("A").start();
            TestNode node = cluster.node("B").start();
            redeployEverything(node, peer);
            List<ObjectName> mbeans = node.jmx().query("*:*");
            long threads = threads(node);
            long descriptors = filesAndSockets(node);
            long copies = unpackedCopies(node);
            Map<String, Long> objects = liveObjects(node);
            assertThat(objects).hasSize(3);

            for (int round = 0; round < ROUNDS; round++) {
                redeployEverything(node, peer);
            }

            assertThat(node.jmx().query("*:*")).isEqualTo(mbeans);
            eventually()
                    .atMost(Duration.ofSeconds(90))
                    .pollInterval(Duration.ofSeconds(1))
                    .untilAsserted(() -> {
                        assertThat(threads(node)).as("threads").isLessThanOrEqualTo(threads + SLACK);
                        assertThat(filesAndSockets(node))
                                .as("open files and sockets")
                                .isLessThanOrEqualTo(descriptors + SLACK);
                        assertThat(unpackedCopies(node)).as("files under data/").isLessThanOrEqualTo(copies);
                        assertThat(liveObjects(node))
                                .allSatisfy((type, count) ->
                                        assertThat(count).as(type).isLessThanOrEqualTo(objects.get(type)));
                    });
        }
    }

    private static void redeployEverything(TestNode node, TestNode peer) throws Exception {
        for (String sample : SAMPLES) {
            node.deploySample("sample-" + sample + ".sar");
        }
        assertThat(node.invoke(deployment("multiplexer-service.xml"), "redeploy"))
                .isEqualTo("STARTED");
        node.awaitReady(SAMPLES.toArray(String[]::new));
        awaitServiceView("rollcall", peer, node);
        assertThat((String[]) node.invoke(ROLL_CALL, "call")).containsExactly("A", "B");
        new CounterLoad(node).finish(node, peer);
    }

    private static long threads(TestNode node) throws Exception {
        return node.number("java.lang:type=Threading", "ThreadCount");
    }

    private static long filesAndSockets(TestNode node) throws Exception {
        try (Stream<Path> open = Files.list(Path.of("/proc/" + node.pid() + "/fd"))) {
            return open.count();
        }
    }

    private static long unpackedCopies(TestNode node) throws Exception {
        try (Stream<Path> tree = Files.walk(node.home().directory().resolve("data"))) {
            return tree.count();
        }
    }

    /** A class histogram begins with a full collection. */
    private static Map<String, Long> liveObjects(TestNode node) throws Exception {
        Object histogram =
                node.invoke("com.sun.management:type=DiagnosticCommand", "gcClassHistogram", (Object) new String[0]);
        Map<String, Long> counts = new TreeMap<>();
        for (Matcher row = HISTOGRAM_ROW.matcher((String) histogram); row.find(); ) {
            counts.put(row.group(2), Long.parseLong(row.group(1)));
        }
        return counts;
    }
}
