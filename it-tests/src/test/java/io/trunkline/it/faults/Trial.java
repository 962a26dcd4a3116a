package io.trunkline.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.faults.Checker.Violation;
import io.trunkline.it.harness.Trunkline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * The fault suite: three voters and a fourth node go through one {@link Fault} after another under load.
 * {@link FaultsIT} plays each kind of fault once. {@link FaultSoak} draws from all of them, including the variants and
 * the faults that another test repeats. {@link CoordinationLoad} adds ordered services, counters, maps, locks and singletons.
 *
 * <h2>Clients</h2>
 *
 * <p>Each node has publishers and consumers of a clustered channel, a queue, and a queue that refuses messages when it
 * is full. Some publishers move to another node when theirs dies, and resend. Some consumers never acknowledge.
 *
 * <p>Other clients work on two queues of jobs with a delivery limit of 3. One queue is clustered, and the other is
 * local to the first leader. These clients commit and roll back batches, reject messages, fail on some every time, and
 * send messages and dead letters back for a retry. They also reuse message ids with other bodies, and resend under
 * {@code trunkline_dedup_id}. A trial fails unless each of these has happened on both queues.
 *
 * <h2>Checks</h2>
 *
 * <p>{@link History} records each publish and commit as accepted, refused or unknown, and each delivery with its
 * settlement. {@link Checker} compares that with the voters' own journals, which are read after most kills and at the
 * end. The local queues have their own history, which is compared with their node's journal. {@link Fault} lists what
 * each fault checks besides.
 *
 * <p>A node that is left in a minority is asked at once for a publish and for a queue's message. It must answer
 * neither, and must say why in {@code diagnose()} and {@code /health}. Afterwards it must answer both on the same
 * links. A link to a running node must never break, except to say that the outcome of a failed local sync is unknown.
 *
 * <p>A failure names the seed, and leaves the history beside the nodes' logs. SIGKILL spares the operating system's
 * cache, so the suite cannot show what a power cut would lose.
 *
 * <h2>Tools</h2>
 *
 * <p>The faults of syncs, lanes and clocks come from {@code it-tests/src/test/c/faults.c}. The tests compile it with
 * {@code gcc} and preload it into each node, where {@link FaultLibrary} switches it. {@link SmallDisk} fills a disk,
 * and {@link FileDamage} flips and tears bytes. Partitions are routing rules between the namespaces of a
 * {@link Network}. A test is skipped, with the reason, where a tool or user namespaces are missing.
 */
final class Trial {
    private static final int EXAMPLES = 5;

    private Trial() {}

    /** The seed fixes the victims and the clients' pace, though not the timing of the processes. */
    static void run(Class<?> test, long seed, List<Fault> faults, Optional<Network> network) throws Exception {
        run(test, seed, faults, network, Applications.NONE);
    }

    static void run(Class<?> test, long seed, List<Fault> faults, Optional<Network> network, Applications applications)
            throws Exception {
        System.out.println("Seed " + seed + ": " + faults);
        var random = new Random(seed);
        var history = new History();
        String stage = "the start";
        var group = new Group(test, 4, network, history, faults.stream().anyMatch(Fault::needsEquipment));
        Load started = null;
        try {
            applications.install(group);
            group.found();
            try (var load = new Load(group, history, random, applications)) {
                started = load;
                load.awaitAllClients();
                for (Fault fault : faults) {
                    applications.prepareForFault();
                    Scene scene = Scene.of(group, load, history, network, new Random(random.nextLong()));
                    stage = fault + " (" + scene + ")";
                    say(stage);
                    fault.script.play(scene);
                    group.awaitServing();
                    load.awaitAllClients();
                    assertThat(history.complaints()).isEmpty();
                    assertThat(load.local().history.complaints()).isEmpty();
                }
                stage = "the applications' check";
                applications.finish();
                load.awaitEveryAction();
            }
            stage = "the final check";
            List<Replica> voters = group.stop();
            assertThat(voters).hasSize(3);
            judge("Clustered", history, voters);
            started.local().judge();
            assertThat(history.publishes().containsValue(new History.Publish(Load.SMALL, History.Outcome.REFUSED)))
                    .as("a refusal, for the checker to follow up")
                    .isTrue();
        } catch (Exception | AssertionError e) {
            Path logs = Files.createDirectories(Trunkline.CHECKOUT.resolve("it-tests/target/node-logs"));
            String prefix = test.getSimpleName() + "-" + seed;
            var failure = new AssertionError(
                    "Seed %d failed in %s; see %s*. %s".formatted(seed, stage, logs.resolve(prefix), e.getMessage()),
                    e);
            try {
                history.save(logs.resolve(prefix + ".history"));
                if (started != null) {
                    started.local().history.save(logs.resolve(prefix + ".local-history"));
                }
                group.saveThreads(logs, prefix);
            } catch (Exception another) {
                failure.addSuppressed(another);
            }
            throw failure;
        } finally {
            group.close();
        }
    }

    /** With the time, by which to find the moment in the nodes' logs. */
    static void say(String text) {
        System.out.printf("%tT.%<tL %s%n", new Date(), text);
    }

    static void judge(String stores, History history, List<Replica> replicas) {
        say(stores + ": " + history.summary());
        assertThat(digest(Checker.check(history, replicas)))
                .as("%s: violations", stores)
                .isEmpty();
    }

    /** A few examples for each rule that was broken. */
    static String digest(List<Violation> violations) {
        return violations.stream().collect(Collectors.groupingBy(Violation::rule)).values().stream()
                .map(all ->
                        "%d times, such as %s%n".formatted(all.size(), all.subList(0, Math.min(EXAMPLES, all.size()))))
                .collect(Collectors.joining());
    }
}
