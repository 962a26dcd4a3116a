package io.trunkline.raft.spi.node;

import io.trunkline.raft.internal.election.LeaderTracker;
import io.trunkline.raft.internal.membership.Voters;
import io.trunkline.raft.internal.replica.GroupReplica;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.rpc.PeerChannel;
import io.trunkline.raft.internal.rpc.VoterCalls;
import io.trunkline.raft.internal.wire.ReplicationProto.Empty;
import io.trunkline.raft.internal.wire.ReplicationProto.HandOver;
import io.trunkline.raft.internal.wire.ReplicationProto.VoterChange;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.ReplicaStatus;
import io.trunkline.raft.spi.Rpc;
import io.trunkline.raft.spi.VoterGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.ratis.server.raftlog.RaftLog;

/** What an operator asks of the group, through any node. Its methods block. */
public final class GroupAdmin {
    private static final Duration HAND_OVER_PATIENCE = Duration.ofSeconds(10);
    private final Supplier<Optional<VoterGroup>> group;
    private final boolean hasFixedVoters;
    private final Supplier<Optional<GroupReplica>> replica;
    private final LeaderTracker tracker;
    private final LongSupplier clockNanos;

    GroupAdmin(
            Supplier<Optional<VoterGroup>> group,
            boolean hasFixedVoters,
            Supplier<Optional<GroupReplica>> replica,
            LeaderTracker tracker,
            LongSupplier clockNanos) {
        this.group = group;
        this.hasFixedVoters = hasFixedVoters;
        this.replica = replica;
        this.tracker = tracker;
        this.clockNanos = clockNanos;
    }

    /** As the leader sees it. Nothing, while no leader is in reach. */
    public Optional<GroupStatus> status() {
        try {
            Optional<GroupReplica> leading = replica.get().filter(GroupReplica::leads);
            if (leading.isPresent()) {
                return Optional.of(leading.get().status());
            }
            return tracker.leader().isEmpty() ? Optional.empty() : Optional.of(tracker.status());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public long appliedIndex() {
        return replica.get().map(GroupReplica::appliedIndex).orElse(RaftLog.INVALID_LOG_INDEX);
    }

    /** Nothing, while this node runs no replica. */
    public Optional<ReplicaStatus> replica() {
        return replica.get()
                .map(it ->
                        new ReplicaStatus(it.leader(), it.leads(), it.voters().list()));
    }

    /** A leader that is to leave hands over first, or it could not answer. */
    public void change(String leaving, String joining) {
        if (hasFixedVoters) {
            throw new IllegalStateException(
                    "the voters of this group are fixed; only those of the first group can change");
        }
        String leader = awaitLeader("");
        boolean hasOthers = status().filter(it -> it.voters().size() > 1).isPresent();
        if (hasOthers && (AddressBook.find(leader).name().equals(leaving) || leader.equals(leaving))) {
            call(VoterCalls.HAND_OVER, HandOver.getDefaultInstance(), HAND_OVER_PATIENCE);
            awaitLeader(leader);
        }
        call(
                VoterCalls.CHANGE,
                VoterChange.newBuilder().setLeaving(leaving).setJoining(joining).build(),
                Voters.CHANGE_PATIENCE);
    }

    public void handOver(String name) {
        String leader = awaitLeader("");
        if (!AddressBook.find(leader).name().equals(name)) {
            call(VoterCalls.HAND_OVER, HandOver.newBuilder().setSuccessor(name).build(), HAND_OVER_PATIENCE);
            awaitLeader(leader);
        }
    }

    private String awaitLeader(String but) {
        if (group.get().isEmpty()) {
            throw new IllegalStateException(
                    "this node knows no group of voters; start the nodes with --voters, all of them");
        }
        for (long start = clockNanos.getAsLong(); clockNanos.getAsLong() - start < HAND_OVER_PATIENCE.toNanos(); ) {
            String leader = tracker.leader();
            if (!leader.isEmpty() && !leader.equals(but)) {
                return leader;
            }
            LockSupport.parkNanos(Voters.LOOK_NANOS);
        }
        throw new IllegalStateException("this node reaches no leader; a majority of the voters must be running");
    }

    private <Q> void call(Rpc<Q, Empty> rpc, Q request, Duration patience) {
        String leader = awaitLeader("");
        try (var channel = new PeerChannel(group.get().orElseThrow().id(), leader)) {
            channel.call(
                    rpc,
                    request,
                    patience,
                    () -> tracker.leader().isEmpty()
                            || tracker.leader().equals(leader)
                            || rpc.equals(VoterCalls.HAND_OVER));
        } catch (IOException e) {
            throw new IllegalStateException(
                    "the leader did not confirm it, so see 'trunkline voter list' before trying again: "
                            + e.getMessage());
        }
    }
}
