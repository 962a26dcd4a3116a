package io.trunkline.coordination.spi.node;

import static io.trunkline.coordination.spi.node.TestVoters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.coordination.Candidacy;
import io.trunkline.coordination.ClusterMap;
import io.trunkline.coordination.CoordinationMXBean.LeaseInfo;
import io.trunkline.coordination.CoordinationMXBean.LogInfo;
import io.trunkline.coordination.FencedLock;
import io.trunkline.coordination.Lease;
import io.trunkline.coordination.LockLostException;
import io.trunkline.coordination.SingletonService;
import io.trunkline.coordination.spi.CoordinationScope;
import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three voters, and a node D that is none. */
class CoordinationNodeTest {
    private static final String SNAPSHOT_BYTES = "trunkline.snapshot.bytes";
    private static final String SINGLETON_LEASE = "trunkline.singleton.lease.millis";
    private static final String LOCK_LEASE = "trunkline.lock.lease.millis";

    private static TestVoters voters;

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @BeforeAll
    static void startNodes(@TempDir Path homes) throws IOException {
        System.setProperty(SNAPSHOT_BYTES, "262144");
        System.setProperty(SINGLETON_LEASE, "60000");
        System.setProperty(LOCK_LEASE, "60000");
        voters = new TestVoters(homes, "A", "B", "C");
        voters.start("D");
        voters.awaitLeader();
    }

