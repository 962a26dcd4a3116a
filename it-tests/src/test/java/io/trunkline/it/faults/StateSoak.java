package io.trunkline.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Many {@link StateFault}s in a random order, with the default timeouts and freezes of 20 s. It plays 30 partitions
 * unless {@code -Dsoak.partitions} is given. Only the profile {@code soak} runs it.
 */
class StateSoak {
    /** Each kind of freeze, redeployment and restart is played once for so many partitions. */
    private static final int PARTITIONS_PER_ROUND = 10;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void theCounterEndsWithTheExactTotal() throws Exception {
        long seed = Long.getLong("seed", System.nanoTime());
        int count = Integer.getInteger("soak.partitions", 30);
        assertThat(count).as("-Dsoak.partitions").isPositive();
        List<StateFault> partitions =
                Stream.of(StateFault.values()).filter(StateFault::isPartition).toList();
        List<StateFault> faults = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            faults.add(partitions.get(i % partitions.size()));
            if (i % PARTITIONS_PER_ROUND == 0) {
                Stream.of(StateFault.values())
                        .filter(fault -> !fault.isPartition())
                        .forEach(faults::add);
            }
        }
        Collections.shuffle(faults, new Random(seed));

        StateTrial.run(seed, true, faults);
    }
}
