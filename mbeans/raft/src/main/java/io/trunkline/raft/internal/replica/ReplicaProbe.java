package io.trunkline.raft.internal.replica;

import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.raft.internal.election.ElectionRules;
import io.trunkline.raft.internal.election.VoterPolls;
import io.trunkline.raft.internal.fitness.FitnessMonitor;
import io.trunkline.raft.internal.fitness.StallTimer;
import io.trunkline.raft.internal.fitness.StallTimer.Progress;
import io.trunkline.raft.internal.fitness.VoterReport;
import io.trunkline.raft.internal.leader.Leadership;
import io.trunkline.raft.internal.leader.Proposer;
import io.trunkline.raft.internal.state.ReplicaJournal;
import io.trunkline.raft.internal.time.ResettableDeadline;
import io.trunkline.raft.spi.RatisSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;

/** Looks at a running replica for its {@link FitnessMonitor}, and for the other voters. */
final class ReplicaProbe {
    private static final Duration LOG_CHECK_PERIOD = Duration.ofSeconds(1);

    /** A leader whose disk is nearly full takes events for this long, since it expects to hand over. */
    private static final long HAND_OVER_MILLIS = 2_000;

    private final RaftServer.Division division;
    private final ReplicaJournal replicaJournal;
    private final Leadership leadership;
    private final ElectionRules elections;
    private final VoterPolls polls;
    private final FitnessMonitor monitor;
    private final Supplier<List<Long>> laneSteps;
    private final ResettableDeadline nextLogCheck;
    private final StallTimer leadsNearlyFull = new StallTimer();
    private final Map<String, Long> firstLacking = new HashMap<>();
    private volatile Optional<String> groupShortage = Optional.empty();

    ReplicaProbe(
            RaftServer.Division division,
            ReplicaJournal replicaJournal,
            Leadership leadership,
            ElectionRules elections,
            VoterPolls polls,
            FitnessMonitor monitor,
            Supplier<List<Long>> laneSteps,
            LongSupplier clockNanos) {
        this.division = division;
        this.replicaJournal = replicaJournal;
        this.leadership = leadership;
        this.elections = elections;
        this.polls = polls;
        this.monitor = monitor;
        this.laneSteps = laneSteps;
        nextLogCheck = new ResettableDeadline(clockNanos);
        nextLogCheck.setIn(LOG_CHECK_PERIOD);
    }

    private int voters() {
        return division.getRaftConf().getCurrentPeers().size();
    }

    boolean isAlone() {
        return voters() < 2;
    }

    /** Why the journal must be rebuilt. The only voter's cannot be, so its stores deal with damage as local ones do. */
    Optional<String> damage() {
        return replicaJournal.journal().damage().filter(unused -> !isAlone());
    }

    /** Why the group should take no events: no majority has room for them, or the leader has none and cannot leave. */
    Optional<String> groupShortage() {
        return groupShortage;
    }

    VoterReport report() throws IOException {
        TermIndex end;
        try {
            end = elections.lastEntry();
        } catch (IllegalStateException e) {
            throw new IOException("its log is closed", e);
        }
        return new VoterReport(
                division.getId().toString(),
                monitor.fitness(),
                replicaJournal.journal().damage().isPresent(),
                replicaJournal.journal().shortage().isPresent(),
                end.getTerm(),
                end.getIndex(),
                polls.reports().stream().map(VoterReport::id).toList());
    }

    /** Due once a tick of the monitor. */
    FitnessMonitor.Vitals vitals() {
        FileJournal journal = replicaJournal.journal();
        Optional<String> shortage = journal.shortage();
        reviewRoom(shortage);
        RaftLog log = division.getRaftLog();
        Optional<Proposer> proposer = leadership.proposer();
        Optional<String> abstention = Optional.of(
                        "it has lost entries of its log, and abstains until it has them again")
                .filter(unused -> elections.abstains());
        return new FitnessMonitor.Vitals(
                damage().or(leadership::readFailure).or(() -> abstention),
                journal.failure(RatisSettings.patience()),
                shortage,
                new Progress(log.getFlushIndex(), log.getNextIndex() - 1),
                proposer.map(Proposer::commits).orElse(Progress.IDLE),
                proposer.map(Proposer::reads).orElse(Progress.IDLE),
                laneSteps.get(),
                division.getInfo().getLeaderId() != null);
    }

    private void reviewRoom(Optional<String> own) {
        long nearlyFull =
                polls.reports().stream().filter(VoterReport::nearlyFull).count()
                        + own.stream().count();
        boolean stays =
                leadsNearlyFull.tick(own.isPresent() && division.getInfo().isLeader()) > HAND_OVER_MILLIS;
        groupShortage = 2 * nearlyFull < voters() && !stays
                ? Optional.empty()
                : own.or(() -> Optional.of("the disks of " + nearlyFull + " of the " + voters()
                        + " voters are nearly full; consume or purge events, or make room"));
    }

    /** Ratis tries for ever to send an entry that it cannot read, and tells nobody. The next start repairs the log. */
    void readWhatFollowersLack() throws IOException {
        if (!division.getInfo().isLeader() || !nextLogCheck.hasPassed()) {
            return;
        }
        nextLogCheck.setIn(LOG_CHECK_PERIOD);
        RaftLog log = division.getRaftLog();
        for (VoterReport follower : polls.reports()) {
            Long next = follower.lastIndex() + 1;
            if (next.equals(firstLacking.put(follower.id(), next)) && next >= log.getStartIndex()) {
                readBatch(log, next);
            }
        }
    }

    /** Ratis reads a whole batch before it sends any of it, and the entries before a damaged one are in its cache. */
    private static void readBatch(RaftLog log, long first) throws IOException {
        long room = RaftServerConfigKeys.Log.Appender.BUFFER_BYTE_LIMIT_DEFAULT.getSize();
        for (long index = first; room >= 0; index++) {
            LogEntryProto entry = log.get(index);
            if (entry == null) {
                return;
            }
            room -= entry.getSerializedSize();
        }
    }
}
