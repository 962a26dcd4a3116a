package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Amqp;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Nodes that have lost their data still have {@code --voters A,B,C}, and must not act on it. */
@Tag("slow")
class SecondGroupIT {
    /** Well over what founding takes, once the nodes see each other. */
    private static final Duration TEMPTATION = Duration.ofSeconds(3);

    @Test
    void twoWipedVotersOfThreeFoundNothing() throws Exception {
        try (var group = new Group(SecondGroupIT.class, 3, Optional.empty(), new History())) {
            group.found();
            List<Node> wiped = group.allBut(group.node("A"));
            group.kill(group.nodes());
            wipeAndStart(group, wiped);
            assertNoneServes(group, wiped);

            group.start(List.of(group.node("A")));
            assertNoneServes(group, group.nodes());
            assertThat(group.node("A").get("GroupId")).isEqualTo(group.id());
        }
    }

    @Test
    void allTheFoundersReturnEmptyAfterTheGroupHasMovedOn() throws Exception {
        try (var group = new Group(SecondGroupIT.class, 4, Optional.empty(), new History())) {
            // An election would interrupt a change of the voters.
            for (Node node : group.nodes()) {
                node.process.editCommand(usual -> Stream.concat(usual.stream(), Stream.of(TestCluster.STEADY_LEADER))
                        .toList());
            }
            group.found();
            Node newVoter = group.node("D");
            List<Node> founders = group.allBut(newVoter);
            try (var amqp = new Amqp(newVoter.process)) {
                amqp.publish("orders", "from before");
            }
            newVoter.change("addVoter", "D");
            for (Node founder : founders) {
                group.leader();
                newVoter.change("removeVoter", founder.name());
            }
            group.kill(founders);
            wipeAndStart(group, founders);

            group.awaitServing();
            assertThat(group.voters()).containsExactly(newVoter);
            try (var amqp = new Amqp(founders.get(0).process)) {
                assertThat(amqp.take("orders", 1)).containsExactly("from before");
            }

            // Having heard of the group once, they remember it while it is out of reach.
            group.kill(group.nodes());
            group.start(founders);
            assertNoneServes(group, founders);
        }
    }

    private static void wipeAndStart(Group group, List<Node> nodes) throws Exception {
        for (Node node : nodes) {
            node.wipe();
        }
        group.start(nodes);
    }

    private static void assertNoneServes(Group group, List<Node> nodes) {
        TestCluster.awaitServiceView(
                "trunkline.directory", nodes.stream().map(node -> node.process).toArray(TestNode[]::new));
        eventually().during(TEMPTATION).untilAsserted(() -> {
            for (Node node : nodes) {
                assertThat(node.get("GroupId")).as("the group of %s", node).isIn("", group.id());
                assertThat(node.get("State")).as("the state of %s", node).isIn("FOUNDING", "UNAVAILABLE");
                assertThat(node.get("Problem")).as("the problem of %s", node).isNotEmpty();
            }
        });
    }
}
