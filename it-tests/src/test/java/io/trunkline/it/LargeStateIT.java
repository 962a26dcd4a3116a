package io.trunkline.it;

import static io.trunkline.it.harness.Sars.app;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.Holder;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** States that are larger than the heap reach a joining node. */
@Tag("slow")
class LargeStateIT {
    private static final List<String> SERVICES = List.of("left", "right");
    private static final int MEGABYTES = 500;

    @Test
    void twoStatesLargerThanTheHeapReachAJoiner() throws Exception {
        try (var cluster = new TestCluster(LargeStateIT.class, 2)) {
            TestNode provider = cluster.node("A").start("--no-samples");
            TestNode joiner = cluster.node("B");
            joiner.prepareHome(false);
            for (String id : SERVICES) {
                provider.deploy(Sars.of(id, Holder.class, Map.of("Text", id, "Megabytes", MEGABYTES)));
                provider.awaitReady(id);
                joiner.drop(Sars.of(id, Holder.class));
            }

            joiner.start();

            for (String id : SERVICES) {
                eventually().atMost(Duration.ofMinutes(2)).untilAsserted(() -> assertThat(
                                joiner.number(app(id), "BytesVerified"))
                        .isEqualTo((long) MEGABYTES << 20));
                assertThat(joiner.get(app(id), "Text")).isEqualTo(id);
                joiner.awaitReady(id);
            }
            assertThat(joiner.number(TestNode.STACK, "FlushRounds")).isOne();
            for (TestNode node : cluster.nodes()) {
                assertThat(node.strings("java.lang:type=Runtime", "InputArguments"))
                        .contains("-Xmx256m");
                assertThat(node.output()).doesNotContain("OutOfMemoryError");
            }
        }
    }
}
