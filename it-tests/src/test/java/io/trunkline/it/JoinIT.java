package io.trunkline.it;

import static io.trunkline.it.harness.TestCluster.awaitClusterView;
import static io.trunkline.it.harness.TestCluster.awaitServiceView;
import static io.trunkline.it.harness.TestNode.CACHE;
import static io.trunkline.it.harness.TestNode.CHAT;
import static io.trunkline.it.harness.TestNode.COUNTER;
import static io.trunkline.it.harness.TestNode.ROLL_CALL;
import static io.trunkline.it.harness.TestNode.STACK;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.CounterLoad;
import io.trunkline.it.harness.Rounds;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Nodes with the four samples join a running cluster. A has state before B starts. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class JoinIT {
    private static final int FIRST_ADDITION = 41;

    @AutoClose
    private static TestCluster cluster;

    private static TestNode a;
    private static TestNode b;

    @BeforeAll
    static void startTwoNodes() throws Exception {
        cluster = new TestCluster(JoinIT.class, 3);
        a = cluster.node("A").start();
        a.invoke(COUNTER, "add", (long) FIRST_ADDITION);
        a.invoke(CHAT, "say", "first");
        a.invoke(CACHE, "put", "colour", "green");
        b = cluster.node("B").start();
    }

    @Test
    @Order(1)
    void secondNodeGetsAllThreeStatesInOneFlush() throws Exception {
        b.awaitReady("cache", "chat", "counter");
        assertThat(b.invoke(CACHE, "get", "colour")).isEqualTo("green");
        assertThat(b.strings(CHAT, "History")).containsExactly("A: first");
        assertThat(b.number(COUNTER, "Value")).isEqualTo(FIRST_ADDITION);
        assertThat(b.number(STACK, "FlushRounds")).isOne();
        assertThat(b.strings(STACK, "ClusterView")).containsExactly("A", "B");
        assertThat((String[]) b.invoke(ROLL_CALL, "call")).containsExactly("A", "B");
    }

    @Test
    void cacheAndChatConvergeUnderConcurrentWriters() throws Exception {
        var writers = Executors.newFixedThreadPool(2);
        try {
            for (var writer : writers.invokeAll(List.of(write(a), write(b)))) {
                writer.get();
            }
        } finally {
            writers.shutdown();
        }
        eventually().untilAsserted(() -> {
            assertThat(a.strings(CHAT, "History")).hasSize(201).isEqualTo(b.strings(CHAT, "History"));
            for (int key = 0; key < 100; key++) {
                assertThat(a.invoke(CACHE, "get", "k" + key)).isNotNull().isEqualTo(b.invoke(CACHE, "get", "k" + key));
            }
        });
    }

    /** The writers stop only after the joiner is ready, so that there is a total to compare with. */
    @Test
    @Tag("slow")
    void thirdNodeJoinsAgainAndAgainUnderLoadWithTheExactTotal() throws Exception {
        TestNode c = cluster.node("C");
        int joins = Rounds.of(4, 20);
        for (int join = 1; join <= joins; join++) {
            var load = new CounterLoad(a, b);
            c.start().awaitReady("counter");
            load.finish(a, b, c);
            assertThat(c.number(STACK, "FlushRounds")).as("join %d", join).isOne();

            if (join % (joins / 2) == 0) {
                c.kill();
            } else {
                assertThat(c.terminate()).isZero();
            }
            awaitClusterView(a, b);
            awaitServiceView("counter", a, b);
        }
    }

    @Test
    @Tag("slow")
    void thirdNodeJoinsDuringAFloodWithTheExactTotal() throws Exception {
        TestNode c = cluster.node("C");
        for (int join = 1; join <= Rounds.of(2, 5); join++) {
            CounterLoad load = CounterLoad.flood(a, b);
            c.start().awaitReady("counter");
            load.finish(a, b, c);
            assertThat(c.number(STACK, "FlushRounds")).as("join %d", join).isOne();
            assertThat(c.terminate()).isZero();
            awaitClusterView(a, b);
        }
    }

    private static Callable<Void> write(TestNode node) {
        return () -> {
            for (int i = 0; i < 100; i++) {
                node.invoke(CACHE, "put", "k" + i, node.name());
                node.invoke(CHAT, "say", "line " + i);
            }
            return null;
        };
    }
}
