package io.trunkline.it.faults;

import static io.trunkline.it.harness.TestNode.CACHE;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.CounterLoad;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Runs three voters under a mixed load with one {@link SoakFault} after another, and looks for lost messages and leaks.
 * Only the profile {@code soak} runs it. It lasts 30 minutes unless {@code -Dsoak.minutes} is given. A shorter run
 * looks for losses, and only prints the levels.
 *
 * <h2>Method</h2>
 *
 * <p>Each voter has {@code -Xmx256m}, the serial collector and 4 to 8 MiB of Ratis's log. The clients use a clustered
 * channel and queue, a local queue and a merging channel on each node, a balanced and a multicast address, and the
 * samples. Other clients connect, leave, hang up on a handshake and read {@code /metrics}. Large messages fill a
 * segment of each journal every five minutes. The load is paced, so it shows leaks and not speed.
 *
 * <p>The next fault comes every 25 s. A and B keep their processes and lead in turn. They are measured after each
 * fault, the heap after a full collection. The first ten minutes are the warm-up. The lowest and highest readings of
 * the last ten minutes may exceed those of the middle ten by the margins in {@link Gauge}. No node leads for over about
 * two minutes, so the soak would miss a slow leak that a change of leader frees.
 *
 * <p>The readings go to {@code A.csv} and {@code B.csv} in {@code it-tests/target/soak/}. The classes that fill the
 * heap go to {@code A.histograms} and {@code B.histograms}.
 *
 * <h2>Figures</h2>
 *
 * <p>One run of 30 minutes on the machine of docs/performance.md had 72 faults, of which 24 were kills. It lost none of
 * 119,341 accepted messages, no key's value and no increment of the counter.
 *
 * <pre>
 * Lowest to highest        A, middle    A, last      B, middle    B, last      Margins
 * Live heap, MiB           24.1-35.0    24.5-35.7    22.5-34.6    22.7-34.8    3; 6
 * Direct memory, MiB       39.4         39.4         39.1-39.6    39.4-39.6    8; 8
 *   Netty's allocators     18.5         18.5         18.3-18.5    18.5         8; 8
 *   Ratis's own Netty      8            8            8            8            8; 8
 * Threads                  76-88        76-89        71-88        72-89        3; 10
 * File descriptors         137-143      138-143      136-146      136-146      3; 10
 * Peak of data/, MiB       57.0         64.2         65.4         57.5         24
 * </pre>
 */
class MixedSoak {
    private static final Duration STEP = Duration.ofSeconds(25);

    /** A clustered store's memory of resent messages is at its largest only after two thirds of this. */
    private static final Duration LEAST_FOR_LEVELS = Duration.ofMinutes(30);

    private static final int INCREMENTS_PER_SECOND = 50;
    private static final int CACHE_KEYS = 20;

    private final Map<String, String> cache = new HashMap<>();

    @Test
    @Timeout(value = 7, unit = TimeUnit.DAYS)
    void nothingIsLostAndNothingPilesUp() throws Exception {
        Duration length = Duration.ofMinutes(Long.getLong("soak.minutes", LEAST_FOR_LEVELS.toMinutes()));
        assertThat(length).as("-Dsoak.minutes").isPositive();
        long seed = Long.getLong("seed", System.nanoTime());
        Path results = Files.createDirectories(Trunkline.CHECKOUT.resolve("it-tests/target/soak"));
        Trial.say("Soak of %d minutes with -Dseed=%d; samples go to %s".formatted(length.toMinutes(), seed, results));

        var history = new History();
        try (var group = new Group(MixedSoak.class, 3, Optional.empty(), history)) {
            for (Node node : group.nodes()) {
                node.process.prepareHome(true);
                // Members are watched as patiently as in production, so that a busy machine splits no cluster.
                node.process.editCommand(command -> command.stream()
                        .filter(word -> !List.of(TestCluster.quickDetection()).contains(word))
                        .toList());
            }
            group.found();
            List<Meter> meters = List.of(new Meter(group.node("A"), results), new Meter(group.node("B"), results));
            try (var load = new MixedLoad(group, history, new Random(seed))) {
                soak(group, load, meters, length);
                meters.forEach(meter -> meter.levels.trends().forEach(trend -> Trial.say(meter.node + ": " + trend)));
                assertThat(Trial.digest(load.finish())).as("violations").isEmpty();
            }
            for (Meter meter : meters) {
                assertThat(meter.node.process.output().lines())
                        .as("what %s has printed", meter.node)
                        .noneMatch(line -> line.contains("LEAK:") || line.contains("OutOfMemoryError"));
            }
            if (length.compareTo(LEAST_FOR_LEVELS) < 0) {
                Trial.say("The levels are not judged, since the nodes were still warming up");
            } else {
                assertThat(meters).allSatisfy(meter -> assertThat(meter.levels.trends())
                        .as("the levels of %s", meter.node)
                        .noneMatch(Levels.Trend::rises));
            }
        }
    }

    private void soak(Group group, MixedLoad load, List<Meter> meters, Duration length) throws Exception {
        SoakFault[] faults = SoakFault.values();
        awaitApplications(group);
        Instant start = Instant.now();
        for (int step = 0; step < faults.length || Instant.now().isBefore(start.plus(length)); step++) {
            SoakFault fault = faults[step % faults.length];
            Node victim = group.node(fault.victim);
            Trial.say(fault.name());
            String key = "key " + step % CACHE_KEYS;
            cache.put(key, "step " + step);
            group.node("A").process.invoke(CACHE, "put", key, cache.get(key));
            var counting = CounterLoad.paced(INCREMENTS_PER_SECOND, group.node("A").process);

            fault.play(group, victim);

            group.awaitServing();
            awaitApplications(group);
            load.awaitProgress();
            // The pace is part of the load. The readings are taken once the nodes have settled.
            Instant end = start.plus(STEP.multipliedBy(step + 1L));
            Thread.sleep(Math.max(0, Duration.between(Instant.now(), end).toMillis()));
            counting.finish(processes(group.nodes()));
            for (Meter meter : meters) {
                meter.read(Duration.between(start, Instant.now()), fault);
            }
        }
    }

    private void awaitApplications(Group group) {
        TestNode[] hosts = processes(group.nodes());
        SoakFault.SAMPLES.forEach(id -> TestCluster.awaitServiceView(id, hosts));
        for (TestNode host : hosts) {
            host.awaitReady(SoakFault.SAMPLES.toArray(String[]::new));
            cache.forEach((key, value) -> eventually().untilAsserted(() -> assertThat(host.invoke(CACHE, "get", key))
                    .as("%s on %s", key, host)
                    .isEqualTo(value)));
        }
    }

    private static TestNode[] processes(List<Node> nodes) {
        return nodes.stream().map(node -> node.process).toArray(TestNode[]::new);
    }
}
