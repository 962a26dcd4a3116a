package io.trunkline.it;

import static io.trunkline.it.harness.TestCluster.awaitClusterView;
import static io.trunkline.it.harness.TestCluster.quickDetection;
import static io.trunkline.it.harness.TestNode.CACHE;
import static io.trunkline.it.harness.TestNode.COUNTER;
import static io.trunkline.it.harness.TestNode.FACTORY;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.TestNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** State outlives its only host's stop, and a meeting with a node that has none. */
@Tag("slow")
class StateKeptIT extends ThreeNodes {
    @Test
    void aLoneNodeKeepsItsStateWhenItsFactoryOrItsProcessIsStopped() throws Exception {
        a.start().invoke(COUNTER, "add", 5L);
        a.invoke(CACHE, "put", "key", "kept");

        a.invoke(FACTORY, "stop");
        a.invoke(FACTORY, "start");
        awaitState(a, 5);
        a.invoke(COUNTER, "add", 700L);
        assertThat(a.terminate()).isZero();

        awaitState(a.start(), 705);
    }

    /** C starts first, so its empty state is the oldest. */
    @Test
    void anEmptyNodeThatWasOutOfReachTakesTheStateOfThoseItMeets() throws Exception {
        c.prepareIsolation();
        c.start(quickDetection()).isolate(true);
        a.start(quickDetection()).invoke(COUNTER, "add", 5L);
        b.start(quickDetection()).invoke(CACHE, "put", "key", "kept");
        awaitClusterView(a, b);
        awaitClusterView(c);

        c.isolate(false);

        awaitClusterView(a, b, c);
        awaitState(c, 5);
        awaitState(a, 5);
        awaitState(b, 5);
    }

    private static void awaitState(TestNode node, long count) {
        eventually().untilAsserted(() -> {
            assertThat(node.number(COUNTER, "Value"))
                    .as("the counter on %s", node)
                    .isEqualTo(count);
            assertThat(node.invoke(CACHE, "get", "key"))
                    .as("the cache on %s", node)
                    .isEqualTo("kept");
        });
    }
}
