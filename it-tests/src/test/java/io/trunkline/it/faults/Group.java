package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Nodes that were told {@code --voters A,B,C}, and the group that they have founded. */
final class Group implements AutoCloseable {
    private final TestCluster cluster;
    private final History history;
    private final List<Node> nodes = new ArrayList<>();
    private String id = "";
    private volatile boolean starting;

    /** The nodes run on loopback, or else each at an address of its own in the network. */
    Group(Class<?> test, int size, Optional<Network> network, History history) throws Exception {
        this(test, size, network, history, false);
    }

    /** The same, with nodes that are {@code equipped} for {@link DiskFaults}. */
    Group(Class<?> test, int size, Optional<Network> network, History history, boolean equipped) throws Exception {
        this.cluster = new TestCluster(test, size);
        this.history = history;
        for (TestNode process : cluster.nodes()) {
            var node = new Node(process, network.isPresent() ? Network.host(process) : "127.0.0.1");
            nodes.add(node);
            if (equipped) {
                node.equip();
            }
        }
        if (network.isPresent()) {
            network.get().connect(nodes);
        }
    }

    void found() throws Exception {
        start(nodes);
        id = eventually().until(() -> nodes.get(0).get("GroupId"), found -> !found.isEmpty());
        awaitServing();
    }

    String id() {
        return id;
    }

    List<Node> nodes() {
        return List.copyOf(nodes);
    }

    Node node(String name) {
        return nodes.get(name.charAt(0) - 'A');
    }

    List<Node> allBut(Node... left) {
        return nodes.stream().filter(node -> !List.of(left).contains(node)).toList();
    }

    Node leader() {
        return awaitLeader(nodes.stream().filter(Node::isUp).toList());
    }

    /** Waits until these nodes serve, and agree on a leader among themselves. */
    Node awaitLeader(List<Node> side) {
        AtomicReference<Node> leader = new AtomicReference<>();
        eventually().untilAsserted(() -> {
            String name = side.get(0).get("Leader");
            for (Node node : side) {
                assertThat(List.of(node.get("State"), node.get("Leader"), node.get("GroupId")))
                        .as("%s, whose problem is '%s'", node, node.get("Problem"))
                        .containsExactly("SERVING", name, id);
            }
            assertThat(side).extracting(Node::name).contains(name);
            leader.set(node(name));
        });
        return leader.get();
    }

    List<Node> voters() throws Exception {
        return leader().process.strings(Node.REPLICATION, "Voters").stream()
                .sorted()
                .map(this::node)
                .toList();
    }

    /** Waits until every node serves and is healthy, and every voter has applied what is committed by now. */
    void awaitServing() throws Exception {
        long committed = awaitLeader(nodes).number("CommitIndex");
        for (Node voter : voters()) {
            eventually().untilAsserted(() -> assertThat(voter.number("AppliedIndex"))
                    .as("what %s has applied", voter)
                    .isGreaterThanOrEqualTo(committed));
        }
        for (Node node : nodes) {
            eventually().untilAsserted(() -> {
                HttpResponse<String> health = node.health();
                assertThat(health.statusCode())
                        .as("%s: %s", node, health.body())
                        .isEqualTo(200);
            });
        }
        resumeFullLoad();
    }

    /** Under load an election can interrupt the change. Only then is it asked for again, as the error advises. */
    void replaceVoter(Node through, Node leaving, Node joining) throws Exception {
        long termsBefore = leaderTerms();
        Runnable change = () -> through.change("replaceVoter", leaving.name(), joining.name());
        Throwable failure = catchThrowable(change::run);
        if (failure != null) {
            assertThat(failure).hasMessageContaining("the leader did not confirm it");
            leader();
            assertThat(leaderTerms()).as("leader terms, after %s", failure).isGreaterThan(termsBefore);
            Throwable refusal = catchThrowable(change::run);
            if (refusal != null) {
                assertThat(refusal).hasMessageFindingMatch("is no voter|is a voter already");
            }
        }
    }

    /** How often the running nodes have become the leader since they started. */
    private long leaderTerms() throws Exception {
        long count = 0;
        for (Node node : nodes) {
            Stream<String> lines = node.isUp() ? node.process.output().lines() : Stream.empty();
            count += lines.filter(line -> line.contains("this node leads")).count();
        }
        return count;
    }

    void start(List<Node> stopped) throws Exception {
        Trial.say("  starting " + stopped);
        starting = true;
        for (Node node : stopped) {
            node.launch();
        }
        stopped.forEach(Node::awaitReady);
    }

    /** For a test that waits for the clients before the nodes that it has started have caught up. */
    void resumeFullLoad() {
        starting = false;
    }

    /** Clients hold back while a node boots and catches up, which on two processors would otherwise take three times as long. */
    int longestPauseMillis() {
        return starting ? 1_000 : 100;
    }

    /** One command sends every signal, so that none of the nodes has time to react to another's. */
    void signal(String signal, List<Node> targets) throws Exception {
        Trial.say("  SIG" + signal + " to " + targets);
        String pids = targets.stream().map(node -> " " + node.process.pid()).collect(Collectors.joining());
        Trunkline.run(new ProcessBuilder("sh", "-c", "kill -s " + signal + pids))
                .assertSucceeded();
    }

    void kill(List<Node> victims) throws Exception {
        victims.forEach(Node::expectDisconnects);
        signal("KILL", victims);
        victims.forEach(victim -> victim.process.kill());
    }

    void terminate(List<Node> victims) throws Exception {
        victims.forEach(Node::expectDisconnects);
        signal("TERM", victims);
        for (Node victim : victims) {
            assertThat(victim.process.awaitExit())
                    .as("the exit status of %s", victim)
                    .isZero();
            // Drops the JMX connection.
            victim.process.kill();
        }
    }

    /** Adds what stopped voters hold to the history. */
    void inspect(List<Node> stopped) throws IOException {
        for (Node voter : stopped) {
            history.saw(voter.replica(id));
        }
    }

    /** Waits until nothing more is committed, stops every node, and reads each voter's own journal. */
    List<Replica> stop() throws Exception {
        List<Node> voters = voters();
        AtomicLong before = new AtomicLong();
        eventually().during(Duration.ofSeconds(1)).untilAsserted(() -> {
            long committed = voters.get(0).number("CommitIndex");
            assertThat(before.getAndSet(committed)).isEqualTo(committed);
            for (Node voter : voters) {
                assertThat(voter.number("AppliedIndex"))
                        .as("%s has applied", voter)
                        .isEqualTo(committed);
            }
        });
        terminate(nodes);
        List<Replica> replicas = new ArrayList<>();
        for (Node voter : voters) {
            replicas.add(voter.replica(id));
        }
        return replicas;
    }

    /** Saves what the running nodes have printed, with their threads' stacks. */
    void saveThreads(Path directory, String prefix) throws Exception {
        for (Node node : nodes) {
            if (node.isUp() && node.process.output().contains("Trunkline ready")) {
                signal("CONT", List.of(node));
                signal("QUIT", List.of(node));
                eventually().until(() -> node.process.output().contains("JNI global refs"));
                Files.writeString(directory.resolve(prefix + "-" + node + ".out"), node.process.output());
            }
        }
    }

    @Override
    public void close() throws IOException {
        nodes.stream().filter(Node::isUp).forEach(Node::expectDisconnects);
        try (cluster) {
            nodes.forEach(Node::close);
        }
    }
}
