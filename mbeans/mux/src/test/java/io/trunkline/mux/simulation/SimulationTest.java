package io.trunkline.mux.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.endpoint.StateChange;
import io.trunkline.mux.simulation.Scenario.Faults;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * Drives the protocol through seeded joins, crashes, pauses, redeployments, restarts, partitions and lost frames.
 *
 * <p>Every host must end with each update exactly once and in its sender's order. An update is excused only if a host
 * crashed while no other host or disk had it. Unicasts, and the messages of a service without state, may have gaps
 * between two members that were apart, because nothing replays them. In the runs with very small spools, an update may
 * also end in a state that was set aside.
 *
 * <p>To replay one run, set {@code simulation.first} to its seed, {@code simulation.seeds} to 1 and
 * {@code simulation.trace} to true.
 */
class SimulationTest {
    private static final long FIRST = Long.getLong("simulation.first", 1);
    private static final int SEEDS = Integer.getInteger("simulation.seeds", 120);

    @Test
    void joinsCrashesPausesAndDelaysLoseRepeatAndReorderNothing() {
        runSeeds(Faults.IN_ONE_GROUP, StateChange.SAVED);
    }

    @Test
    void partitionsAndExclusionsEndInOneStateWithEveryUpdate() {
        runSeeds(Faults.SPLITS, StateChange.REPLAYED);
    }

    @Test
    void withFullSpoolsAnUpdateIsInTheStateOrInAFile() {
        runSeeds(Faults.FULL_SPOOLS, StateChange.SENDS_REFUSED);
    }

    private static void runSeeds(Faults faults, StateChange exercised) {
        Map<Long, String> failures = new TreeMap<>();
        long delivered = 0;
        long installed = 0;
        long changes = 0;
        for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
            var scenario = new Scenario(seed, faults);
            try {
                scenario.run();
            } catch (AssertionError | RuntimeException e) {
                failures.put(seed, e.toString().replaceAll("\\s+", " "));
            }
            delivered += scenario.cluster.ledger.delivered;
            installed += scenario.cluster.ledger.installed;
            changes += scenario.cluster.ledger.changes.getOrDefault(exercised, 0);
        }
        assertThat(failures.entrySet().stream().map(it -> "\nseed " + it)).isEmpty();
        assertThat(delivered).isGreaterThan(100L * SEEDS);
        assertThat(installed).isGreaterThan(SEEDS);
        assertThat(changes).as("%s", exercised).isGreaterThan(SEEDS / 10);
    }

    /** In this run a member installs two merges before it hears from the sender that both bring back. */
    @Test
    void twoMergesInARowRepeatNothing() {
        assertThatCode(new Scenario(443, Faults.SPLITS)::run).doesNotThrowAnyException();
    }

    @Test
    void aJoinCostsEachServiceTheSameHoweverManyThereAre() {
        assertThat(workOfJoining(300)).isLessThan(2 * 10 * workOfJoining(30));
    }

    private static long workOfJoining(int services) {
        var time = new Timeline(1);
        var cluster = new SimulatedCluster(time, new MuxLimits(100_000, 1 << 30, 1 << 30, 1 << 30, 2_000), 10);
        cluster.join(null);
        cluster.join(cluster.alive().get(0));
        time.run(1_000);
        for (SimulatedMember member : cluster.alive()) {
            member.core.expectMoreServices(true);
            for (int i = 0; i < services; i++) {
                member.open("state-of-many-" + i);
                time.run(10);
            }
            member.core.expectMoreServices(false);
        }
        time.run(10_000);
        assertThat(cluster.ledger.connections).allMatch(it -> it.ready);
        assertThat(cluster.ledger.installed).isGreaterThanOrEqualTo(services);
        return cluster.ledger.creditUpdates;
    }

    @Test
    void theSameSeedGivesTheSameRun() {
        var first = new Scenario(7, Faults.SPLITS);
        var second = new Scenario(7, Faults.SPLITS);
        first.run();
        second.run();
        assertThat(second.cluster.ledger.delivered).isEqualTo(first.cluster.ledger.delivered);
    }

    @Test
    void theWitnessRefusesBadHistories() {
        var witness = new Witness("witness");
        assertThatThrownBy(() -> witness.multicast(0, 2, 1, false)).hasMessageContaining("lost");
        witness.multicast(0, 1, 1, false);
        assertThatThrownBy(() -> witness.multicast(0, 3, 1, false)).hasMessageContaining("lost");
        assertThatThrownBy(() -> witness.multicast(0, 1, 1, true)).hasMessageContaining("repeated");
        witness.multicast(0, 3, 1, true);
        assertThatThrownBy(() -> witness.multicast(0, 2, 1, true)).hasMessageContaining("reordered");
    }

    /** In this run two hosts set their states aside, and their spools begin at different updates. */
    @Test
    void hostsThatSetAsideDifferentUpdatesEndAlike() {
        var scenario = new Scenario(1155, Faults.FULL_SPOOLS);
        scenario.run();
        assertThat(scenario.cluster.ledger.changes.get(StateChange.SET_ASIDE)).isGreaterThan(1);
    }
}
