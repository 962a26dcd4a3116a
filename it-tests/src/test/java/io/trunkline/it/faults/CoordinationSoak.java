package io.trunkline.it.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Many faults in a random order under a {@link CoordinationLoad}: 100, unless {@code -Dsoak.faults} is given. Only the profile {@code
 * soak} runs it.
 */
class CoordinationSoak {
    @Test
    @Timeout(value = 7, unit = TimeUnit.DAYS)
    void theHistoriesPassEveryChecker() throws Exception {
        long seed = Long.getLong("seed", System.nanoTime());
        var random = new Random(seed);
        for (List<Fault> drawn : FaultSoak.drawTrials(seed, random, fault -> true)) {
            List<Fault> faults = new ArrayList<>(drawn);
            // Only the snapshots and the log are left after this, so it shows whatever the other faults have done to
            // them.
            faults.add(Fault.KILL_ALL_NODES);
            CoordinationLoad.run(random.nextLong(), faults);
        }
    }
}
