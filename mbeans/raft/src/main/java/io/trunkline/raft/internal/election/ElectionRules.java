package io.trunkline.raft.internal.election;

import io.trunkline.raft.internal.fitness.Fitness;
import io.trunkline.raft.internal.fitness.FitnessMonitor;
import io.trunkline.raft.internal.fitness.VoterReport;
import io.trunkline.raft.internal.log.Abstention;
import io.trunkline.raft.internal.membership.Voters;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.state.ReplicaJournal;
import io.trunkline.raft.internal.time.ResettableDeadline;
import io.trunkline.raft.spi.GroupPeer;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

/** What a voter adds to Ratis's rules on who leads: it keeps its {@link Abstention}, and lets the fitter voter lead. */
public final class ElectionRules {
    private static final System.Logger LOG = System.getLogger(ElectionRules.class.getName());

    /** Commits stop during a hand-over, so one that fails is not tried again at once. */
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

    private final RaftServer.Division division;
    private final ReplicaJournal replicaJournal;
    private final Voters voters;
    private final VoterPolls polls;
    private final FitnessMonitor monitor;
    private final Optional<Abstention> abstention;
    private final List<GroupPeer> formerVoters;
    private final ResettableDeadline retry;

    /** The {@code formerVoters} are as last heard, which may be later than what is left of the log. */
    public ElectionRules(
            RaftServer.Division division,
            ReplicaJournal replicaJournal,
            Voters voters,
            VoterPolls polls,
            FitnessMonitor monitor,
            Optional<Abstention> abstention,
            List<GroupPeer> formerVoters,
            LongSupplier clockNanos) {
        this.division = division;
        this.replicaJournal = replicaJournal;
        this.voters = voters;
        this.polls = polls;
        this.monitor = monitor;
        this.abstention = abstention;
        this.formerVoters = formerVoters;
        retry = new ResettableDeadline(clockNanos);
    }

    public boolean abstains() {
        return abstention.isPresent();
    }

    /** Of the log, or of the journal if the log is empty. Ratis throws once the log is closed. */
    public TermIndex lastEntry() {
        RaftLog log = division.getRaftLog();
        TermIndex last = log.getLastEntryTermIndex();
        // A log that closes during a call looks empty to that one.
        return last != null ? last : orSnapshot(log.getLastEntryTermIndex());
    }

    private TermIndex orSnapshot(@Nullable TermIndex entry) {
        return entry == null ? replicaJournal.snapshot().termIndex() : entry;
    }

    /** Whether Ratis may see this request. A leader's chosen successor asks for no pre-vote, so it is not outranked. */
    public boolean admits(RequestVoteRequestProto request) {
        TermIndex end = TermIndex.valueOf(request.getCandidateLastEntry());
        if (abstention.isPresent()) {
            return isComplete(abstention.get(), end);
        }
        Fitness candidate =
                polls.fitnessOf(request.getServerRequest().getRequestorId().toStringUtf8());
        return !request.getPreVote() || !monitor.outranks(candidate, end, lastEntry());
    }

    /** Whether this voter abstains, and has synced all that it had lost. */
    public boolean hasCaughtUp() {
        RaftLog log = division.getRaftLog();
        return abstention.isPresent()
                && isComplete(abstention.get(), orSnapshot(log.getTermIndex(log.getFlushIndex())));
    }

    private boolean isComplete(Abstention own, TermIndex end) {
        List<String> others = Stream.concat(formerVoters.stream(), voters.list().stream())
                .map(GroupPeer::id)
                .filter(id -> !id.equals(division.getId().toString()))
                .distinct()
                .toList();
        return own.isComplete(end, polls.furthestLog(others, own.sinceNanos()));
    }

    /**
     * Gives Ratis a new connection to each voter that is back. The old one waits longer after each failure, up to two minutes, and a
     * candidate gets no vote over it meanwhile. A leader renews its connections by itself.
     */
    public void redialReturnedVoters() {
        for (String id : polls.takeReturned()) {
            if (!division.getInfo().isLeader()) {
                division.getRaftServer()
                        .getServerRpc()
                        .handleException(RaftPeerId.valueOf(id), new IOException("the voter is back"), true);
            }
        }
    }

    /** One thread calls. It blocks until the other voter leads, or has failed to. */
    public void handOverIfUnfit() {
        if (!division.getInfo().isLeader() || !retry.hasPassed()) {
            return;
        }
        Optional<VoterReport> successor = monitor.successor(
                polls.reports(), voters.list().size(), division.getRaftLog().getLastCommittedIndex());
        if (successor.isEmpty()) {
            return;
        }
        String reason = monitor.problem().isEmpty() ? monitor.warning() : monitor.problem();
        LOG.log(
                Level.WARNING,
                () -> "this node hands the lead to "
                        + AddressBook.find(successor.get().id()).name() + ": " + reason);
        try {
            voters.leave(successor.get().id());
        } catch (IOException e) {
            retry.setIn(RETRY_PAUSE);
            LOG.log(Level.WARNING, () -> "that voter has not taken over, so an election decides: " + e.getMessage());
        }
    }
}
