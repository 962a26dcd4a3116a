package io.trunkline.raft.internal.rpc;

import io.trunkline.raft.internal.fitness.Fitness;
import io.trunkline.raft.internal.fitness.VoterReport;
import io.trunkline.raft.internal.wire.ReplicationProto;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.VoterGroup;

/** Converts what nodes say of themselves and of the group to the messages of {@code replication.proto}, and back. */
public final class ReplicationMapping {
    private ReplicationMapping() {}

    private static ReplicationProto.VoterReport.Fitness toProto(Fitness fitness) {
        return switch (fitness) {
            case FIT -> ReplicationProto.VoterReport.Fitness.FIT;
            case RECOVERED -> ReplicationProto.VoterReport.Fitness.RECOVERED;
            case NEARLY_FULL -> ReplicationProto.VoterReport.Fitness.NEARLY_FULL;
            case SICK -> ReplicationProto.VoterReport.Fitness.SICK;
        };
    }

    private static Fitness fromProto(ReplicationProto.VoterReport.Fitness in) {
        return switch (in) {
            case FIT -> Fitness.FIT;
            case RECOVERED -> Fitness.RECOVERED;
            case NEARLY_FULL -> Fitness.NEARLY_FULL;
            case SICK -> Fitness.SICK;
            default -> throw new IllegalArgumentException("a value of Fitness is missing or unknown");
        };
    }

    private static ReplicationProto.Peer toProto(GroupPeer peer) {
        return ReplicationProto.Peer.newBuilder()
                .setId(peer.id())
                .setName(peer.name())
                .setHost(peer.host())
                .setPort(peer.port())
                .build();
    }

    private static GroupPeer fromProto(ReplicationProto.Peer in) {
        return new GroupPeer(in.getId(), in.getName(), in.getHost(), in.getPort());
    }

    public static ReplicationProto.Announcement toProto(PeerAnnouncement announcement) {
        var out = ReplicationProto.Announcement.newBuilder()
                .setPeer(toProto(announcement.peer()))
                .addAllFirstVoters(announcement.firstVoters());
        VoterGroup group = announcement.group();
        if (group != null) {
            out.setGroup(ReplicationProto.Group.newBuilder()
                    .setId(group.id())
                    .addAllFounders(group.founders())
                    .addAllVoters(group.voters().stream()
                            .map(ReplicationMapping::toProto)
                            .toList()));
        }
        return out.build();
    }

    public static PeerAnnouncement fromProto(ReplicationProto.Announcement in) {
        ReplicationProto.Group group = in.getGroup();
        return new PeerAnnouncement(
                fromProto(in.getPeer()),
                in.getFirstVotersList(),
                in.hasGroup()
                        ? new VoterGroup(
                                group.getId(),
                                group.getFoundersList(),
                                group.getVotersList().stream()
                                        .map(ReplicationMapping::fromProto)
                                        .toList())
                        : null);
    }

    static ReplicationProto.Standing toProto(GroupStatus status) {
        var out = ReplicationProto.Standing.newBuilder()
                .setLeader(status.leader())
                .setConfiguration(status.configuration())
                .setCommitIndex(status.commitIndex())
                .setProblem(status.problem());
        for (GroupStatus.Progress voter : status.voters()) {
            out.addVoters(ReplicationProto.Standing.Progress.newBuilder()
                    .setPeer(toProto(voter.peer()))
                    .setMatchIndex(voter.matchIndex())
                    .setSilentMillis(voter.silentMillis()));
        }
        return out.build();
    }

    static GroupStatus fromProto(ReplicationProto.Standing in) {
        return new GroupStatus(
                in.getLeader(),
                in.getConfiguration(),
                in.getCommitIndex(),
                in.getVotersList().stream()
                        .map(it -> new GroupStatus.Progress(
                                fromProto(it.getPeer()), it.getMatchIndex(), it.getSilentMillis()))
                        .toList(),
                in.getProblem());
    }

    static ReplicationProto.VoterReport toProto(VoterReport report) {
        return ReplicationProto.VoterReport.newBuilder()
                .setId(report.id())
                .setFitness(toProto(report.fitness()))
                .setDamaged(report.damaged())
                .setNearlyFull(report.nearlyFull())
                .setLastTerm(report.lastTerm())
                .setLastIndex(report.lastIndex())
                .addAllReaches(report.reaches())
                .build();
    }

    static VoterReport fromProto(ReplicationProto.VoterReport in) {
        return new VoterReport(
                in.getId(),
                fromProto(in.getFitness()),
                in.getDamaged(),
                in.getNearlyFull(),
                in.getLastTerm(),
                in.getLastIndex(),
                in.getReachesList());
    }
}
