package io.trunkline.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Many faults in a random order. Only the profile {@code soak} runs it. */
class FaultSoak {
    /** A new cluster after so many keeps the history small, and brings a verdict early. */
    private static final int FAULTS_PER_TRIAL = 20;

    @Test
    @Timeout(value = 7, unit = TimeUnit.DAYS)
    void nothingIsLost() throws Exception {
        long seed = Long.getLong("seed", System.nanoTime());
        Optional<String> obstacle = Sandbox.obstacle();
        obstacle.ifPresent(reason -> System.out.println("No partitions, for want of a network namespace: " + reason));
        Optional<String> unequipped = Node.equipmentObstacle();
        unequipped.ifPresent(reason -> System.out.println("No faults of disks and clocks: " + reason));

        Predicate<Fault> playable = fault ->
                !(fault.isPartition() && obstacle.isPresent()) && !(fault.needsEquipment() && unequipped.isPresent());
        var random = new Random(seed);
        for (List<Fault> some : drawTrials(seed, random, playable)) {
            if (obstacle.isEmpty()) {
                Sandbox.run(random.nextLong(), some);
            } else {
                Trial.run(FaultSoak.class, random.nextLong(), some, Optional.empty());
            }
        }
    }

    /** Draws {@code -Dsoak.faults} faults without putting back, so that every kind has its share, and deals them to trials. */
    static List<List<Fault>> drawTrials(long seed, Random random, Predicate<Fault> playable) {
        int count = Integer.getInteger("soak.faults", 100);
        assertThat(count).as("-Dsoak.faults").isPositive();
        System.out.println("Soak of " + count + " faults; repeat it with -Dseed=" + seed);
        List<Fault> faults = new ArrayList<>();
        while (faults.size() < count) {
            List<Fault> deck = new ArrayList<>(List.of(Fault.values()));
            deck.removeIf(playable.negate());
            Collections.shuffle(deck, random);
            faults.addAll(deck);
        }
        List<List<Fault>> trials = new ArrayList<>();
        for (int done = 0; done < count; done += FAULTS_PER_TRIAL) {
            trials.add(faults.subList(done, Math.min(count, done + FAULTS_PER_TRIAL)));
        }
        return trials;
    }
}
