package io.trunkline.mux.internal.connectivity;

import static io.trunkline.mux.internal.connectivity.SimulatedGroup.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.internal.connectivity.SimulatedGroup.Peer;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.jgroups.Address;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Links between members lose one direction. {@code -Dsimulation.seeds} sets the number of random runs. */
class ConnectivityMonitorTest {
    private final SimulatedGroup five = new SimulatedGroup(5, new Random(1));

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("simulation.seeds", 60));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void anyLinkThatLosesOneDirectionCostsOneMemberUntilItWorksAgain(int size) {
        for (int from = 0; from < size; from++) {
            for (int to = 0; to < size; to++) {
                if (from != to) {
                    loseOneDirection(new SimulatedGroup(size, new Random(from * 10L + to)), from, to);
                }
            }
        }
    }

    private static void loseOneDirection(SimulatedGroup group, int from, int to) {
        Peer older = group.peers.get(Math.min(from, to));
        Peer younger = group.peers.get(Math.max(from, to));
        group.run(5_000);
        group.cut(from, to);

        group.run(4_100);
        assertThat(older.monitor.unreachable()).containsExactly(younger.address);
        assertThat(younger.monitor.unreachable()).containsExactly(older.address);
        group.run(TIMEOUT_MILLIS - 4_200);
        assertThat(group.viewsInstalled).isZero();

        group.run(5_000);
        assertSettled(group);
        assertThat(younger.view.getMembers()).containsExactly(younger.address);
        assertThat(older.view.size()).isEqualTo(group.peers.size() - 1);
        assertSteady(group);

        group.heal();
        group.run(10_000);
        assertOneView(group);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anySequenceOfFaultsSettlesAndStaysSettled(long seed) {
        var random = new Random(seed);
        int size = 3 + random.nextInt(4);
        var group = new SimulatedGroup(size, random);
        for (int phase = 0; phase < 3; phase++) {
            for (int faults = 1 + random.nextInt(6); faults > 0; faults--) {
                int from = random.nextInt(size);
                switch (random.nextInt(8)) {
                    case 0 -> group.heal();
                    case 1 -> group.freeze(from, random.nextInt(20_000));
                    default -> group.cut(from, (from + 1 + random.nextInt(size - 1)) % size);
                }
                group.run(random.nextInt(3) * random.nextLong(7_000));
            }
            group.run(70_000);
            assertSettled(group);
            assertSteady(group);
        }
        group.heal();
        group.run(20_000);
        assertOneView(group);
    }

    @Test
    void theMemberWithTheMostBrokenLinksIsExcludedThoughItIsOlder() {
        five.cut(1, 2);
        five.cut(3, 1);

        five.run(15_000);

        assertThat(five.peers.get(0).view.getMembers()).hasSize(4).doesNotContain(five.peers.get(1).address);
    }

    @Test
    void nobodyIsExcludedForMissingAMemberThatHasDied() {
        five.cut(1, 4);
        five.run(2_000);
        five.freeze(1, 1_000_000);

        five.run(30_000);

        assertThat(five.peers.get(0).view.getMembers()).hasSize(4).doesNotContain(five.peers.get(1).address);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 4})
    void aMemberThatWakesLearnsOfItsExclusionInOneRoundTrip(int index) {
        Peer sleeper = five.peers.get(index);
        five.freeze(index, 20_000);

        five.run(20_110);

        assertThat(sleeper.exclusionsHeard).isOne();
        assertThat(sleeper.view.getMembers()).containsExactly(sleeper.address);
    }

    @Test
    void aPauseOfAllMembersExcludesNobody() {
        for (int index = 0; index < 5; index++) {
            five.freeze(index, 60_000);
        }

        five.run(90_000);

        assertThat(five.viewsInstalled).isZero();
    }

    @Test
    void bothSidesKnowOfAMergeThatIsHeldBack() {
        Peer excluded = five.peers.get(3);
        five.cut(2, 3);

        five.run(40_000);

        assertThat(five.peers.get(0).monitor.separated()).containsExactly(excluded.address);
        assertThat(excluded.monitor.separated()).hasSize(4);
        assertThat(excluded.monitor.separatedAndSilent()).containsExactly(five.peers.get(2).address);
    }

    @Test
    void aProbeOfAnotherVersionIsRefusedWithTheWayOut() {
        assertThatThrownBy(() -> ProbeCodec.decode(new byte[] {2, 1}, 0, 2))
                .hasMessageContainingAll("version 2", "one release");
    }

    private static void assertSettled(SimulatedGroup group) {
        for (Peer peer : group.peers) {
            assertThat(peer.monitor.unreachable()).isEmpty();
            for (Address member : peer.view) {
                assertThat(group.canTalk(peer, group.peer(member))).isTrue();
                assertThat(group.peer(member).view.getViewId()).isEqualTo(peer.view.getViewId());
            }
        }
    }

    private static void assertSteady(SimulatedGroup group) {
        int before = group.viewsInstalled;
        group.run(40_000);
        assertThat(group.viewsInstalled).as("views installed").isEqualTo(before);
    }

    private static void assertOneView(SimulatedGroup group) {
        List<Peer> peers = group.peers;
        assertSettled(group);
        assertThat(peers.get(0).view.size()).isEqualTo(peers.size());
        assertThat(peers)
                .allSatisfy(peer -> assertThat(peer.monitor.separated()).isEmpty());
    }
}
