package io.trunkline.cluster.internal.raft;

import static org.awaitility.Awaitility.await;

import io.trunkline.broker.Broker;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.Stores;
import io.trunkline.cluster.internal.gateway.LocalBroker;
import io.trunkline.coordination.spi.node.CoordinationNode;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.node.GroupAdmin;
import io.trunkline.raft.spi.node.RaftNode;
import io.trunkline.router.Router;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** For tests with real Ratis servers in one JVM. It takes the place of the multiplexer. */
abstract class LocalVoters {
    static final List<String> FIRST = List.of("A", "B", "C");
    static final String ELECTION_TIMEOUT = "trunkline.election.timeout.millis";
    final Map<String, Node> nodes = new ConcurrentHashMap<>();
    private final Set<Integer> ports = new HashSet<>();

    @TempDir
    Path homes;

    record Node(Router router, Broker broker, ClusterNode cluster) {
        RaftNode raft() {
            return cluster.raft();
        }

        GroupAdmin admin() {
            return raft().admin();
        }

        String leader() {
            return LocalBroker.of(broker).gateway().problem().isEmpty()
                    ? LocalBroker.of(broker).gateway().leader()
                    : "";
        }
    }

    /** A busy machine can outlast the usual timeout, and an election would interrupt a change of the voters. */
    @BeforeAll
    static void steadyTheLeader() {
        System.setProperty(ELECTION_TIMEOUT, "2000");
    }

    @AfterAll
    static void restoreTheTimeout() {
        System.clearProperty(ELECTION_TIMEOUT);
    }

    /** A node listens only once it knows a group, so until then the system could give its port out again. */
    private int newPort() throws IOException {
        while (true) {
            try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (ports.add(free.getLocalPort())) {
                    return free.getLocalPort();
                }
            }
        }
    }

    Node start(String name, List<String> voters) throws IOException {
        var router = new Router();
        router.create();
        var broker = new Broker(router);
        broker.setDataDirectory(homes.resolve(name).toString());
        broker.create();
        broker.start();
        var cluster = ClusterNode.start(
                LocalBroker.of(broker),
                new CoordinationNode(name, null),
                new GroupPeer("", name, "127.0.0.1", newPort()),
                voters);
        var node = new Node(router, broker, cluster);
        nodes.put(name, node);
        node.raft().announceBy(this::announce);
        announce();
        return node;
    }

    private synchronized void announce() {
        for (Node node : nodes.values()) {
            node.raft()
                    .heard(
                            nodes.values().stream()
                                    .filter(it -> it != node)
                                    .map(it -> it.raft().announcement())
                                    .toList(),
                            true);
        }
    }

    void stop(String name) throws IOException {
        Node node = nodes.remove(name);
        node.cluster.close();
        node.broker.destroy();
        node.router.destroy();
        announce();
    }

    @AfterEach
    void stopAll() throws IOException {
        for (String name : List.copyOf(nodes.keySet())) {
            stop(name);
        }
    }

    void awaitServing() {
        await().atMost(Duration.ofSeconds(60))
                .until(
                        () -> nodes.values().stream()
                                .map(Node::leader)
                                .distinct()
                                .toList(),
                        leaders -> leaders.size() == 1 && !leaders.contains(""));
    }

    static String voters(Node node) {
        return GroupPeer.names(node.raft().group().orElseThrow().voters());
    }

    static long publish(Node node, Object body) {
        try (EventQueue queue = Stores.queue(node.broker, "q")) {
            return queue.publish(body).orTimeout(60, TimeUnit.SECONDS).join();
        }
    }
}