    @AfterAll
    static void stopNodes() {
        voters.close();
        List.of(SNAPSHOT_BYTES, SINGLETON_LEASE, LOCK_LEASE).forEach(System::clearProperty);
    }

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    private static LogInfo stored(String name) {
        return voters.management("A").getLogs().stream()
                .filter(it -> it.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static LeaseInfo lease(String name) {
        return eventually()
                .ignoreExceptions()
                .until(() -> voters.management("B").getLeases(), it -> true)
                .stream()
                .filter(it -> it.name().equals(name))
                .findFirst()
                .orElse(new LeaseInfo("", name, "", 0, List.of()));
    }

    @Test
    void everyHostAppliesEachRecordOnceAndInOneOrderThroughChangesOfLeader() throws Exception {
        var sending = new AtomicBoolean(true);
        List<NumberList> hosts = Stream.of("A", "B", "D")
                .map(it -> new NumberList(voters, it, "order", true))
                .toList();
        List<Future<Long>> counts = new ArrayList<>();
        for (NumberList host : hosts) {
            long first = (long) hosts.indexOf(host) << 32;
            counts.add(threads.submit(() -> {
                long count = 0;
                while (sending.get()) {
                    host.log.append(new NumberList.NumberRecord(first + count++));
                    if (count % 50 == 0) {
                        host.log.barrier().join();
                    }
                }
                host.read();
                return count;
            }));
        }
        for (int change = 0; change < 2; change++) {
            int before = hosts.get(2).numbers.size();
            eventually().until(() -> hosts.get(2).numbers.size() > before + 1_000);
            voters.changeLeader();
        }
        sending.set(false);
        for (Future<Long> count : counts) {
            count.get();
        }

        List<Long> order = new NumberList(voters, "C", "order", true).read();
        for (int i = 0; i < hosts.size(); i++) {
            long sender = i;
            assertThat(hosts.get(i).read()).isEqualTo(order);
            assertThat(order.stream().filter(it -> it >> 32 == sender).toList())
                    .isEqualTo(LongStream.range(0, counts.get(i).get())
                            .map(it -> (sender << 32) + it)
                            .boxed()
                            .toList());
        }
    }

    @Test
    void allHostsBeginWithTheFirstOnesStateOfAnySizeAndKeepItUntilItIsForgotten() throws Exception {
        // Exactly two chunks, so the last is empty.
        Long[] initial = LongStream.range(0, 131_072).boxed().toArray(Long[]::new);
        var first = new NumberList(voters, "D", "kept", true, initial);
        assertThat(first.call(7)).isEqualTo(initial.length + 1);
        assertThatThrownBy(() -> voters.management("A").forget("service", "tcp", "kept"))
                .hasMessageContaining("is open on D");
        first.log.close();
        assertThatThrownBy(() -> first.call(8)).isInstanceOf(WriteRefusedException.class);

        var second = new NumberList(voters, "B", "kept", true, 99L);
        assertThat(second.read()).isEqualTo(first.numbers);
        second.log.close();
        eventually().until(() -> stored("kept").hosts().isEmpty());
        voters.management("A").forget("service", "tcp", "kept");

        assertThat(new NumberList(voters, "B", "kept", true, 5L).read()).containsExactly(5L);
        assertThatThrownBy(() -> voters.management("A").forget("map", "", "kept"))
                .hasMessageContaining("store no map 'kept'");
    }

    @Test
    void aStuckHostHoldsUpNeitherOtherHostsNorTheTrimmingOfTheLogAndCatchesUpFromASnapshot() throws Exception {
        var fast = new NumberList(voters, "A", "stuck", true);
        var stuck = new NumberList(voters, "B", "stuck", true);
        stuck.read();
        stuck.gate = new CompletableFuture<>();
        CompletableFuture<Object> early = stuck.log.submit(new NumberList.NumberRecord(0));
        for (long i = 1; i <= 1_500_000; i++) {
            fast.log.append(new NumberList.NumberRecord(i % 10_000 == 0 ? i : NumberList.FILLER));
        }
        eventually().until(fast::read, it -> it.size() == 151);
        eventually().until(() -> stored("stuck").logBytes() < 1 << 20);

        stuck.gate.complete(null);
        assertThat(early.get()).isEqualTo(fast.numbers.indexOf(0L) + 1);
        assertThat(stuck.read()).isEqualTo(fast.numbers);
        assertThat(stuck.log.progress().snapshotsInstalled()).isGreaterThan(1);
    }

    @Test
    void aBarrierWaitsForTheCallersOwnRecordsInTheSameBatch() throws Exception {
        var host = new NumberList(voters, "B", "own", true);
        host.read();
        for (int round = 1; round <= 20; round++) {
            for (long i = 0; i < 3; i++) {
                host.log.append(new NumberList.NumberRecord(i));
            }
            assertThat(host.log
                            .barrier()
                            .thenApply(unused -> host.numbers.size())
                            .get())
                    .isEqualTo(3 * round);
        }
    }

    @Test
    void aCallbackThatThrowsStopsItsHostAndTheSenderHearsThatTheResultIsUnknown() throws Exception {
        var host = new NumberList(voters, "A", "poison", true);
        host.call(1);

        assertThatThrownBy(() -> host.call(NumberList.POISON)).hasCauseInstanceOf(UnknownOutcomeException.class);
        assertThat(host.stopped.get()).contains("poison", "entry 2");
        assertThat(host.log.isReady()).isFalse();
        assertThatThrownBy(() -> host.call(2))
                .isInstanceOf(WriteRefusedException.class)
                .hasMessageContaining("poison");
        assertThat(host.numbers).containsExactly(1L);
    }

    @Test
    void aHostWithoutStateBeginsAtTheEndAndCannotJoinHostsWithState() throws Exception {
        var early = new NumberList(voters, "A", "plain", false);
        early.call(1);
        var late = new NumberList(voters, "D", "plain", false);
        late.log.awaitJoined();
        early.call(2);
        assertThat(late.read()).containsExactly(2L);

        assertThat(new NumberList(voters, "B", "plain", true, 9L).read()).containsExactly(9L);
        assertThat(early.stopped.get()).contains("a host with state has joined");
        assertThat(new NumberList(voters, "C", "plain", false).stopped.get()).contains("the voters store one");
    }

    @Test
    void aCounterAndAMapAreTheSameOnEveryNode() throws Exception {
        try (var a = voters.scope("A");
                var d = voters.scope("D")) {
            List<CompletableFuture<Long>> added = Stream.generate(
                            () -> a.counter("n").addAndGetAsync(1))
                    .limit(100)
                    .toList();
            assertThat(added.stream().map(CompletableFuture::join).toList())
                    .isEqualTo(LongStream.rangeClosed(1, 100).boxed().toList());
            assertThat(d.counter("n").compareAndSet(99, 5)).isFalse();
            assertThat(d.counter("n").compareAndSet(100, 5)).isTrue();
            assertThat(a.counter("n").get()).isEqualTo(5);
            assertThat(voters.get("A").server().getAttribute(new ObjectName("trunkline:type=Counter,name=n"), "Value"))
                    .isEqualTo(5L);

            String odd = "half \ud800 of a pair";
            assertThat(a.map("n").compareAndSet("k", null, odd)).isTrue();
            assertThat(d.map("n").compareAndSet("k", null, "other")).isFalse();
            assertThat(d.map("n").put("k", "")).isEqualTo(odd);
            assertThatThrownBy(() -> a.map("n").put("large", "x".repeat(ClusterMap.MAX_CHARACTERS)))
                    .isInstanceOf(WriteRefusedException.class);
            String large = "y".repeat(2 << 20);
            d.map("n").put("large", large);
            assertThat(large.equals(d.map("n").remove("large"))).isTrue();
            assertThat(a.map("n").toMap()).isEqualTo(Map.of("k", ""));
            assertThat(a.map("n").remove("k")).isEmpty();
            assertThat(d.map("n").get("k")).isNull();
            assertThatThrownBy(() -> a.counter("a\nb")).hasMessageContaining("control character");
        }
        assertThat(voters.get("A").server().queryNames(new ObjectName("trunkline:name=n,*"), null))
                .isEmpty();
    }

    @Test
    void aLockIsReentrantAndFairAndKeepsItsHolderAndItsQueueThroughAChangeOfLeader() throws Exception {
        FencedLock lock = voters.scope("D").lock("fair");
        lock.lock();
        long token = lock.token();
        assertThat(voters.scope("D").lock("fair").tryLock()).isTrue();
        assertThat(voters.scope("A").lock("fair").tryLock()).isFalse();
        assertThat(voters.scope("A").lock("fair").tryLock(1, TimeUnit.MILLISECONDS))
                .isFalse();
        List<String> queue = List.of("C", "A", "B", "A");
        List<Future<Long>> tokens = new ArrayList<>();
        for (String node : queue) {
            tokens.add(threads.submit(() -> {
                FencedLock same = voters.scope(node).lock("fair");
                same.lockInterruptibly();
                long got = same.token();
                same.unlock();
                return got;
            }));
            eventually().until(() -> lease("fair").waiters().size() == tokens.size());
        }

        voters.changeLeader();
        eventually().until(() -> lease("fair"), new LeaseInfo("lock", "fair", "D", token, queue)::equals);
        lock.unlock();
        assertThat(lock.isHeld()).isTrue();
        lock.unlock();

        long before = token;
        for (Future<Long> next : tokens) {
            assertThat(next.get()).isGreaterThan(before);
            before = next.get();
        }
        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    void aLockThatHasBeenUnlockedIsFreeOnEveryNodeAtOnce() {
        List<FencedLock> locks = Stream.of("A", "B", "C", "D")
                .map(it -> voters.scope(it).lock("free"))
                .toList();
        for (int turn = 0; turn < 400; turn++) {
            FencedLock lock = locks.get(turn % locks.size());
            assertThat(lock.tryLock()).as("turn %d", turn).isTrue();
            lock.unlock();
        }
    }

    @Test
    void aRetiredHostGivesResultsOnlyToTheThreadThatRetiredIt() throws Exception {
        var host = new NumberList(voters, "B", "retired", true);
        host.read();
        host.gate = new CompletableFuture<>();
        CompletableFuture<Object> before = host.log.submit(new NumberList.NumberRecord(1));

        host.log.retire();
        host.gate.complete(null);

        assertThatThrownBy(before::get).hasCauseInstanceOf(UnknownOutcomeException.class);
        assertThatThrownBy(threads.submit(() -> host.call(2))::get).hasCauseInstanceOf(WriteRefusedException.class);
        assertThat(host.call(3)).isEqualTo(2);
    }

    @Test
    void undeployingReleasesLocksTellsTheirHoldersAndEndsWaits() throws Exception {
        CoordinationScope holder = voters.scope("A");
        CoordinationScope waiter = voters.scope("B");
        FencedLock lock = holder.lock("undeployed");
        var lost = new CompletableFuture<Long>();
        lock.onLost(lost::complete);
        lock.lock();
        Lease lease = lock.lease();
        Future<?> waiting = threads.submit(() -> waiter.lock("undeployed").lock());
        eventually().until(() -> lease("undeployed").waiters().size() == 1);

        waiter.close();
        assertThatThrownBy(waiting::get).hasMessageContaining("was undeployed");
        holder.close();

        assertThat(lost.get()).isEqualTo(lease.token());
        assertThat(lease.isHeld()).isFalse();
        assertThatThrownBy(lock::unlock).isInstanceOf(LockLostException.class);
        assertThat(voters.scope("A").lock("undeployed").tryLock()).isTrue();
    }

    private record Job(String node, List<String> events, boolean fails) implements SingletonService {
        @Override
        public void activate(Lease lease) {
            events.add("+" + node);
            if (fails) {
                throw new IllegalStateException("no database");
            }
        }

        @Override
        public void deactivate() {
            events.add("-" + node);
        }
    }

    @Test
    void aSingletonIsDeactivatedBeforeItMovesAndDoesNotMoveBack() throws Exception {
        List<String> events = new CopyOnWriteArrayList<>();
        Candidacy a = voters.scope("A").singleton("job", new Job("A", events, false));
        eventually().until(() -> events.size() == 1);
        Candidacy b = voters.scope("B").singleton("job", new Job("B", events, false));
        eventually().until(() -> lease("job").waiters().size() == 1);
        Candidacy d = voters.scope("D").singleton("job", new Job("D", events, false));
        eventually().until(() -> lease("job").waiters().size() == 2);

        assertThatThrownBy(() -> voters.management("C").moveSingleton("job", "C"))
                .hasMessageContaining("no node named 'C'");
        assertThat(voters.management("C").moveSingleton("job", "D")).isEqualTo("D");
        eventually().until(() -> events.size() == 3 && lease("job").waiters().equals(List.of("B", "A")));
        d.close();
        eventually().until(() -> events.size() == 5);
        a.close();
        b.close();

        assertThat(events).containsExactly("+A", "-A", "+D", "-D", "+B", "-B");
    }

    @Test
    void aSingletonThatCannotBeActivatedGoesToTheNextNode() throws Exception {
        List<String> events = new CopyOnWriteArrayList<>();
        try (var a = voters.scope("A");
                var b = voters.scope("B")) {
            a.singleton("failing", new Job("A", events, true));
            eventually().until(() -> events.size() >= 2);
            b.singleton("failing", new Job("B", events, false));
            eventually().until(() -> events.contains("+B"));

            assertThat(events).startsWith("+A", "-A").endsWith("-A", "+B");
            assertThat(voters.get("A")
                            .server()
                            .getAttribute(new ObjectName("trunkline:type=Singleton,name=failing"), "Problem"))
                    .asString()
                    .contains("no database");
        }
    }
}
