package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.it.faults.RoutedNodes.Timeouts;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.NotificationListener;
import javax.management.ObjectName;

/**
 * Three nodes increment the sample counter through one {@link StateFault} after another, and must end with the exact
 * total.
 *
 * <p>Each node has its own network namespace, and increments up to 250 times a second. The nodes go through partitions
 * with two sides, three sides, nested sides and one-way links. A node is frozen until it is excluded. A new archive and
 * a new factory descriptor are copied to all nodes at once. All nodes are restarted, both at once and one after
 * another.
 *
 * <p>An increment is accepted if its JMX call returned, and refused if the call threw. After each fault, every node
 * must have exactly the accepted increments of each node. A node's load rests only while its own increments are
 * counted, and from just before its own stop until it is up again. So no call has an unknown outcome. At the end, no
 * state may have been set aside and no host may be missing. A failure names the seed and the fault.
 */
final class StateTrial implements Sandbox.Script {
    private static final String ARCHIVE = "sample-counter.sar";
    private static final String DESCRIPTOR = "multiplexer-service.xml";

    private Network network;
    private Timeouts timeouts;
    private RoutedNodes group;
    private IncrementLoad load;
    private Random random;
    private int versions;

    /** The seed fixes the victims, though not the timing of the processes. */
    static void run(long seed, boolean defaultTimeouts, List<StateFault> faults) throws Exception {
        Sandbox.assumeAvailable();
        String names = faults.stream().map(StateFault::name).collect(Collectors.joining(","));
        Sandbox.run(StateTrial.class, seed, defaultTimeouts, names);
    }

    @Override
    public void play(Network routes, List<String> arguments) throws Exception {
        long seed = Long.parseLong(arguments.get(0));
        network = routes;
        random = new Random(seed);
        timeouts = Boolean.parseBoolean(arguments.get(1)) ? Timeouts.DEFAULT : Timeouts.SHORT;
        List<StateFault> faults =
                Stream.of(arguments.get(2).split(",")).map(StateFault::valueOf).toList();
        Trial.say("Seed " + seed + ": " + faults);
        String stage = "the start";
        try (var nodes = new RoutedNodes(StateTrial.class, 3, network, timeouts)) {
            group = nodes;
            group.start(group.nodes);
            try (var increments = new IncrementLoad(group.nodes)) {
                load = increments;
                awaitWhole();
                for (StateFault fault : faults) {
                    stage = fault.name();
                    Trial.say(stage + " after " + load);
                    fault.script.play(this);
                    awaitWhole();
                }
                stage = "the final check";
                load.finish();
                group.nodes.forEach(StateTrial::assertNothingIsLeftOver);
                Trial.say("Every node has the exact total: " + load);
            }
        } catch (Exception | AssertionError e) {
            throw new AssertionError(
                    "Seed %d failed in %s; see it-tests/target/node-logs/StateTrial-*. %s"
                            .formatted(seed, stage, e.getMessage()),
                    e);
        }
    }

    private void awaitWhole() {
        group.awaitView(group.nodes);
        TestCluster.awaitServiceView(
                "counter", group.nodes.stream().map(node -> node.process).toArray(TestNode[]::new));
        load.awaitProgress(group.nodes);
        load.check();
    }

    private static void assertNothingIsLeftOver(Node node) {
        eventually().untilAsserted(() -> assertThat(node.process.strings(TestNode.service("counter"), "MissingHosts"))
                .as("the hosts that %s misses", node)
                .isEmpty());
        assertThat(node.data().resolve("state")).isDirectoryNotContaining("glob:**.set-aside");
    }

    // Partitions

    void splitInTwo() throws Exception {
        List<Node> order = shuffled();
        divide(List.of(order.subList(0, 1), order.subList(1, 3)));
        network.heal();
    }

    void splitInThree() throws Exception {
        divide(shuffled().stream().map(List::of).toList());
        network.heal();
    }

    /** The larger side splits again, and a part of it meets the other side before it meets the rest of its own. */
    void splitASide() throws Exception {
        List<Node> order = shuffled();
        divide(List.of(order.subList(0, 1), order.subList(1, 3)));
        divide(order.stream().map(List::of).toList());
        divide(List.of(order.subList(0, 2), order.subList(2, 3)));
        network.heal();
    }

