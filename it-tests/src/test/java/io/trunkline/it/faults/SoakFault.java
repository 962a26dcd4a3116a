package io.trunkline.it.faults;

import static io.trunkline.it.harness.TestNode.FACTORY;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.TestNode;
import java.time.Duration;
import java.util.List;

/**
 * What a soak does to its nodes, in turn. A keeps its process and its services, to show what piles up in them. B keeps
 * its process while every service is replaced, to show what those leave behind. C is killed.
 */
enum SoakFault {
    REDEPLOY_APPLICATIONS("B") {
        @Override
        void play(Group group, Node victim) throws Exception {
            for (String sample : SAMPLES) {
                victim.process.deploySample("sample-" + sample + ".sar");
            }
            victim.process.awaitReady("cache");
            group.node("A").process.deploySample("sample-cache.sar");
        }
    },
    KILL_FOLLOWER("C") {
        @Override
        void play(Group group, Node victim) throws Exception {
            lead(group, group.node("A"));
            killAndStart(group, victim);
        }
    },
    RELOAD_AND_RESTART_STACK("B") {
        @Override
        void play(Group group, Node victim) throws Exception {
            for (Node node : group.nodes()) {
                toggle(node, "max_bytes=\"4M\"", "max_bytes=\"3M\"");
                assertThat(node.process.strings(FACTORY, "PendingRestart")).isEmpty();
            }
            toggle(victim, "frag_size=\"62K\"", "frag_size=\"60K\"");
            assertThat(victim.process.strings(FACTORY, "PendingRestart")).containsExactly("tcp");
            victim.process.invoke(FACTORY, "restartStack", "tcp");
        }
    },
    REDEPLOY_MULTIPLEXER("B") {
        @Override
        void play(Group group, Node victim) throws Exception {
            redeploy(victim, "multiplexer-service.xml");
        }
    },
    KILL_LEADER("C") {
        @Override
        void play(Group group, Node victim) throws Exception {
            lead(group, victim);
            killAndStart(group, victim);
            lead(group, group.node("B"));
        }
    },
    /** The router, the listener and replication go with it. B leads, so that it hands over while it closes. */
    REDEPLOY_BROKER("B") {
        @Override
        void play(Group group, Node victim) throws Exception {
            lead(group, victim);
            victim.expectDisconnects();
            redeploy(victim, "broker-service.xml");
            victim.markServingAgain();
            lead(group, group.node("A"));
        }
    };

    static final List<String> SAMPLES = List.of("cache", "chat", "counter", "rollcall");

    final String victim;

    SoakFault(String victim) {
        this.victim = victim;
    }

    abstract void play(Group group, Node victim) throws Exception;

    private static void killAndStart(Group group, Node victim) throws Exception {
        group.kill(List.of(victim));
        group.awaitLeader(group.allBut(victim));
        group.start(List.of(victim));
    }

    /** A transfer fails if an election comes between, so it is asked for until it has happened. */
    private static void lead(Group group, Node newLeader) {
        eventually()
                .alias(newLeader + " leads")
                .pollInterval(Duration.ofMillis(500))
                .until(() -> {
                    if (!newLeader.get("Leader").equals(newLeader.name())) {
                        newLeader.process.invoke(Node.REPLICATION, "transferLeadership", newLeader.name());
                    }
                    return newLeader.get("Leader").equals(newLeader.name());
                });
        group.awaitLeader(group.nodes());
    }

    private static void toggle(Node node, String one, String other) throws Exception {
        node.process.editStacks(xml -> xml.contains(other) ? xml.replace(other, one) : xml.replace(one, other));
        node.process.invoke(FACTORY, "config");
    }

    private static void redeploy(Node node, String descriptor) throws Exception {
        assertThat(node.process.invoke(TestNode.deployment(descriptor), "redeploy"))
                .as(descriptor)
                .isEqualTo("STARTED");
    }
}
