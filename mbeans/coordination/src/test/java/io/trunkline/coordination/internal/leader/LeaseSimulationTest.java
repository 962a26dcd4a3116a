package io.trunkline.coordination.internal.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.coordination.Lease;
import io.trunkline.coordination.internal.lease.LeaseSession;
import io.trunkline.coordination.internal.link.LeaderLink;
import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.raft.spi.FrameSink;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes claim two leases while they freeze, frames are held back or lost, commits stall, and deposed leaders go on serving. */
class LeaseSimulationTest {
    private static final Duration LEASE = Duration.ofMillis(2_500);
    private static final List<String> NAMES = List.of("x", "y");
    private static final int FAULTY_TICKS = 4_000;
    private static final int HEALTHY_TICKS = 1_200;
    private static final Logger QUIET = Logger.getLogger("io.trunkline.coordination");

    private final SimulatedVoters voters = new SimulatedVoters(this::now);
    private final List<SimulatedNode> nodes = new ArrayList<>();
    private final List<OneWay> ways = new ArrayList<>();
    private final Map<String, Long> lastTokens = new HashMap<>();
    private final Deque<Map.Entry<String, Long>> tokens = new ArrayDeque<>();
    private Random random;
    private int tick;
    private int commitsFromTick;
    private boolean scripted;

    @BeforeAll
    static void silence() {
        QUIET.setLevel(java.util.logging.Level.SEVERE);
    }

    @AfterAll
    static void restore() {
        QUIET.setLevel(null);
    }

    private long now() {
        return TimeUnit.MILLISECONDS.toNanos((long) tick * LeaderLink.TICK_MILLIS);
    }

    private boolean isFaulty() {
        return tick < FAULTY_TICKS;
    }

    private boolean fault(int onceIn) {
        return isFaulty() && random.nextInt(onceIn) == 0;
    }

    private int afterPause() {
        return tick + random.nextInt(200);
    }

    /** One direction of a connection. */
    private final class OneWay implements FrameSink<CoordinationFrame> {
        final Deque<Runnable> frames = new ArrayDeque<>();
        FrameSink<CoordinationFrame> receiver;
        SimulatedNode node;
        int fromTick;
        boolean closed;

        OneWay() {
            ways.add(this);
        }

        @Override
        public void send(CoordinationFrame frame) {
            if (!closed) {
                frames.add(() -> receiver.send(frame));
            }
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                if (fault(2)) {
                    frames.clear();
                }
                frames.add(() -> receiver.close());
            }
        }

