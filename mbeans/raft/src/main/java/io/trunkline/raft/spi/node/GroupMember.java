package io.trunkline.raft.spi.node;

import io.trunkline.raft.internal.election.LeaderTracker;
import io.trunkline.raft.internal.election.VoterPolls;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.replica.GroupReplica;
import io.trunkline.raft.internal.replica.ReplicaSupervisor;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.server.RatisServer;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.LeaderClient;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.ReplicatedService;
import io.trunkline.raft.spi.VoterGroup;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's part in one Raft group. It keeps the replica running, and the clients connected to the group's leader. */
public final class GroupMember {
    /** Starts the replica, and stores what the node must remember of that. */
    interface ReplicaStarter {
        void start() throws IOException;
    }

    private final Supplier<Optional<VoterGroup>> group;
    private final Supplier<List<PeerAnnouncement>> present;
    private final VoterPolls polls = new VoterPolls();
    private final List<LeaderTracker> trackers;

    /** That of the first client, which also asks the leader how the group is. */
    private final LeaderTracker tracker;

    private final ReplicaSupervisor supervisor;
    private final GroupAdmin admin;
    private final AtomicReference<@Nullable GroupStatus> leadersStatus = new AtomicReference<>();

    /** As the replica last had it. A deposed leader, which knows older voters, must not make it delete itself. */
    private long configuration = Long.MAX_VALUE;

    /** The {@code present} nodes are those that are in sight and could become voters. */
    GroupMember(
            RatisServer server,
            Supplier<Optional<VoterGroup>> group,
            Supplier<List<PeerAnnouncement>> present,
            boolean hasFixedVoters,
            ReplicatedService service,
            List<LeaderClient> clients,
            LongSupplier clockNanos) {
        this.group = group;
        this.present = present;
        trackers = clients.stream().map(it -> new LeaderTracker(it, clockNanos)).toList();
        tracker = trackers.get(0);
        supervisor = new ReplicaSupervisor(server, service, present, tracker::leader, polls, clockNanos);
        admin = new GroupAdmin(group, hasFixedVoters, supervisor::replica, tracker, clockNanos);
    }

    public GroupAdmin admin() {
        return admin;
    }

    /** Why this node's replica does not do its part, or why the leader commits nothing. */
    public String replicaProblem() {
        String own = supervisor.problem();
        return own.isEmpty() ? tracker.leadersProblem() : own;
    }

    /** Why the disk of this node's replica is nearly full, or nothing. */
    public String replicaWarning() {
        return supervisor.warning();
    }

    /** Why no leader serves this node, if none does. */
    public String obstacle() {
        List<GroupPeer> voters = group.get().orElseThrow().voters();
        String leader = supervisor.replica().map(GroupReplica::leader).orElse("");
        String reason = !leader.isEmpty()
                ? "the leader " + AddressBook.find(leader).name() + " is taking over, or is out of reach"
                : "this node reaches no leader, which needs a majority of "
                        + (voters.size() / 2 + 1) + " of the voters " + GroupPeer.names(voters)
                        + "; start them, or repair the network";
        return Stream.of(reason, tracker.lastFailure(), supervisor.problem())
                .filter(it -> !it.isEmpty())
                .collect(Collectors.joining("; "));
    }

    /** Due each tick of the thread that may wait for the disk. */
    void tend(ReplicaFiles files, ReplicaStarter starter) {
        try {
            if (supervisor.isDue()) {
                starter.start();
            }
            supervisor.replica().ifPresent(it -> configuration = it.configuration());
            supervisor.tick(files);
        } catch (IOException | RuntimeException e) {
            supervisor.fail(e);
        }
    }

    /** The voters that the leader has named since the last call, unless they are changing or the replica knows later ones. */
    Optional<List<GroupPeer>> takeLeadersVoters() {
        GroupStatus status = leadersStatus.getAndSet(null);
        if (status == null) {
            return Optional.empty();
        }
        status.peers().forEach(AddressBook::suggest);
        return status.configuration() < 0 || status.configuration() < configuration
                ? Optional.empty()
                : Optional.of(status.peers().stream()
                        .map(it -> AddressBook.find(it.id()))
                        .toList());
    }

    /** The voters that the replica's log has, if this node is among them. */
    Optional<List<GroupPeer>> loggedVoters(String self) {
        return supervisor.replica().filter(it -> it.counts(self)).map(it -> it.voters()
                .list());
    }

    /** It never waits for the disk, so that this node's clients reach the leader even if its replica is failing. */
    void call(String self, long nowNanos) {
        VoterGroup known = group.get().orElse(null);
        if (known == null) {
            return;
        }
        Optional<GroupReplica> replica = supervisor.replica();
        String followed =
                replica.filter(it -> it.counts(self)).map(GroupReplica::leader).orElse("");
        boolean leads = replica.filter(GroupReplica::leads).isPresent();
        trackers.forEach(it -> it.tick(known.id(), self, followed, leads, () -> candidates(known)));
        tracker.poll().ifPresent(leadersStatus::set);
        List<String> otherVoters = known.voters().stream()
                .map(GroupPeer::id)
                .filter(id -> known.hasVoter(self) && !id.equals(self))
                .toList();
        polls.tick(known.id(), otherVoters, nowNanos);
    }

    private List<String> candidates(VoterGroup known) {
        return Stream.concat(known.voters().stream(), present.get().stream().map(PeerAnnouncement::peer))
                .map(GroupPeer::id)
                .distinct()
                .toList();
    }

    ReplicaSupervisor supervisor() {
        return supervisor;
    }

    void hangUp() {
        polls.close();
        trackers.forEach(LeaderTracker::hangUp);
    }
}
