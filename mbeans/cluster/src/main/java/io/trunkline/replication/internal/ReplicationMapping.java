package io.trunkline.replication.internal;

import static io.trunkline.broker.internal.wire.ModelMapping.each;

import io.trunkline.broker.internal.wire.EnumMapping;
import io.trunkline.replication.internal.wire.ReplicationProto;

/** Converts what nodes say of themselves and of the group to the messages of {@code replication.proto}, and back. */
final class ReplicationMapping {
    private static final EnumMapping<Fitness, ReplicationProto.VoterReport.Fitness> FITNESS =
            new EnumMapping<>(Fitness.class, fitness -> switch (fitness) {
                case FIT -> ReplicationProto.VoterReport.Fitness.FIT;
                case RECOVERED -> ReplicationProto.VoterReport.Fitness.RECOVERED;
                case NEARLY_FULL -> ReplicationProto.VoterReport.Fitness.NEARLY_FULL;
                case SICK -> ReplicationProto.VoterReport.Fitness.SICK;
            });

    private ReplicationMapping() {}

    private static ReplicationProto.Peer toProto(Peer peer) {
        return ReplicationProto.Peer.newBuilder()
                .setId(peer.id())
                .setName(peer.name())
                .setHost(peer.host())
                .setPort(peer.port())
                .build();
    }

    private static Peer fromProto(ReplicationProto.Peer in) {
        return new Peer(in.getId(), in.getName(), in.getHost(), in.getPort());
    }

    static ReplicationProto.Announcement toProto(Announcement announcement) {
        var out = ReplicationProto.Announcement.newBuilder()
                .setPeer(toProto(announcement.peer()))
                .addAllFirstVoters(announcement.firstVoters());
        Group group = announcement.group();
        if (group != null) {
            out.setGroup(ReplicationProto.Group.newBuilder()
                    .setId(group.id())
                    .addAllFounders(group.founders())
                    .addAllVoters(each(group.voters(), ReplicationMapping::toProto)));
        }
        return out.build();
    }

    static Announcement fromProto(ReplicationProto.Announcement in) {
        ReplicationProto.Group group = in.getGroup();
        return new Announcement(
                fromProto(in.getPeer()),
                in.getFirstVotersList(),
                in.hasGroup()
                        ? new Group(
                                group.getId(),
                                group.getFoundersList(),
                                each(group.getVotersList(), ReplicationMapping::fromProto))
                        : null);
    }

    static ReplicationProto.Standing toProto(Standing standing) {
        var out = ReplicationProto.Standing.newBuilder()
                .setLeader(standing.leader())
                .setConfiguration(standing.configuration())
                .setCommitIndex(standing.commitIndex())
                .setProblem(standing.problem());
        for (Standing.Progress voter : standing.voters()) {
            out.addVoters(ReplicationProto.Standing.Progress.newBuilder()
                    .setPeer(toProto(voter.peer()))
                    .setMatchIndex(voter.matchIndex())
                    .setSilentMillis(voter.silentMillis()));
        }
        return out.build();
    }

    static Standing fromProto(ReplicationProto.Standing in) {
        return new Standing(
                in.getLeader(),
                in.getConfiguration(),
                in.getCommitIndex(),
                each(
                        in.getVotersList(),
                        it -> new Standing.Progress(fromProto(it.getPeer()), it.getMatchIndex(), it.getSilentMillis())),
                in.getProblem());
    }

    static ReplicationProto.VoterReport toProto(VoterReport report) {
        return ReplicationProto.VoterReport.newBuilder()
                .setId(report.id())
                .setFitness(FITNESS.toProto(report.fitness()))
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
                FITNESS.fromProto(in.getFitness()),
                in.getDamaged(),
                in.getNearlyFull(),
                in.getLastTerm(),
                in.getLastIndex(),
                in.getReachesList());
    }
}
