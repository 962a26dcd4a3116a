package io.trunkline.it;

import static io.trunkline.it.harness.Sars.app;
import static io.trunkline.it.harness.TestCluster.awaitClusterView;
import static io.trunkline.it.harness.TestCluster.awaitServiceView;
import static io.trunkline.it.harness.TestNode.CACHE;
import static io.trunkline.it.harness.TestNode.COUNTER;
import static io.trunkline.it.harness.TestNode.FACTORY;
import static io.trunkline.it.harness.TestNode.ROLL_CALL;
import static io.trunkline.it.harness.TestNode.STACK;
import static io.trunkline.it.harness.TestNode.service;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.CallbackLog;
import io.trunkline.it.harness.CounterLoad;
import io.trunkline.it.harness.MemberEvents;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A member is stopped with SIGSTOP, so that its sockets stay open, and later continued. */
@Tag("slow")
class FreezeIT extends ThreeNodes {
    @Test
    void memberThatWakesInTimeStallsNoOneAndLosesNothing() throws Exception {
        startAll("-Dtrunkline.failure.timeout=120s");
        var events = new MemberEvents(a);
        int increments = (int) (2 * a.number(FACTORY, "WindowBytes") / Long.BYTES);

        c.freeze();
        a.invoke(COUNTER, "generate", increments, 0);
        eventually()
                .alias("two windows reach B while C is frozen")
                .until(() -> b.number(COUNTER, "Value") == increments);
        c.thaw();

        eventually().untilAsserted(() -> assertThat(c.number(COUNTER, "Value")).isEqualTo(increments));
        new CounterLoad(a, c).finish(a, b, c);
        assertThat(c.number(service("counter"), "StatesReceived")).isOne();
        assertThat(a.strings(STACK, "ClusterView")).containsExactly("A", "B", "C");
        assertThat(events.all()).doesNotContain("C failed", "C joined");
        eventually().until(() -> a.number(STACK, "RetainedBytes") == 0);
    }

    @Test
    void excludedMemberIsToldAtOnceThenRejoinsAndFetchesStateByItself() throws Throwable {
        startAll(TestCluster.quickDetection());
        String log = app("log");
        a.deploy(Sars.of("log", CallbackLog.class));
        c.deploy(Sars.of("log", CallbackLog.class));
        eventually().until(() -> a.strings(log, "Callbacks").contains("view of 2"));
        a.invoke(log, "say", "before");
        eventually().until(() -> c.strings(log, "Callbacks").contains("before"));
        int callbacksBefore = c.strings(log, "Callbacks").size();
        var own = new MemberEvents(c);
        var firstRead = new FutureTask<>(() -> c.get(service("counter"), "Ready"));

        excludeAndWake(c, a, b, () -> {
            // Both wait in C's sockets, and are the first things that it sees when it wakes.
            a.invoke(log, "say", "meanwhile");
            new Thread(firstRead).start();
        });

        assertThat(firstRead.get()).isEqualTo(false);
        own.await("C suspended", "C excluded", "C merged");
        eventually().untilAsserted(() -> {
            List<String> callbacks = c.strings(log, "Callbacks");
            assertThat(callbacks.subList(callbacksBefore, callbacks.size()))
                    .startsWith("suspended")
                    .contains("resumed");
        });
        assertThat(c.output()).containsPattern("WARN.*was paused").containsPattern("WARN.*excluded");
        assertThat(c.number(STACK, "Exclusions")).isPositive();
    }

    @Test
    void excludedMasterDoesNotBringBackItsOldState() throws Throwable {
        startAll(TestCluster.quickDetection());
        excludeAndWake(a, b, c, () -> {});
    }

    /** With one host on each side, numbers cannot tell whose state is current. */
    @ParameterizedTest
    @CsvSource({"A,B", "B,A"})
    void excludedOneOfTwoDoesNotBringBackItsOldState(String frozenName, String otherName) throws Exception {
        a.start(TestCluster.quickDetection());
        b.start(TestCluster.quickDetection());
        TestNode frozen = cluster.node(frozenName);
        TestNode other = cluster.node(otherName);
        var load = new CounterLoad(other);

        frozen.freeze();
        awaitClusterView(other);
        load.awaitProgress();
        frozen.thaw();

        awaitServiceView("counter", a, b);
        load.finish(other, frozen);
    }

    private static void excludeAndWake(TestNode frozen, TestNode one, TestNode other, Executable onceFrozen)
            throws Throwable {
        var events = new MemberEvents(other);
        long statesBefore = frozen.number(service("counter"), "StatesReceived");
        var load = new CounterLoad(one, other);

        frozen.freeze();
        onceFrozen.execute();
        awaitClusterView(one, other);
        one.invoke(CACHE, "put", "written", "meanwhile");
        load.awaitProgress();
        frozen.thaw();

        events.await(frozen + " suspected", frozen + " failed", frozen + " joined");
        awaitClusterView(frozen, one, other);
        awaitServiceView("counter", frozen, one, other);
        eventually().until(() -> frozen.number(service("counter"), "StatesReceived") > statesBefore);
        eventually().until(() -> "meanwhile".equals(frozen.invoke(CACHE, "get", "written")));
        load.finish(frozen, one, other);
        assertThat((String[]) frozen.invoke(ROLL_CALL, "call")).containsExactly("A", "B", "C");
    }
}
