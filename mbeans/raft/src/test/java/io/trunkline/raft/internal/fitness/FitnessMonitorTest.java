package io.trunkline.raft.internal.fitness;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.raft.internal.fitness.FitnessMonitor.Vitals;
import io.trunkline.raft.internal.fitness.StallTimer.Progress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.ratis.server.protocol.TermIndex;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The voter A, beside B and C. */
class FitnessMonitorTest {
    private static final Optional<String> NONE = Optional.empty();
    private static final Progress IDLE = Progress.IDLE;
    private static final Progress STALLED = new Progress(4, 5);
    private static final Vitals WELL = new Vitals(NONE, NONE, NONE, IDLE, IDLE, IDLE, List.of(), true);
    private static final Vitals NEARLY_FULL =
            new Vitals(NONE, NONE, Optional.of("no room"), IDLE, IDLE, IDLE, List.of(), true);
    private static final List<VoterReport> FIT = List.of(voter("B", Fitness.FIT, 99), voter("C", Fitness.FIT, 100));

    private final FitnessMonitor monitor = new FitnessMonitor(1_400);

    private static VoterReport voter(String id, Fitness fitness, long lastIndex, String... reaches) {
        return new VoterReport(
                id, fitness, false, false, 1, lastIndex, reaches.length == 0 ? List.of("A", "X") : List.of(reaches));
    }

    private void pass(long millis, Vitals vitals, List<VoterReport> others) {
        for (long done = 0; done < millis; done += StallTimer.TICK_MILLIS) {
            monitor.tick(vitals, "A", others);
        }
    }

    private Optional<String> successor(List<VoterReport> others) {
        return monitor.successor(others, 3, 100).map(VoterReport::id);
    }

    private static Vitals lanesAt(long first, long second) {
        return new Vitals(NONE, NONE, NONE, IDLE, IDLE, IDLE, List.of(first, second), true);
    }

    static Stream<Vitals> ailments() {
        return Stream.of(
                new Vitals(Optional.of("damage"), NONE, NONE, IDLE, IDLE, IDLE, List.of(), true),
                new Vitals(NONE, Optional.of("no sync"), NONE, IDLE, IDLE, IDLE, List.of(), true),
                new Vitals(NONE, NONE, NONE, STALLED, IDLE, IDLE, List.of(), true),
                new Vitals(NONE, NONE, NONE, IDLE, STALLED, IDLE, List.of(), true),
                new Vitals(NONE, NONE, NONE, IDLE, IDLE, STALLED, List.of(), true),
                lanesAt(7, 7));
    }

    @ParameterizedTest
    @MethodSource("ailments")
    void aSickLeaderLeavesWithinThreeSecondsAndGivesWayForAWhile(Vitals ailment) {
        pass(3_000, ailment, FIT);
        assertThat(successor(FIT)).contains("C");
        assertThat(monitor.problem()).isNotEmpty();

        pass(3_000, WELL, FIT);
        assertThat(monitor.fitness()).isEqualTo(Fitness.RECOVERED);
        assertThat(monitor.problem()).isEmpty();
        assertThat(successor(FIT)).isEmpty();

        pass(30_000, WELL, FIT);
        assertThat(monitor.fitness()).isEqualTo(Fitness.FIT);
    }

    @Test
    void workThatGetsOnIsNoStallHoweverLongItsQueue() {
        for (long done = 0; done < 100; done++) {
            var busy = new Progress(done, done + 1_000);
            pass(1_000, new Vitals(NONE, NONE, NONE, busy, busy, busy, List.of(done), true), FIT);
        }
        assertThat(monitor.fitness()).isEqualTo(Fitness.FIT);
    }

    @Test
    void oneStuckLaneHoldsUpClientsAndIsNoReasonToRestartTheReplica() {
        for (long done = 0; done < 60; done++) {
            pass(1_000, lanesAt(done, 7), FIT);
        }
        assertThat(monitor.problem()).contains("lanes has been stuck");
        assertThat(monitor.holdsUpClients()).isTrue();
        assertThat(monitor.isStuck()).isFalse();
    }

    @Test
    void aLeaderThatNobodyCanCallLeavesIfItsSuccessorHasAMajority() {
        List<VoterReport> oneCalls = List.of(voter("B", Fitness.FIT, 100, "C"), voter("C", Fitness.FIT, 99));
        pass(10_000, WELL, oneCalls);
        assertThat(successor(oneCalls)).isEmpty();

        List<VoterReport> noneCalls = List.of(voter("B", Fitness.FIT, 100, "C"), voter("C", Fitness.FIT, 99, "B"));
        pass(1_500, WELL, noneCalls);
        assertThat(successor(noneCalls)).contains("B");
        assertThat(successor(List.of(new VoterReport("B", Fitness.FIT, false, false, 1, 100, List.of()))))
                .isEmpty();
    }

    @Test
    void aNearlyFullLeaderIsNoProblemAndLeavesOnlyForABetterVoterThatHasCaughtUp() {
        pass(100, NEARLY_FULL, FIT);

        assertThat(List.of(monitor.problem(), monitor.warning())).containsExactly("", "no room");
        assertThat(successor(List.of(voter("B", Fitness.NEARLY_FULL, 100), voter("C", Fitness.FIT, 1))))
                .isEmpty();
        assertThat(successor(List.of(voter("B", Fitness.SICK, 100), voter("C", Fitness.RECOVERED, 99))))
                .contains("C");
    }

    @Test
    void aLessFitCandidateIsIgnoredUnlessItsLogIsFurtherOrNobodyElseWins() {
        TermIndex end = TermIndex.valueOf(1, 100);
        pass(100, WELL, FIT);

        assertThat(monitor.outranks(Fitness.RECOVERED, end, end)).isTrue();
        assertThat(monitor.outranks(Fitness.FIT, end, end)).isFalse();
        assertThat(monitor.outranks(Fitness.SICK, TermIndex.valueOf(1, 101), end))
                .isFalse();

        pass(5_100, new Vitals(NONE, NONE, NONE, IDLE, IDLE, IDLE, List.of(), false), FIT);
        assertThat(monitor.outranks(Fitness.SICK, end, end)).isFalse();
    }
}