        void step() {
            fromTick = fault(400) ? afterPause() : fromTick;
            if (fault(600)) {
                close();
            }
            while (tick >= fromTick && (node == null || node.isAwake()) && !frames.isEmpty() && !fault(8)) {
                frames.remove().run();
            }
        }
    }

    private final class SimulatedNode {
        final Deque<Runnable> tasks = new ArrayDeque<>();
        final LeaderLink link = new LeaderLink("N" + nodes.size(), random, tasks::add, LeaseSimulationTest.this::now);
        final LeaseSession session = new LeaseSession(LeaseKind.LOCK, LEASE, LeaseSimulationTest.this::now);
        final Map<String, LeaseSession.Claim> claims = new HashMap<>();
        final Set<String> heldWhenHealthy = new HashSet<>();
        SimulatedVoters.SimulatedTerm dialled;
        boolean connected;
        int fromTick;

        SimulatedNode() {
            link.add(link.newId(), session);
        }

        boolean isAwake() {
            return tick >= fromTick;
        }

        void step() {
            fromTick = fault(600) ? afterPause() : fromTick;
            if (!isAwake()) {
                return;
            }
            drain(tasks);
            boolean findsLatest = dialled != voters.latest() && random.nextInt(40) == 0;
            if (!scripted && (!connected || findsLatest || fault(300))) {
                connect(fault(3) ? voters.terms.get(Math.max(0, voters.terms.size() - 2)) : voters.latest());
            }
            link.tick();
            if (!scripted) {
                NAMES.forEach(this::use);
            }
        }

        private void connect(SimulatedVoters.SimulatedTerm term) {
            link.connect(
                    fromLeader -> {
                        var down = new OneWay();
                        down.receiver = fromLeader;
                        down.node = this;
                        var up = new OneWay();
                        up.receiver = term.leader.accept(down);
                        return Optional.of(up);
                    },
                    () -> connected = false);
            dialled = term;
            connected = true;
        }

        /** One lease changes hands often, and the other is held through several faults. */
        private void use(String name) {
            LeaseSession.Claim claim = claims.get(name);
            if (claim == null && random.nextInt(name.equals("x") ? 30 : 3) == 0) {
                LeaseSession.Claim next = session.claim(name, fault(4));
                claims.put(name, next);
                next.granted.thenAccept(held -> {
                    if (held) {
                        tokens.add(Map.entry(name, next.token()));
                    }
                    if (held && !isFaulty()) {
                        heldWhenHealthy.add(name);
                    }
                });
            } else if (claim != null
                    && (claim.granted.isDone() || fault(50))
                    && random.nextInt(name.equals("y") && isFaulty() ? 150 : 5) == 0) {
                claims.remove(name).release();
            }
        }
    }

    private static void drain(Deque<Runnable> tasks) {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    private void stepLeaders() throws IOException {
        if (fault(200)) {
            voters.elect(random.nextInt(4));
        }
        commitsFromTick = fault(500) ? afterPause() : commitsFromTick;
        for (int commits = 0; tick >= commitsFromTick && commits < 10 && !fault(10); commits++) {
            voters.commitNext();
        }
        for (SimulatedVoters.SimulatedTerm term :
                voters.terms.subList(Math.max(0, voters.terms.size() - 4), voters.terms.size())) {
            drain(term.tasks);
            term.leader.tick();
            assertThat(term.leader.isOver()).isFalse();
        }
    }

    private void check() {
        for (Map.Entry<String, Long> grant = tokens.poll(); grant != null; grant = tokens.poll()) {
            assertThat(grant.getValue())
                    .as("token at tick %d", tick)
                    .isGreaterThan(lastTokens.getOrDefault(grant.getKey(), 0L));
            lastTokens.put(grant.getKey(), grant.getValue());
        }
        // Asking lets a lease lapse, so a frozen node is asked only when there may be another holder.
        for (String name : NAMES) {
            List<LeaseSession.Claim> taken = nodes.stream()
                    .map(it -> it.claims.get(name))
                    .filter(it -> it != null && it.granted.getNow(false) && !it.loss.isDone())
                    .toList();
            if (taken.size() > 1) {
                assertThat(taken.stream().filter(Lease::isHeld).count())
                        .as("holders at tick %d", tick)
                        .isLessThan(2);
            }
        }
    }

    private void run(int ticks) throws IOException {
        for (int end = tick + ticks; tick < end; tick++) {
            stepLeaders();
            List.copyOf(ways).forEach(OneWay::step);
            ways.removeIf(it -> it.closed && it.frames.isEmpty());
            check();
            nodes.forEach(SimulatedNode::step);
        }
    }

    /** The holder reaches the next leader just in time, so a node that stays with the old one still trusts it when that gives up. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
    void aDeposedLeaderDoesNotPassOnTheLeaseOfANodeThatHasLeftIt(int ticksIntoRenewal) throws IOException {
        random = new Random(0);
        scripted = true;
        tick = FAULTY_TICKS;
        voters.elect(0);
        while (nodes.size() < 2) {
            nodes.add(new SimulatedNode());
        }
        SimulatedNode leaving = nodes.get(0);
        SimulatedNode staying = nodes.get(1);
        nodes.forEach(it -> it.connect(voters.latest()));
        leaving.claims.put("y", leaving.session.claim("y", false));
        staying.claims.put("x", staying.session.claim("x", false));
        run(20);
        staying.claims.put("y", staying.session.claim("y", false));
        run(20 + ticksIntoRenewal);
        assertThat(leaving.claims.get("y").isHeld()).isTrue();

        leaving.link.disconnect();
        run(70);
        voters.elect(0);
        leaving.connect(voters.latest());
        run(100);

        assertThat(staying.claims.get("y").granted).isNotDone();
    }

    static LongStream seeds() {
        long first = Long.getLong("simulation.first", 0);
        return LongStream.range(first, first + Long.getLong("simulation.seeds", 60));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aLeaseHasOneHolderAndRisingTokensAndEveryNodeGetsItOnceTheFaultsEnd(long seed) throws IOException {
        random = new Random(seed);
        voters.elect(0);
        while (nodes.size() < 3) {
            nodes.add(new SimulatedNode());
        }
        run(FAULTY_TICKS + HEALTHY_TICKS);

        assertThat(nodes).allSatisfy(node -> assertThat(node.heldWhenHealthy).containsAll(NAMES));
    }
}