    void loseOneWay() throws Exception {
        List<OneWayCut> cuts = OneWayCut.all(3);
        OneWayCut cut = cuts.get(random.nextInt(cuts.size()));
        boolean onlyCalls = random.nextBoolean();
        Trial.say("  " + cut + (onlyCalls ? " loses calls" : " loses packets"));
        group.loseOneWay(cut, onlyCalls);
    }

    /** Makes these the sides, and waits until each goes on by itself. */
    private void divide(List<List<Node>> sides) throws Exception {
        Trial.say("  " + sides);
        network.divide(sides);
        sides.forEach(group::awaitView);
        load.awaitProgress(group.nodes);
    }

    // Pauses

    void freeze(boolean master) throws Exception {
        List<Node> others = new ArrayList<>(group.viewOf(group.nodes.get(0)));
        Node frozen = others.remove(master ? 0 : 1 + random.nextInt(2));
        Trial.say("  " + frozen);
        long endNanos = System.nanoTime() + timeouts.freeze().toNanos();
        frozen.process.freeze();
        group.awaitView(others);
        load.awaitProgress(others);
        TimeUnit.NANOSECONDS.sleep(endNanos - System.nanoTime());
        frozen.process.thaw();
    }

    // Redeployments

    void copyArchive() throws Exception {
        Path archive = Files.createTempFile("counter", ".zip");
        try {
            Files.write(
                    archive, Files.readAllBytes(Trunkline.INSTALLATION.samples().resolve(ARCHIVE)));
            try (FileSystem zip = FileSystems.newFileSystem(archive)) {
                Files.writeString(zip.getPath("version.txt"), Integer.toString(++versions));
            }
            copyToAll(ARCHIVE, Files.readAllBytes(archive));
        } finally {
            Files.delete(archive);
        }
    }

    void copyFactoryDescriptor() throws Exception {
        String attribute = "<attribute name='TransferTimeoutMillis'>%d</attribute>".formatted(30_000 + ++versions);
        String original =
                Files.readString(Trunkline.CHECKOUT.resolve("deployments").resolve(DESCRIPTOR));
        copyToAll(
                DESCRIPTOR, original.replace("</mbean>", attribute + "</mbean>").getBytes(UTF_8));
    }

    /** Returns when the file has been deployed again on every node. */
    private void copyToAll(String name, byte[] content) throws Exception {
        Set<Object> restarted = ConcurrentHashMap.newKeySet();
        NotificationListener listener = (notification, node) -> {
            if (notification.getType().endsWith(".started") && name.equals(notification.getUserData())) {
                restarted.add(node);
            }
        };
        var kernel = new ObjectName(NodeClient.KERNEL);
        for (Node node : group.nodes) {
            node.process.jmx().server().addNotificationListener(kernel, listener, null, node);
            Files.write(node.process.home().directory().resolve(name), content);
        }
        for (Node node : group.nodes) {
            Path staged = node.process.home().directory().resolve(name);
            Files.move(staged, node.process.home().deployments().resolve(name), ATOMIC_MOVE);
        }
        eventually().untilAsserted(() -> assertThat(restarted).containsAll(group.nodes));
        for (Node node : group.nodes) {
            node.process.jmx().server().removeNotificationListener(kernel, listener);
        }
    }

    // Planned restarts

    void restartAtOnce() throws Exception {
        stop(group.nodes);
        group.start(group.nodes);
        group.nodes.forEach(load::resume);
    }

    /** The node that stops last has the newest state. Another starts first, and takes increments before they meet. */
    void restartInTurn() throws Exception {
        List<Node> stops = shuffled();
        List<Node> starts = shuffled();
        if (starts.get(0).equals(stops.get(2))) {
            Collections.reverse(starts);
        }
        Trial.say("  stop " + stops + ", start " + starts);
        for (int i = 0; i < stops.size(); i++) {
            load.awaitProgress(stops.subList(i, stops.size()));
            stop(List.of(stops.get(i)));
        }
        for (Node node : starts) {
            group.start(List.of(node));
            load.resume(node);
            load.awaitProgress(List.of(node));
        }
    }

    private void stop(List<Node> nodes) throws Exception {
        nodes.forEach(load::suspend);
        nodes.forEach(node -> ProcessHandle.of(node.process.pid()).orElseThrow().destroy());
        for (Node node : nodes) {
            assertThat(node.process.awaitExit())
                    .as("the exit status of %s", node)
                    .isZero();
        }
    }

    private List<Node> shuffled() {
        List<Node> order = new ArrayList<>(group.nodes);
        Collections.shuffle(order, random);
        return order;
    }
}
