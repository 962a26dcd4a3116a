package io.trunkline.it.faults;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Some kills, freezes, partitions and disk faults under a {@link CoordinationLoad}. {@link CoordinationSoak} plays the others too.
 * {@code -Dseed} repeats a run's choices, and {@code -Dfaults=KILL_LEADER,DISK_FULL} names other faults.
 */
@Tag("slow")
class CoordinationFaultsIT {
    private static final List<Fault> FAULTS = List.of(
            Fault.FREEZE_LEADER,
            Fault.KILL_LEADER,
            Fault.CUT_OFF_LEADER,
            Fault.DISK_FAILING_LOG,
            Fault.FREEZE_NON_VOTER,
            Fault.LONG_ABSENCE,
            Fault.DISK_HUNG,
            Fault.KILL_ALL_NODES);

    @Test
    @Timeout(600)
    void theHistoriesPassEveryChecker() throws Exception {
        String named = System.getProperty("faults");
        CoordinationLoad.run(Long.getLong("seed", System.nanoTime()), named == null ? FAULTS : Fault.parse(named));
    }
}
