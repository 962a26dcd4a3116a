package io.trunkline.it;

import static io.trunkline.it.harness.Sars.app;
import static io.trunkline.it.harness.TestNode.deployment;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.it.apps.LockUser;
import io.trunkline.it.apps.OrderedHolder;
import io.trunkline.it.apps.PlainJob;
import io.trunkline.it.apps.TextList;
import io.trunkline.it.apps.Turnstile;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jboss.shrinkwrap.api.Archive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * What ordered services, locks and singletons promise to deployed applications. The tests share the voters A, B and C, and the node D,
 * which is told of no voters. Those that freeze or kill a node come last. {@code CoordinationFaultsIT} checks histories under faults.
 */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CoordinationIT {
    private static final String DOOR = app("door");
    private static final String LOCK = "trunkline:type=Lock,name=door";
    private static final String JOB = app("job");
    private static final String SINGLETON = "trunkline:type=Singleton,name=nightly";
    private static final Archive<?> LOCK_USER = Sars.withMBean("door", LockUser.class, "");
    private static final Archive<?> SINGLETON_JOB =
            Sars.withMBean("job", PlainJob.class, "<annotation>@ClusterSingleton(\"nightly\")</annotation>");

    private static TestCluster cluster;
    private static TestNode a;
    private static TestNode b;
    private static TestNode c;
    private static TestNode d;

    /** The state and the problem of each of D's deployments while it was alone. */
    private static final List<String> WITHOUT_VOTERS = new ArrayList<>();

    @BeforeAll
    static void start() throws Exception {
        cluster = new TestCluster(CoordinationIT.class, 4);
        a = cluster.node("A");
        b = cluster.node("B");
        c = cluster.node("C");
        d = cluster.node("D");
        for (TestNode node : cluster.nodes()) {
            node.prepareHome(false);
            node.editStacks(xml -> xml.replaceFirst("(?s)(<TCP_NIO2.*?)<FRAG2", "$1<SEQUENCER/><FRAG2"));
        }
        List<Archive<?>> early = List.of(Sars.of("early", TextList.class), LOCK_USER, SINGLETON_JOB);
        early.forEach(d::drop);
        d.start(options(d));
        for (Archive<?> archive : early) {
            String mbean = deployment(archive.getName());
            WITHOUT_VOTERS.add(d.get(mbean, "State") + ": " + d.get(mbean, "Problem"));
        }
        for (TestNode voter : List.of(a, b, c)) {
            voter.drop(LOCK_USER);
            voter.launch(options(voter));
        }
        for (TestNode node : cluster.nodes()) {
            eventually().until(() -> node.get(CoordinationMXBean.NAME, "Leader"), leader -> !leader.equals(""));
            awaitStarted(node, "door");
        }
    }

    private static String[] options(TestNode node) {
        String seeds = cluster.nodes().stream()
                .map(member -> "127.0.0.1[" + member.port(7810) + "]")
                .collect(Collectors.joining(","));
        List<String> options = new ArrayList<>(List.of(
                "--no-samples",
                TestCluster.STEADY_LEADER,
                "-Dtrunkline.snapshot.bytes=" + (4 << 20),
                "-Dtrunkline.nio.seeds=" + seeds,
                "-Dtrunkline.coordination.timeout.millis=5000"));
        if (node != d) {
            options.addAll(List.of("--voters", "A,B,C"));
        }
        return options.toArray(String[]::new);
    }

    @AfterAll
    static void stop() throws Exception {
        cluster.close();
    }

    // Ordered services

    @Test
    @Order(1)
    void deploymentsWaitForVotersAndThenStartByThemselves() throws Exception {
        assertThat(WITHOUT_VOTERS)
                .hasSize(3)
                .allSatisfy(said -> assertThat(said).startsWith("WAITING").contains("--voters", "one voter is enough"));

        awaitStarted(d, "early");
        assertThat(d.invoke(app("early"), "append", "first")).isEqualTo(1);
        awaitRunningOnly(d, d);
    }

    @Test
    @Order(2)
    void aServiceThatIsUndeployedEverywhereKeepsItsStateUntilItIsForgotten() throws Exception {
        deployList("kept", a, d);
        a.invoke(app("kept"), "append", "one");
        d.invoke(app("kept"), "append", "two");
        a.undeploy("kept.sar");
        assertThatThrownBy(() -> a.invoke(CoordinationMXBean.NAME, "forget", "service", "tcp", "kept"))
                .hasMessageContainingAll("kept", "D");
        d.undeploy("kept.sar");

        deployList("kept", b);
        assertThat(read(b, "kept")).containsExactly("one", "two");

        b.undeploy("kept.sar");
        b.invoke(CoordinationMXBean.NAME, "forget", "service", "tcp", "kept");
        deployList("kept", b);
        assertThat(read(b, "kept")).isEmpty();
    }

    @Test
    @Order(2)
    void aReceiverThatThrowsStopsOnlyItsHostWhichSaysSo() throws Exception {
        deployList("picky", a, b);
        deployList("neighbour", b);
        b.invoke(app("picky"), "failAt", "poison");
        for (String text : List.of("before", "poison", "after")) {
            a.invoke(app("picky"), "append", text);
        }

        eventually().untilAsserted(() -> assertThat((String) b.get(TestNode.service("picky"), "StopReason"))
                .contains("cannot take poison"));
        assertThat(b.output()).contains("cannot take poison");
        assertThat(b.get(TestNode.service("picky"), "Ready")).isEqualTo(false);
        assertThatThrownBy(() -> b.invoke(app("picky"), "append", "refused"))
                .hasMessageContaining("cannot take poison");
        assertThat(b.strings(app("picky"), "Texts")).containsExactly("before");
        assertThat(b.invoke(app("neighbour"), "append", "unharmed")).isEqualTo(1);

        b.undeploy("picky.sar");
        deployList("picky", b);
        assertThat(read(b, "picky")).containsExactly("before", "poison", "after");
    }

    @Test
    @Order(2)
    void aStalledHostHoldsUpNoOtherServiceAndThenCatchesUp() throws Exception {
        TestNode stalled = leader();
        deployList("slow", stalled, d);
        deployList("quick", stalled, d);
        stalled.invoke(app("slow"), "stall");

        // Far more than the leader sends ahead to a host, or keeps for it.
        d.invoke(app("slow"), "send", 10_000);
        assertThat(read(d, "slow")).hasSize(10_000);
        assertThat(stalled.invoke(app("quick"), "append", "one")).isEqualTo(1);
        assertThat(d.invoke(app("quick"), "append", "two")).isEqualTo(2);
        assertThat(stalled.strings(app("slow"), "Texts")).isEmpty();

        stalled.invoke(app("slow"), "resume");
        assertThat(read(stalled, "slow")).isEqualTo(read(d, "slow"));
    }

    @Test
    @Order(2)
    void aLargeStateStreamsFromTheVotersToALateJoiner() throws Exception {
        a.deploy(Sars.of("large", OrderedHolder.class, Map.of("Text", "bulk", "Megabytes", 40)));
        a.awaitReady("large");
        a.undeploy("large.sar");

        d.deploy(Sars.of("large", OrderedHolder.class));
        d.awaitReady("large");
        assertThat(d.get(app("large"), "Text")).isEqualTo("bulk");
        assertThat(d.number(app("large"), "BytesVerified")).isEqualTo(40 << 20);
        d.undeploy("large.sar");
    }

    @Test
    @Order(2)
    void aServiceOnAStackWithASequencerIsOrdered() throws Exception {
        for (TestNode host : List.of(a, d)) {
            host.deploy(Sars.of("total", TextList.class, Map.of("Stack", "tcp-nio", "AsksForOrder", false)));
            assertThat(host.get(app("total"), "Ordered")).isEqualTo(true);
        }
        atOnce(List.of(() -> a.invoke(app("total"), "send", 1_000), () -> d.invoke(app("total"), "send", 1_000)));

        eventually().untilAsserted(() -> assertThat(read(a, "total")).hasSize(2_000));
        assertThat(read(d, "total")).isEqualTo(read(a, "total")).doesNotHaveDuplicates();
    }

    @Test
    @Order(2)
    void groupCallsRunInOneOrderOnEveryHost() throws Exception {
        List<Callable<int[]>> calls = new ArrayList<>();
        for (TestNode host : List.of(a, b, d)) {
            host.deploy(Sars.withMBean("turnstile", Turnstile.class, ""));
            host.awaitReady("turnstile");
            IntStream.range(0, 10).forEach(i -> calls.add(() -> (int[]) host.invoke(app("turnstile"), "admit")));
        }
        TestCluster.awaitServiceView("turnstile", a, b, d);

        assertThat(atOnce(calls))
                .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 30)
                        .mapToObj(n -> new int[] {n, n, n})
                        .toList());
    }

    // Locks

    @Test
    @Order(2)
    void aLockIsReentrantAndGoesToItsWaitersInTheirOrder() throws Exception {
        long token = lock(a);
        assertThat(lock(a)).isEqualTo(token);
        assertThat(a.invoke(DOOR, "tryOnAnotherThread")).isEqualTo(false);
        List<TestNode> waiters = List.of(d, b, c);
        for (TestNode waiter : waiters) {
            queueUp(waiter);
        }
        a.invoke(DOOR, "unlock");
        assertThat(List.of(b.get(LOCK, "Owner"), b.get(LOCK, "Token"))).containsExactly("A", token);
        assertThat(b.strings(LOCK, "Waiters")).containsExactly("D", "B", "C");

        a.invoke(DOOR, "unlock");
        for (TestNode next : waiters) {
            token = awaitHeld(next, token);
            next.invoke(DOOR, "unlock");
        }
        eventually().until(() -> (Boolean) a.invoke(DOOR, "tryOnAnotherThread"));
    }

    @Test
    @Order(2)
    void anUndeploymentReleasesItsLockAndEndsItsWait() throws Exception {
        long token = lock(a);
        queueUp(b);
        queueUp(c);
        b.undeploy("door.sar");
        a.undeploy("door.sar");

        awaitHeld(c, token);
        c.invoke(DOOR, "unlock");
        a.deploy(LOCK_USER);
        b.deploy(LOCK_USER);
    }

    // Singletons

    @Test
    @Order(3)
    void aSingletonMovesAtAPlannedStopOrOnRequestButNeverBack() throws Exception {
        awaitRunningOnly(d, d);
        a.deploy(SINGLETON_JOB);
        b.deploy(SINGLETON_JOB);
        eventually()
                .untilAsserted(() -> assertThat(a.strings(SINGLETON, "Waiters")).containsExactlyInAnyOrder("A", "B"));
        awaitRunningOnly(d, a, b, d);
        long firstToken = a.number(SINGLETON, "Token");

        assertThat(a.invoke(SINGLETON, "moveTo", "B")).isEqualTo("B");
        awaitRunningOnly(b, a, b, d);
        assertThat(b.number(JOB, "StartNanos")).isGreaterThan(d.number(JOB, "StopNanos"));
        assertThat(a.number(SINGLETON, "Token")).isGreaterThan(firstToken);
        assertThatThrownBy(() -> a.invoke(SINGLETON, "moveTo", "C")).hasMessageContainingAll("nightly", "C");

        b.undeploy("job.sar");
        assertThat(a.get(SINGLETON, "Owner")).isIn("A", "D");
        assertThat(a.invoke(SINGLETON, "moveTo", "D")).isEqualTo("D");
        awaitRunningOnly(d, a, d);
        assertThat(d.terminate()).isZero();
        // Had D not given the lease up, it would own it for seconds yet.
        assertThat(a.get(SINGLETON, "Owner")).isEqualTo("A");
        awaitRunningOnly(a, a);

        long token = a.number(SINGLETON, "Token");
        d.start(options(d));
        eventually()
                .untilAsserted(() -> assertThat(a.strings(SINGLETON, "Waiters")).containsExactly("D"));
        awaitRunningOnly(a, a, d);
        assertThat(a.number(SINGLETON, "Token")).isEqualTo(token);
    }

    // Failures

    @Test
    @Order(4)
    void aMinorityAppliesNothingTimesOutAndLosesItsLock() throws Exception {
        TestNode leader = leader();
        List<TestNode> followers = new ArrayList<>(List.of(a, b, c));
        followers.remove(leader);
        deployList("split", leader, d);
        d.invoke(app("split"), "append", "before");
        assertThat(read(leader, "split")).containsExactly("before");
        long token = lock(leader);

        for (TestNode follower : followers) {
            follower.freeze();
        }
        try {
            assertThat(atOnce(List.<Callable<Throwable>>of(
                            () -> catchThrowable(() -> leader.invoke(app("split"), "append", "cut off")),
                            () -> catchThrowable(() -> d.invoke(app("split"), "append", "cut off too")),
                            () -> catchThrowable(() -> read(leader, "split")))))
                    .allSatisfy(failure -> assertThat(failure).hasMessageContainingAll("split", "5000 ms", "majority"));
            assertThat(leader.strings(app("split"), "Texts")).containsExactly("before");
            assertThat(d.strings(app("split"), "Texts")).containsExactly("before");
            eventually().untilAsserted(() -> assertThat((long[]) leader.get(DOOR, "LostTokens"))
                    .containsExactly(token));
            assertThat(leader.get(DOOR, "Held")).isEqualTo(false);
            assertThatThrownBy(() -> leader.invoke(DOOR, "unlock")).hasMessageContainingAll("door", "lost");
        } finally {
            for (TestNode follower : followers) {
                follower.thaw();
            }
        }

        eventually().until(() -> d.invoke(app("split"), "append", "after") != null);
        assertThat(read(leader, "split")).startsWith("before").endsWith("after").isEqualTo(read(d, "split"));
    }

    @Test
    @Order(5)
    void aKilledNodesLockGoesToItsWaiter() throws Exception {
        long token = lock(d);
        queueUp(a);

        d.kill();

        awaitHeld(a, token);
    }

    private static TestNode leader() throws Exception {
        return cluster.node((String) a.get(CoordinationMXBean.NAME, "Leader"));
    }

    private static void awaitStarted(TestNode node, String id) {
        eventually().untilAsserted(() -> assertThat(node.get(deployment(id + ".sar"), "State"))
                .isEqualTo("STARTED"));
    }

    private static void deployList(String id, TestNode... hosts) throws Exception {
        for (TestNode host : hosts) {
            host.deploy(Sars.of(id, TextList.class));
            host.awaitReady(id);
        }
    }

    private static List<String> read(TestNode host, String id) throws Exception {
        return List.of((String[]) host.invoke(app(id), "read"));
    }

    private static <T> List<T> atOnce(List<Callable<T>> calls) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> result : threads.invokeAll(calls)) {
                results.add(result.get());
            }
            return results;
        } finally {
            threads.shutdown();
        }
    }

    /** Returns the token. */
    private static long lock(TestNode node) throws Exception {
        int before = tokens(node).length;
        node.invoke(DOOR, "lock");
        return eventually().until(() -> tokens(node), tokens -> tokens.length > before)[before];
    }

    private static void queueUp(TestNode node) throws Exception {
        node.invoke(DOOR, "lock");
        eventually()
                .untilAsserted(() -> assertThat(node.strings(LOCK, "Waiters")).endsWith(node.name()));
    }

    /** Returns the node's token, which must be above the one before. */
    private static long awaitHeld(TestNode node, long tokenBefore) throws Exception {
        eventually().alias(node + " holds the lock").until(() -> (Boolean) node.get(DOOR, "Held"));
        long[] tokens = tokens(node);
        assertThat(tokens[tokens.length - 1]).isGreaterThan(tokenBefore);
        return tokens[tokens.length - 1];
    }

    private static long[] tokens(TestNode node) throws Exception {
        return (long[]) node.get(DOOR, "Tokens");
    }

    private static void awaitRunningOnly(TestNode active, TestNode... candidates) throws Exception {
        eventually().alias("the job runs on " + active).until(() -> (Boolean) active.get(JOB, "Running"));
        for (TestNode candidate : candidates) {
            assertThat(candidate.get(JOB, "Running"))
                    .as("runs on %s", candidate)
                    .isEqualTo(candidate == active);
            assertThat(candidate.get(SINGLETON, "Owner")).isEqualTo(active.name());
        }
    }
}
