package io.trunkline.replication.internal;

import io.trunkline.replication.internal.wire.ReplicationProto.Empty;
import io.trunkline.replication.internal.wire.ReplicationProto.HandOver;
import io.trunkline.replication.internal.wire.ReplicationProto.VoterChange;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.server.raftlog.RaftLog;

/** What an operator asks of the group, through any member. Its methods block. */
public record Steering(Member member) {
    private static final Duration HAND_OVER_PATIENCE = Duration.ofSeconds(10);
    static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** Nothing, while no leader is in reach. */
    public Optional<Standing> standing() {
        try {
            Optional<Replica> leading = member.replica().filter(it -> it.reign().isPresent());
            if (leading.isPresent()) {
                return Optional.of(leading.get().standing());
            }
            return leader().isEmpty()
                    ? Optional.empty()
                    : Optional.of(member.dialer().orElseThrow().standing());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public long appliedIndex() {
        return member.replica().map(Replica::appliedIndex).orElse(RaftLog.INVALID_LOG_INDEX);
    }

    private String leader() {
        return member.dialer().map(Dialer::leader).orElse("");
    }

    /** A leader that is to leave hands over first, or it could not answer. */
    public void change(String leaving, String joining) {
        String leader = awaitLeader("");
        boolean hasOthers = standing().filter(it -> it.voters().size() > 1).isPresent();
        if (hasOthers && (AddressBook.find(leader).name().equals(leaving) || leader.equals(leaving))) {
            call(Rpc.HAND_OVER, HandOver.getDefaultInstance(), HAND_OVER_PATIENCE);
            awaitLeader(leader);
        }
        call(
                Rpc.CHANGE,
                VoterChange.newBuilder().setLeaving(leaving).setJoining(joining).build(),
                Voters.CHANGE_PATIENCE);
    }

    public void handOver(String name) {
        String leader = awaitLeader("");
        if (!AddressBook.find(leader).name().equals(name)) {
            call(Rpc.HAND_OVER, HandOver.newBuilder().setSuccessor(name).build(), HAND_OVER_PATIENCE);
            awaitLeader(leader);
        }
    }

    private String awaitLeader(String but) {
        if (member.group().isEmpty()) {
            throw new IllegalStateException(
                    "this node knows no group of voters; start the nodes with --voters, all of them");
        }
        for (long start = System.nanoTime(); System.nanoTime() - start < HAND_OVER_PATIENCE.toNanos(); ) {
            String leader = leader();
            if (!leader.isEmpty() && !leader.equals(but)) {
                return leader;
            }
            LockSupport.parkNanos(LOOK_NANOS);
        }
        throw new IllegalStateException("this node reaches no leader; a majority of the voters must be running");
    }

    private <Q> void call(Rpc<Q, Empty> rpc, Q request, Duration patience) {
        String leader = awaitLeader("");
        try (var channel = new PeerChannel(member.group().orElseThrow().id(), leader)) {
            channel.call(
                    rpc,
                    request,
                    patience,
                    () -> leader().isEmpty() || leader().equals(leader) || rpc.equals(Rpc.HAND_OVER));
        } catch (IOException e) {
            throw new IllegalStateException(
                    "the leader did not confirm it, so see 'trunkline voter list' before trying again: "
                            + e.getMessage());
        }
    }
}
