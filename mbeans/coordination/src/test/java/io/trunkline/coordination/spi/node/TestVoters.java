package io.trunkline.coordination.spi.node;

import static org.awaitility.Awaitility.await;

import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.coordination.spi.CoordinationScope;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.node.RaftNode;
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
import javax.management.MBeanServer;

/** Real nodes in one JVM, each with its own port, directory and MBean server. */
final class TestVoters implements AutoCloseable {
    record TestVoter(RaftNode raft, CoordinationNode coordination, MBeanServer server) {}

    private final Path homes;
    private final List<String> voters;
    private final Map<String, TestVoter> nodes = new ConcurrentHashMap<>();
    private final Set<Integer> ports = new HashSet<>();

    TestVoters(Path homes, String... voters) throws IOException {
        this.homes = homes;
        this.voters = List.of(voters);
        startVoters();
    }

    static org.awaitility.core.ConditionFactory eventually() {
        return await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(60));
    }

    void startVoters() throws IOException {
        for (String name : voters) {
            start(name);
        }
        awaitLeader();
    }

    private int newPort() throws IOException {
        while (true) {
            try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (ports.add(free.getLocalPort())) {
                    return free.getLocalPort();
                }
            }
        }
    }

    void start(String name) throws IOException {
        MBeanServer server = javax.management.MBeanServerFactory.newMBeanServer();
        var coordination = new CoordinationNode(name, server);
        var raft = new RaftNode(
                homes.resolve(name),
                new GroupPeer("", name, "127.0.0.1", newPort()),
                voters,
                coordination.service(),
                coordination.clients(),
                System::nanoTime);
        coordination.explainBy(raft::obstacle);
        nodes.put(name, new TestVoter(raft, coordination, server));
        raft.announceBy(this::announce);
        announce();
    }

    private synchronized void announce() {
        for (TestVoter node : nodes.values()) {
            node.raft()
                    .heard(
                            nodes.values().stream()
                                    .filter(it -> it != node)
                                    .map(it -> it.raft().announcement())
                                    .toList(),
                            true);
        }
    }

    TestVoter get(String name) {
        return nodes.get(name);
    }

    CoordinationScope scope(String name) {
        return get(name).coordination().newScope();
    }

    CoordinationMXBean management(String name) {
        return get(name).coordination().management();
    }

    String awaitLeader() {
        return eventually()
                .until(
                        () -> nodes.keySet().stream()
                                .map(it -> management(it).getLeader())
                                .distinct()
                                .toList(),
                        it -> it.size() == 1 && nodes.containsKey(it.get(0)))
                .get(0);
    }

    /** Makes another voter the leader. */
    void changeLeader() {
        String leader = awaitLeader();
        String next = voters.get((voters.indexOf(leader) + 1) % voters.size());
        get(leader).raft().admin().handOver(next);
        eventually().until(this::awaitLeader, it -> !it.equals(leader));
    }

    void stop(String name) {
        TestVoter node = nodes.remove(name);
        node.coordination().close();
        node.raft().close();
        announce();
    }

    @Override
    public void close() {
        List.copyOf(nodes.keySet()).forEach(this::stop);
    }
}
