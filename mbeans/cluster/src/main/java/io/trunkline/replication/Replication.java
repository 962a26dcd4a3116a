package io.trunkline.replication;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.broker.Broker;
import io.trunkline.cluster.internal.gateway.LocalBroker;
import io.trunkline.cluster.internal.raft.ClusterNode;
import io.trunkline.cluster.internal.raft.VoterDiscovery;
import io.trunkline.coordination.spi.CoordinationProvider;
import io.trunkline.coordination.spi.NodeCoordination;
import io.trunkline.coordination.spi.node.CoordinationNode;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.peering.spi.directory.DirectoryParts;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.VoterGroup;
import io.trunkline.raft.spi.node.RaftNode;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Runs Ratis inside the node. It listens on the node's address, at 7860 plus its port offset, once it knows a group. */
public final class Replication extends DescribedMBean implements ReplicationMXBean, CoordinationProvider {
    private static final int PORT = 7860;
    private final Broker broker;
    private final GroupPeer node;
    private final List<String> firstVoters;
    private volatile @Nullable ClusterNode running;
    private volatile @Nullable MBeanServer server;
    private volatile boolean wasClustered;
    private Runnable withdraw = () -> {};

    /** Takes the node's name, address, port offset and first voters from the broker. */
    @Inject
    public Replication(@Named(Broker.NAME) Broker broker) {
        super(ReplicationMXBean.class, true);
        this.broker = broker;
        NodeSettings settings = broker.settings();
        int port = settings.port(PORT);
        node = new GroupPeer("", settings.name().orElse("node-" + port), settings.host(), port);
        firstVoters = settings.voters().stream().sorted().toList();
    }

    @Override
    public ObjectName preRegister(MBeanServer registry, ObjectName name) throws Exception {
        server = registry;
        return super.preRegister(registry, name);
    }

    @Override
    public synchronized void start() throws IOException {
        if (running == null) {
            LocalBroker local = LocalBroker.of(broker);
            ClusterNode started =
                    ClusterNode.start(local, new CoordinationNode(node.name(), server), node, firstVoters);
            running = started;
            RaftNode raft = started.raft();
            if (!firstVoters.isEmpty() || raft.group().isPresent()) {
                // Deployments that need voters then start with the node.
                started.coordination().publish();
            }
            DirectoryParts directory = DirectoryParts.of(local.node());
            raft.announceBy(directory::changed);
            directory.setReplication(new VoterDiscovery(raft::announcement, raft::heard));
            withdraw = () -> directory.setReplication(null);
        }
    }

    @Override
    public synchronized void stop() {
        ClusterNode stopping = running;
        running = null;
        if (stopping != null) {
            withdraw.run();
            wasClustered = stopping.gateway().isWanted();
            stopping.close();
        }
    }

    /** It waits for a start that has just registered the MBean. */
    @Override
    public synchronized Optional<NodeCoordination> coordination() {
        return Optional.ofNullable(running)
                .map(ClusterNode::coordination)
                .filter(CoordinationNode::isPublished)
                .map(it -> it);
    }

    private ClusterNode running() {
        return Optional.ofNullable(running)
                .orElseThrow(() -> new IllegalStateException("the replication service is not running; start it first"));
    }

    private Optional<VoterGroup> group() {
        return Optional.ofNullable(running).flatMap(it -> it.raft().group());
    }

    private Optional<GroupStatus> status() {
        return Optional.ofNullable(running).flatMap(it -> it.raft().admin().status());
    }

    @Override
    public String getState() {
        ClusterNode now = running;
        if (now == null || !now.gateway().isWanted()) {
            return "OFF";
        }
        return group().isEmpty() ? "FOUNDING" : now.gateway().problem().isEmpty() ? "SERVING" : "UNAVAILABLE";
    }

    @Override
    public String getProblem() {
        ClusterNode now = running;
        if (now == null) {
            return wasClustered ? "the replication service is stopped" : "";
        }
        String problem = now.gateway().problem();
        return problem.isEmpty() ? now.raft().replicaProblem() : problem;
    }

    @Override
    public String getDiskWarning() {
        return Optional.ofNullable(running)
                .map(it -> it.raft().replicaWarning())
                .orElse("");
    }

    @Override
    public String getGroupId() {
        return group().map(VoterGroup::id).orElse("");
    }

    @Override
    public String getLeader() {
        return Optional.ofNullable(running).map(it -> it.gateway().leader()).orElse("");
    }

    @Override
    public String[] getVoters() {
        return status().map(GroupStatus::peers).or(() -> group().map(VoterGroup::voters)).orElse(List.of()).stream()
                .map(GroupPeer::name)
                .sorted()
                .toArray(String[]::new);
    }

    @Override
    public long getCommitIndex() {
        return status().map(GroupStatus::commitIndex).orElse(-1L);
    }

    @Override
    public long getAppliedIndex() {
        return Optional.ofNullable(running)
                .map(it -> it.raft().admin().appliedIndex())
                .orElse(-1L);
    }

    @Override
    public List<ReplicaInfo> getReplicas() {
        return status().stream()
                .flatMap(group -> group.voters().stream()
                        .map(voter -> new ReplicaInfo(
                                voter.peer().name(),
                                voter.peer().id().equals(group.leader()) ? "LEADER" : "FOLLOWER",
                                voter.peer().address(),
                                voter.matchIndex(),
                                Math.max(0, group.commitIndex() - voter.matchIndex()),
                                voter.silentMillis())))
                .toList();
    }

    @Override
    public void addVoter(String name) {
        running().raft().admin().change("", given(name));
    }

    @Override
    public void removeVoter(String name) {
        running().raft().admin().change(given(name), "");
    }

    @Override
    public void replaceVoter(String leaving, String joining) {
        running().raft().admin().change(given(leaving), given(joining));
    }

    @Override
    public void transferLeadership(String name) {
        running().raft().admin().handOver(given(name));
    }

    private static String given(@Nullable String name) {
        if (name == null || name.isBlank()) {
            throw new IllegalArgumentException("a node's name is missing");
        }
        return name;
    }
}
