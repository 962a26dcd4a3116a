package io.trunkline.it;

import static io.trunkline.it.harness.TestCluster.awaitClusterView;
import static io.trunkline.it.harness.TestCluster.awaitServiceView;
import static io.trunkline.it.harness.TestNode.CACHE;
import static io.trunkline.it.harness.TestNode.FACTORY;
import static io.trunkline.it.harness.TestNode.ROLL_CALL;
import static io.trunkline.it.harness.TestNode.deployment;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.CounterLoad;
import io.trunkline.it.harness.Rounds;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * One long-lived cluster suffers every kind of fault, in a shuffled order and two at a time, while its other two nodes
 * write. {@code -Dchurn.seed=N} picks another order.
 */
@Tag("slow")
class ChurnIT {
    private static final long SEED = Long.getLong("churn.seed", 1);
    private static final int TIMES_EACH = Rounds.of(1, 3);

    private enum Fault {
        KILL,
        TERMINATE,
        PAUSE,
        EXCLUDE,
        REDEPLOY_FACTORY,
        REDEPLOY_SAMPLE,
        RESTART_STACK,
        STOP_FACTORY
    }

    @Test
    void everyNodeEndsEachRoundWithTheExactState() throws Exception {
        var random = new Random(SEED);
        List<Fault> faults = new ArrayList<>();
        for (int i = 0; i < TIMES_EACH; i++) {
            faults.addAll(List.of(Fault.values()));
        }
        Collections.shuffle(faults, random);

        try (var cluster = new TestCluster(ChurnIT.class, 4)) {
            List<TestNode> nodes = new ArrayList<>(cluster.nodes());
            for (TestNode node : nodes) {
                node.start(TestCluster.quickDetection());
            }
            for (int round = 1; 2 * round <= faults.size(); round++) {
                Collections.shuffle(nodes, random);
                List<Fault> pair = faults.subList(2 * round - 2, 2 * round);
                System.out.printf("Seed %d, round %d: %s of %s%n", SEED, round, pair, nodes.subList(2, 4));
                play(round, nodes, pair);
            }
        }
    }

    private static void play(int round, List<TestNode> nodes, List<Fault> pair) throws Exception {
        TestNode writer = nodes.get(0);
        var load = new CounterLoad(writer, nodes.get(1));
        for (int i = 0; i < pair.size(); i++) {
            begin(pair.get(i), nodes.get(2 + i));
        }
        writer.invoke(CACHE, "put", "round " + round, "played");
        load.awaitProgress();
        for (int i = 0; i < pair.size(); i++) {
            end(pair.get(i), nodes.get(2 + i), writer);
        }

        TestNode[] all = nodes.toArray(TestNode[]::new);
        awaitClusterView(all);
        for (String id : List.of("counter", "cache", "rollcall")) {
            awaitServiceView(id, all);
            nodes.forEach(node -> node.awaitReady(id));
        }
        load.finish(all);
        for (TestNode node : nodes) {
            eventually().untilAsserted(() -> assertThat(node.number(CACHE, "Size"))
                    .as("%s", node)
                    .isEqualTo(round));
            assertThat((String[]) node.invoke(ROLL_CALL, "call")).containsExactly("A", "B", "C", "D");
        }
    }

    private static void begin(Fault fault, TestNode node) throws Exception {
        switch (fault) {
            case KILL -> node.kill();
            case TERMINATE -> assertThat(node.terminate()).isZero();
            case PAUSE, EXCLUDE -> node.freeze();
            case REDEPLOY_FACTORY -> node.invoke(deployment("multiplexer-service.xml"), "redeploy");
            case REDEPLOY_SAMPLE -> node.undeploy("sample-counter.sar");
            case RESTART_STACK -> node.invoke(FACTORY, "restartStack", "tcp");
            case STOP_FACTORY -> node.invoke(FACTORY, "stop");
        }
    }

    private static void end(Fault fault, TestNode node, TestNode witness) throws Exception {
        switch (fault) {
            case KILL, TERMINATE -> node.launch(TestCluster.quickDetection());
            case PAUSE -> node.thaw();
            case EXCLUDE -> {
                eventually().until(() -> !witness.strings(TestNode.STACK, "ClusterView")
                        .contains(node.name()));
                node.thaw();
            }
            case REDEPLOY_SAMPLE -> node.deploySample("sample-counter.sar");
            case STOP_FACTORY -> node.invoke(FACTORY, "start");
            case REDEPLOY_FACTORY, RESTART_STACK -> node.awaitReady("counter");
        }
    }
}
