package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static io.trunkline.it.recorded.RecordedLoadMBean.BUSY_LOCK;
import static io.trunkline.it.recorded.RecordedLoadMBean.GENERATION;
import static io.trunkline.it.recorded.RecordedLoadMBean.KEPT_LOCK;
import static io.trunkline.it.recorded.RecordedLoadMBean.LARGE_MESSAGES;
import static io.trunkline.it.recorded.RecordedLoadMBean.SINGLETON;
import static io.trunkline.it.recorded.RecordedLoadMBean.STOCK;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.Trunkline;
import io.trunkline.it.histories.Call;
import io.trunkline.it.histories.Recording;
import io.trunkline.it.recorded.RecordedLoad;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/**
 * Adds coordination to a {@link Trial}. Every node, the non-voter too, runs {@link RecordedLoad} and the sample stock. They share the
 * Raft group with the trial's stores, and its small snapshot size.
 *
 * <p>Each node keeps one lock for which the others wait, and is given one singleton before each fault. So every fault strikes a holder.
 * All nodes also compete for a busy lock, and call a counter, a map, the stock and an ordered service.
 *
 * <p>Where a fault waits for the clients of some nodes, and for all once it has healed, each of these nodes must have a new write of
 * every kind accepted and get the busy lock. Every other lease must pass to one of them, unless its holder can still renew it.
 *
 * <p>At the end, the checkers of {@code io.trunkline.it.histories} judge what the nodes have recorded. The files stay beside the nodes'
 * logs.
 */
final class CoordinationLoad implements Applications {
    private static final String APPLICATION = "recorded";
    private static final String STOCK_ARCHIVE = "sample-stock.sar";
    private static final List<String> KINDS = List.of("counter", "map", "stock", "sequence");

    /** A lease that is still trusted so long after a fault began has been renewed since. */
    private static final long RENEWED_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Each unknown write can double the checker's work, so the load moves on to a new counter and new keys after so many. */
    private static final int UNKNOWNS_PER_GENERATION = 4;

    /** So many large messages are more than a log keeps for a host that is behind. */
    private static final int OUTRUN_MESSAGES = 128;

    /** Shorter than a lease, so that the calls of a node that is cut off end as unknown and then as refused. */
    private static final String TIMEOUT = "-Dtrunkline.coordination.timeout.millis=2000";

    static final class Script implements Sandbox.Script {
        @Override
        public void play(Network network, List<String> arguments) throws Exception {
            long seed = Long.parseLong(arguments.get(0));
            List<Fault> faults = Fault.parse(arguments.get(1));
            Trial.run(CoordinationLoad.class, seed, faults, Optional.of(network), new CoordinationLoad(seed, faults));
        }
    }

    private final List<Fault> faults;
    private final Random random;
    private final Path directory;
    private final Recording recording;
    private List<Node> nodes;
    private int generation;

    private CoordinationLoad(long seed, List<Fault> faults) throws IOException {
        this.faults = faults;
        random = new Random(seed);
        Path logs = Files.createDirectories(Trunkline.CHECKOUT.resolve("it-tests/target/node-logs"));
        directory = Files.createTempDirectory(logs, "CoordinationLoad-" + seed + "-");
        recording = new Recording(directory);
    }

    /** Plays a trial in a network namespace, or skips the test if this machine lacks the tools. */
    static void run(long seed, List<Fault> faults) throws Exception {
        Sandbox.assumeAvailable();
        Node.equipmentObstacle().ifPresent(Assumptions::abort);
        Sandbox.run(Script.class, seed, Fault.format(faults));
    }

    @Override
    public void install(Group group) throws Exception {
        nodes = group.nodes();
        publishGeneration();
        String names = nodes.stream().map(Node::name).collect(Collectors.joining(","));
        for (Node node : nodes) {
            node.editCommand(
                    usual -> Stream.concat(usual.stream(), Stream.of(TIMEOUT)).toList());
            Path deployments = node.process.prepareHome(false).deployments();
            Files.copy(Trunkline.INSTALLATION.samples().resolve(STOCK_ARCHIVE), deployments.resolve(STOCK_ARCHIVE));
            String settings = """
                    <depends>%s</depends>
                    <attribute name="Directory">%s</attribute>
                    <attribute name="Node">%s</attribute>
                    <attribute name="Nodes">%s</attribute>
                    <attribute name="Seed">%d</attribute>
                    """.formatted(STOCK, directory, node, names, random.nextLong());
            node.process.drop(Sars.withMBean(APPLICATION, RecordedLoad.class, settings)
                    .addPackage(RecordedLoad.class.getPackage()));
        }
    }

    @Override
    public void awaitProgress(List<Node> side) {
        long sinceNanos = System.nanoTime();
        if (side.size() < nodes.size()) {
            outrunTheOthers();
        }
        eventually()
                .failFast(() -> assertThat(recording.complaints()).isEmpty())
                .untilAsserted(() -> {
                    recording.update();
                    assertThat(stalled(side, sinceNanos))
                            .as("what makes no progress; see %s", directory)
                            .isEmpty();
                });
    }

