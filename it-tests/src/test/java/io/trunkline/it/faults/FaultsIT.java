package io.trunkline.it.faults;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One round of the faults. {@code -Dseed} repeats a run's choices. */
@Tag("slow")
@Timeout(600)
class FaultsIT {
    /** Only {@link FaultSoak} plays these, since each repeats most of what is named beside it. */
    private static final Set<Fault> COVERED = Set.of(
            Fault.KILL_LEADER, // REPLACE_LEADER
            Fault.KILL_FOLLOWER, // LONG_ABSENCE
            Fault.KILL_BOTH_FOLLOWERS, // CUT_OFF_LEADER
            Fault.KILL_ALL_VOTERS, // UNCOMMITTED_ENTRIES
            Fault.KILL_ALL_NODES, // CoordinationFaultsIT
            Fault.FREEZE_NON_VOTER, // CoordinationFaultsIT
            Fault.ROLLING_RESTART, // ClusteredStoresIT
            Fault.REPLACE_FOLLOWER, // REPLACE_LEADER
            Fault.WIPE_VOTER, // REPLACE_LEADER and SecondGroupIT
            Fault.CUT_OFF_FOLLOWER, // CUT_OFF_LEADER and CUT_CALLS_TO_FOLLOWER
            Fault.CUT_PACKETS_FROM_LEADER, // CUT_PACKETS_TO_LEADER and CUT_CALLS_FROM_LEADER
            Fault.DISK_HUNG_JOURNAL, // DISK_HUNG
            Fault.DISK_LOCAL_FULL); // SickDiskIT

    private final long seed = Long.getLong("seed", System.nanoTime());

    @Test
    void nothingIsLostWhenNodesAreKilledReplacedAndRestarted() throws Exception {
        Trial.run(
                FaultsIT.class,
                seed,
                faults(fault -> !fault.isPartition() && !fault.needsEquipment()),
                Optional.empty());
    }

    @Test
    void nothingIsLostInPartitions() throws Exception {
        Sandbox.assumeAvailable();
        Sandbox.run(seed, faults(Fault::isPartition));
    }

    @Test
    void nothingIsLostWhenDisksLanesAndClocksFail() throws Exception {
        Node.equipmentObstacle().ifPresent(Assumptions::abort);
        Trial.run(FaultsIT.class, seed, faults(Fault::needsEquipment), Optional.empty());
    }

    private static List<Fault> faults(Predicate<Fault> kind) {
        return Stream.of(Fault.values())
                .filter(kind)
                .filter(fault -> !COVERED.contains(fault))
                .toList();
    }
}
