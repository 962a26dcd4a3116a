package io.trunkline.it.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each kind of {@link StateFault} once, with a failure timeout of 3 s. {@code -Dseed} repeats a run's choices. */
@Tag("slow")
class StateFaultsIT {
    @Test
    @Timeout(600)
    void theCounterEndsWithTheExactTotal() throws Exception {
        long seed = Long.getLong("seed", System.nanoTime());
        List<StateFault> faults = new ArrayList<>(List.of(StateFault.values()));
        // NESTED_SIDES begins with two sides, and FreezeIT freezes another member than the master.
        faults.removeAll(List.of(StateFault.TWO_SIDES, StateFault.FREEZE_OTHER));
        Collections.shuffle(faults, new Random(seed));

        StateTrial.run(seed, false, faults);
    }
}