    private void outrunTheOthers() {
        try {
            Path marker = Files.createFile(directory.resolve(LARGE_MESSAGES));
            long before = sequenceLength();
            eventually().alias("the sequence grows").until(() -> sequenceLength() > before + OUTRUN_MESSAGES);
            Files.delete(marker);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private long sequenceLength() throws IOException {
        recording.update();
        return recording.sequenceLength();
    }

    private List<String> stalled(List<Node> side, long sinceNanos) {
        List<String> stalled = new ArrayList<>();
        for (Node node : side) {
            Stream.concat(KINDS.stream(), Stream.of(BUSY_LOCK))
                    .filter(subject -> !recording.hasProgressed(node.name(), subject, sinceNanos))
                    .forEach(subject -> stalled.add(subject + " on " + node));
        }
        for (Node keeper : nodes) {
            for (String lease : List.of(KEPT_LOCK + keeper, SINGLETON + keeper)) {
                if (nodes.stream()
                        .noneMatch(node -> recording.hasProgressed(
                                node.name(), lease, sinceNanos + (side.contains(node) ? 0 : RENEWED_NANOS)))) {
                    stalled.add(lease);
                }
            }
        }
        return stalled;
    }

    @Override
    public void prepareForFault() throws Exception {
        for (Node node : nodes) {
            long sinceNanos = System.nanoTime();
            String singleton = SINGLETON + node;
            eventually().untilAsserted(() -> {
                if (!node.process
                        .get("trunkline:type=Singleton,name=" + singleton, "Owner")
                        .equals(node.name())) {
                    node.process.invoke(CoordinationMXBean.NAME, "moveSingleton", singleton, node.name());
                }
                recording.update();
                assertThat(List.of(singleton, KEPT_LOCK + node))
                        .as("what %s should hold", node)
                        .allMatch(lease -> recording.hasProgressed(node.name(), lease, sinceNanos));
            });
        }
        if (Stream.of("counter", "map").anyMatch(kind -> unknownWrites(kind) >= UNKNOWNS_PER_GENERATION)) {
            generation++;
            publishGeneration();
        }
    }

    private long unknownWrites(String kind) {
        return recording.calls(kind).stream()
                .filter(call -> call.outcome() == Call.Outcome.UNKNOWN && !call.isRead())
                .filter(call -> call.object().matches(kind + "/" + generation + "(\\..*)?"))
                .count();
    }

    private void publishGeneration() throws IOException {
        Path draft = Files.writeString(directory.resolve(GENERATION + ".new"), Integer.toString(generation));
        Files.move(draft, directory.resolve(GENERATION), ATOMIC_MOVE);
    }

    @Override
    public void finish() throws Exception {
        for (Node node : nodes) {
            node.process.invoke(Sars.app(APPLICATION), "endCalls");
        }
        long endNanos = System.nanoTime();
        for (Node node : nodes) {
            node.process.invoke(Sars.app(APPLICATION), "readAll");
        }
        long stockLeft = eventually()
                .until(this::stockOnEachNode, counts -> counts.size() == 1)
                .get(0);
        for (Node node : nodes) {
            node.process.undeploy(APPLICATION + ".sar");
        }
        recording.update();
        Trial.say("Coordination: " + recording.summary());
        assertThat(recording.violations(stockLeft))
                .as("violations; see %s", directory)
                .isEmpty();
        assertCoverage(endNanos);
    }

    /** The distinct counts. */
    private List<Long> stockOnEachNode() throws Exception {
        List<Long> counts = new ArrayList<>();
        for (Node node : nodes) {
            counts.add((Long) node.process.invoke(STOCK, "count"));
        }
        return counts.stream().distinct().toList();
    }

    /** No checker may have passed for want of anything to check. */
    private void assertCoverage(long endNanos) {
        for (String kind : List.of("counter", "map", "sequence")) {
            assertThat(recording.calls(kind).stream().filter(call -> call.startNanos() > endNanos))
                    .as("the last reads of the %s", kind)
                    .isNotEmpty()
                    .allMatch(Call::isAccepted);
        }
        for (String kind : List.of("counter", "map", "stock")) {
            assertThat(recording.calls(kind).stream()
                            .map(Call::result)
                            .filter(it -> it.matches("true|false"))
                            .distinct())
                    .as("the answers to conditional writes of the %s", kind)
                    .hasSize(2);
        }
        if (faults.contains(Fault.CUT_OFF_LEADER)) {
            for (String kind : KINDS) {
                assertThat(recording.calls(kind).stream().map(Call::outcome).distinct())
                        .as("the outcomes of the %s", kind)
                        .contains(Call.Outcome.REFUSED);
            }
            assertThat(recording.catchUpsBySnapshot())
                    .as("catch-ups by snapshot")
                    .isPositive();
        }
        if (faults.contains(Fault.KILL_ALL_NODES)) {
            assertThat(recording.snapshotsInstalled()).as("snapshots installed").isGreaterThanOrEqualTo(nodes.size());
        }
    }
}
