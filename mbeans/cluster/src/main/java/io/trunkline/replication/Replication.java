package io.trunkline.replication;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.broker.Broker;
import io.trunkline.broker.internal.cluster.Gateway;
import io.trunkline.broker.internal.cluster.Seat;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.replication.internal.Group;
import io.trunkline.replication.internal.Member;
import io.trunkline.replication.internal.Peer;
import io.trunkline.replication.internal.Standing;
import io.trunkline.replication.internal.Steering;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs Ratis inside the node. It listens on the node's address, at 7860 plus its port offset, once it knows a group. */
public final class Replication extends DescribedMBean implements ReplicationMXBean {
    private static final int PORT = 7860;
    private final Broker broker;
    private final Peer node;
    private final List<String> firstVoters;
    private volatile @Nullable Running running;
    private volatile boolean wasClustered;

    private record Running(Member member, Gateway gateway, Steering steering) {}

    /** Takes the node's name, address, port offset and first voters from the broker. */
    @Inject
    public Replication(@Named(Broker.NAME) Broker broker) {
        super(ReplicationMXBean.class, true);
        this.broker = broker;
        NodeSettings settings = broker.settings();
        int port = settings.port(PORT);
        node = new Peer("", settings.name().orElse("node-" + port), settings.host(), port);
        firstVoters = settings.voters().stream().sorted().toList();
    }

    @Override
    public synchronized void start() throws IOException {
        if (running == null) {
            Seat seat = broker.seat();
            var member = new Member(seat, node, firstVoters);
            running = new Running(member, seat.gateway(), new Steering(member));
        }
    }

    @Override
    public synchronized void stop() {
        Running stopping = running;
        running = null;
        if (stopping != null) {
            wasClustered = stopping.gateway().isWanted();
            stopping.member().close();
        }
    }

    Member member() {
        return running().member();
    }

    private Running running() {
        return Optional.ofNullable(running)
                .orElseThrow(() -> new IllegalStateException("the replication service is not running; start it first"));
    }

    private Optional<Group> group() {
        return Optional.ofNullable(running).flatMap(it -> it.member().group());
    }

    private Optional<Standing> standing() {
        return Optional.ofNullable(running).flatMap(it -> it.steering().standing());
    }

    @Override
    public String getState() {
        Running now = running;
        if (now == null || !now.gateway().isWanted()) {
            return "OFF";
        }
        return group().isEmpty() ? "FOUNDING" : now.gateway().problem().isEmpty() ? "SERVING" : "UNAVAILABLE";
    }

    @Override
    public String getProblem() {
        Running now = running;
        if (now == null) {
            return wasClustered ? "the replication service is stopped" : "";
        }
        String problem = now.gateway().problem();
        return problem.isEmpty() ? now.member().replicaProblem() : problem;
    }

    @Override
    public String getDiskWarning() {
        return Optional.ofNullable(running)
                .map(it -> it.member().replicaWarning())
                .orElse("");
    }

    @Override
    public String getGroupId() {
        return group().map(Group::id).orElse("");
    }

    @Override
    public String getLeader() {
        return Optional.ofNullable(running).map(it -> it.gateway().leader()).orElse("");
    }

    @Override
    public String[] getVoters() {
        return standing().map(Standing::peers).or(() -> group().map(Group::voters)).orElse(List.of()).stream()
                .map(Peer::name)
                .sorted()
                .toArray(String[]::new);
    }

    @Override
    public long getCommitIndex() {
        return standing().map(Standing::commitIndex).orElse(-1L);
    }

    @Override
    public long getAppliedIndex() {
        return Optional.ofNullable(running)
                .map(it -> it.steering().appliedIndex())
                .orElse(-1L);
    }

    @Override
    public List<ReplicaInfo> getReplicas() {
        return standing().stream()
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
        running().steering().change("", given(name));
    }

    @Override
    public void removeVoter(String name) {
        running().steering().change(given(name), "");
    }

    @Override
    public void replaceVoter(String leaving, String joining) {
        running().steering().change(given(leaving), given(joining));
    }

    @Override
    public void transferLeadership(String name) {
        running().steering().handOver(given(name));
    }

    private static String given(@Nullable String name) {
        if (name == null || name.isBlank()) {
            throw new IllegalArgumentException("a node's name is missing");
        }
        return name;
    }
}
