package io.trunkline.replication.internal;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

/** What a voter adds to Ratis's rules on who leads: it keeps its {@link Abstention}, and lets the fitter voter lead. */
final class Elections {
    private static final System.Logger LOG = System.getLogger(Elections.class.getName());

    /** Commits stop during a hand-over, so one that fails is not tried again at once. */
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final RaftServer.Division division;
    private final Contents contents;
    private final Voters voters;
    private final VoterPolls polls;
    private final FitnessMonitor monitor;
    private final Optional<Abstention> abstention;
    private final List<Peer> formerVoters;
    private long retryAtNanos = System.nanoTime();

    /** The {@code formerVoters} are as last heard, which may be later than what is left of the log. */
    Elections(
            RaftServer.Division division,
            Contents contents,
            Voters voters,
            VoterPolls polls,
            FitnessMonitor monitor,
            Optional<Abstention> abstention,
            List<Peer> formerVoters) {
        this.division = division;
        this.contents = contents;
        this.voters = voters;
        this.polls = polls;
        this.monitor = monitor;
        this.abstention = abstention;
        this.formerVoters = formerVoters;
    }

    boolean abstains() {
        return abstention.isPresent();
    }

    /** Of the log, or of the journal if the log is empty. Ratis throws once the log is closed. */
    TermIndex lastEntry() {
        RaftLog log = division.getRaftLog();
        TermIndex last = log.getLastEntryTermIndex();
        // A log that closes during a call looks empty to that one.
        return last != null ? last : orSnapshot(log.getLastEntryTermIndex());
    }

    private TermIndex orSnapshot(@Nullable TermIndex entry) {
        return entry == null ? contents.snapshot().termIndex() : entry;
    }

    /** Whether Ratis may see this request. A leader's chosen successor asks for no pre-vote, so it is not outranked. */
    boolean admits(RequestVoteRequestProto request) {
        TermIndex end = TermIndex.valueOf(request.getCandidateLastEntry());
        if (abstention.isPresent()) {
            return isComplete(abstention.get(), end);
        }
        Fitness candidate =
                polls.fitnessOf(request.getServerRequest().getRequestorId().toStringUtf8());
        return !request.getPreVote() || !monitor.outranks(candidate, end, lastEntry());
    }

    /** Whether this voter abstains, and has synced all that it had lost. */
    boolean hasCaughtUp() {
        RaftLog log = division.getRaftLog();
        return abstention.isPresent()
                && isComplete(abstention.get(), orSnapshot(log.getTermIndex(log.getFlushIndex())));
    }

    private boolean isComplete(Abstention own, TermIndex end) {
        List<String> others = Stream.concat(formerVoters.stream(), voters.list().stream())
                .map(Peer::id)
                .filter(id -> !id.equals(division.getId().toString()))
                .distinct()
                .toList();
        return own.isComplete(end, polls.furthestLog(others, own.sinceNanos()));
    }

    /** One thread calls. It blocks until the other voter leads, or has failed to. */
    void handOverIfUnfit() {
        if (!division.getInfo().isLeader() || System.nanoTime() - retryAtNanos < 0) {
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
            retryAtNanos = System.nanoTime() + RETRY_NANOS;
            LOG.log(Level.WARNING, () -> "that voter has not taken over, so an election decides: " + e.getMessage());
        }
    }
}
