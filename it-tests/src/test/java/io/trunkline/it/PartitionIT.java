package io.trunkline.it;

import static io.trunkline.it.harness.Sars.app;
import static io.trunkline.it.harness.TestCluster.awaitClusterView;
import static io.trunkline.it.harness.TestCluster.awaitServiceView;
import static io.trunkline.it.harness.TestNode.COUNTER;
import static io.trunkline.it.harness.TestNode.STACK;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.Caller;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Service views agree again after a partition has healed. */
@Tag("slow")
class PartitionIT {
    @Test
    void servicesDeployedAndUndeployedOnEachSideGiveIdenticalViewsAfterHealing() throws Exception {
        try (var cluster = new TestCluster(PartitionIT.class, 3)) {
            TestNode a = cluster.node("A");
            TestNode b = cluster.node("B");
            TestNode c = cluster.node("C");
            c.prepareIsolation();
            for (TestNode node : cluster.nodes()) {
                node.start(TestCluster.quickDetection());
            }
            awaitServiceView("chat", a, b, c);

            c.isolate(true);
            awaitClusterView(a, b);
            awaitClusterView(c);
            a.deploy(Sars.of("left", Caller.class));
            c.deploy(Sars.of("right", Caller.class));
            b.deploy(Sars.of("both", Caller.class));
            c.deploy(Sars.of("both", Caller.class));
            b.undeploy("sample-chat.sar");
            c.undeploy("sample-rollcall.sar");
            a.invoke(COUNTER, "add", 5L);
            c.invoke(COUNTER, "add", 700L);
            eventually().until(() -> b.number(COUNTER, "Value") == 5 && c.number(COUNTER, "Value") == 700);
            c.command("state", "forget", "cache", "--host", "A").assertSucceeded();
            assertThat(c.strings(TestNode.service("cache"), "MissingHosts")).containsExactly("B");

            c.isolate(false);

            awaitClusterView(a, b, c);
            awaitServiceView("left", a);
            awaitServiceView("right", c);
            awaitServiceView("both", b, c);
            awaitServiceView("chat", a, c);
            awaitServiceView("rollcall", a, b);
            awaitServiceView("counter", a, b, c);
            assertThat((String[]) c.invoke(app("both"), "callAll")).containsExactlyInAnyOrder("B", "C");
            for (TestNode node : cluster.nodes()) {
                eventually().untilAsserted(() -> {
                    assertThat(node.number(COUNTER, "Value"))
                            .as("the counter on %s", node)
                            .isEqualTo(705);
                    assertThat(node.number(STACK, "Merges")).isPositive();
                    assertThat(node.number(STACK, "Replays")).isPositive();
                    // A host that gives its updates before it fetches the state has nothing left to replay itself.
                    assertThat(node.output())
                            .contains("merged")
                            .containsPattern("service 'counter' .* (were replayed|were offered to it for replay)");
                });
            }
        }
    }
}
