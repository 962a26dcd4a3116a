package io.trunkline.raft.internal.replica;

import io.trunkline.raft.internal.election.ElectionRules;
import io.trunkline.raft.internal.election.VoterPolls;
import io.trunkline.raft.internal.fitness.FitnessMonitor;
import io.trunkline.raft.internal.leader.Leadership;
import io.trunkline.raft.internal.leader.Proposer;
import io.trunkline.raft.internal.log.Abstention;
import io.trunkline.raft.internal.log.CacheEviction;
import io.trunkline.raft.internal.log.LogDirectory;
import io.trunkline.raft.internal.log.LogRecovery;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.membership.Voters;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.rpc.PeerService;
import io.trunkline.raft.internal.rpc.VoterCalls;
import io.trunkline.raft.internal.server.RatisServer;
import io.trunkline.raft.internal.snapshot.SnapshotTransfer;
import io.trunkline.raft.internal.state.ReplicaJournal;
import io.trunkline.raft.internal.time.LastArrival;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.ReplicatedService;
import io.trunkline.raft.spi.VoterGroup;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.ExitUtils;
import org.apache.ratis.util.FileUtils;

/** One group's log and journal on this node. On a node that is no voter it stays empty, and waits to be made one. */
public final class GroupReplica {
    private static final System.Logger LOG = System.getLogger(GroupReplica.class.getName());

    private final ReplicaJournal replicaJournal;
    private final LogDirectory logDirectory;
    private final SnapshotTransfer snapshots;
    private final JournalStateMachine stateMachine;
    private final RatisServer server;
    private final RaftGroupId id;
    private final RaftServer.Division division;
    private final Leadership leadership;
    private final Voters voters;
    private final ElectionRules elections;
    private final ReplicaFiles files;
    private final ReplicaProbe probe;
    private final FitnessMonitor monitor;
    private volatile boolean started;

    GroupReplica(
            RatisServer server,
            ReplicaFiles files,
            VoterGroup group,
            GroupPeer self,
            ReplicatedService service,
            Supplier<List<PeerAnnouncement>> present,
            VoterPolls polls,
            FitnessMonitor monitor,
            LongSupplier clockNanos)
            throws IOException {
        this.server = server;
        this.files = files;
        this.monitor = monitor;
        id = RaftGroupId.valueOf(UUID.fromString(group.id()));
        boolean recovers = files.term().isPresent();
        if (!recovers) {
            FileUtils.deleteFully(files.directory());
        }
        logDirectory = new LogDirectory(files);
        replicaJournal = new ReplicaJournal(files.directory(), id.getUuid());

        try {
            if (recovers) {
                boolean alone = group.voters().size() == 1 && group.hasVoter(self.id());
                LogRecovery.run(files, replicaJournal.snapshot(), alone);
            }
            Optional<Abstention> abstention = Abstention.resume(files, clockNanos.getAsLong());

            snapshots = new SnapshotTransfer(files, replicaJournal, peer -> leader().equals(peer), clockNanos);
            var lastArrival = new LastArrival(clockNanos);
            stateMachine = new JournalStateMachine(replicaJournal, snapshots, logDirectory, lastArrival, clockNanos);
            List<String> first = group.founders().contains(self.id()) ? group.founders() : List.of();
            var peers = RaftGroup.valueOf(
                    id, first.stream().map(AddressBook::raftPeer).toList());
            division = server.add(
                    self,
                    new RatisServer.GroupSetup(peers, files.raft(), recovers, abstention.isPresent(), stateMachine));
            leadership = new Leadership(division, replicaJournal, this::newProposer, service, lastArrival, clockNanos);
            voters = new Voters(division, present, polls::fitnessOf, clockNanos);
            elections = new ElectionRules(
                    division, replicaJournal, voters, polls, monitor, abstention, group.voters(), clockNanos);
            probe = new ReplicaProbe(
                    division, replicaJournal, leadership, elections, polls, monitor, service::laneSteps, clockNanos);
            stateMachine.whenDeposed(leadership::disconnectClients);
            server.serve(
                    id,
                    new RatisServer.GroupHandlers(
                            request -> stateMachine.failure().isEmpty() && elections.admits(request),
                            () -> division.getRaftLog().getFlushIndex(),
                            stateMachine::syncVote,
                            lastArrival::note,
                            calls().build(service.methods(group.id()))));
            started = true;
        } catch (IOException | RuntimeException e) {
            throw new IOException(explain(e, self), e);
        } finally {
            if (!started) {
                closeAll();
            }
        }
    }

    private Proposer newProposer() {
        return new Proposer(
                division.getRaftServer(), id, replicaJournal.journal(), probe::isAlone, probe::groupShortage);
    }

    private static String explain(Exception failure, GroupPeer self) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return failure instanceof ExitUtils.ExitException
                ? "it cannot listen on " + self.address() + " (" + cause.getMessage()
                        + "); free the port, or choose another port offset"
                : cause.getClass() == IOException.class ? String.valueOf(cause.getMessage()) : cause.toString();
    }

    private PeerService calls() {
        var calls = new PeerService(files.group(), () -> started);
        calls.add(VoterCalls.STATUS, unused -> status());
        calls.add(VoterCalls.REPORT, unused -> probe.report());
        calls.add(VoterCalls.COPY, unused -> snapshots.prepare());
        calls.add(VoterCalls.CHUNK, snapshots::read);
        calls.add(VoterCalls.CHANGE, change -> {
            voters.change(change);
            return VoterCalls.EMPTY;
        });
        calls.add(VoterCalls.HAND_OVER, request -> {
            voters.handOver(request.getSuccessor());
            return VoterCalls.EMPTY;
        });
        return calls;
    }

    public Voters voters() {
        return voters;
    }

    /** Whether it runs a {@code LeaderTerm}. */
    public boolean leads() {
        return leadership.leads();
    }

    /** The id of the one that Ratis follows here, or nothing. */
    public String leader() {
        return isAlive() ? Objects.toString(division.getInfo().getLeaderId(), "") : "";
    }

    /** Ratis closes a log that has failed, and goes on without it. */
    boolean isAlive() {
        return started && division.getInfo().isAlive() && stateMachine.failure().isEmpty();
    }

    public GroupStatus status() throws IOException {
        return voters.status().with(monitor.holdsUpClients() ? monitor.problem() : "");
    }

    ReplicaProbe probe() {
        return probe;
    }

    void handOverIfUnfit() {
        elections.handOverIfUnfit();
    }

    /** Returns whether it has just ended. The replica then has to be started again, to stand in elections. */
    boolean endAbstention() throws IOException {
        if (!elections.hasCaughtUp()) {
            return false;
        }
        Abstention.end(files);
        LOG.log(Level.INFO, "this replica has caught up with the other voters, and takes part in elections again");
        return true;
    }

    /** Whether this replica's log has the peer for a voter. */
    public boolean counts(String peer) {
        return division.getRaftConf().getPeer(RaftPeerId.valueOf(peer)) != null;
    }

    /** Of the entry that names the voters in this replica's log, or -1. */
    public long configuration() {
        return division.getRaftConf().getLogEntryIndex();
    }

    public long appliedIndex() {
        return stateMachine.getLastAppliedTermIndex().getIndex();
    }

    /** Throws when it has to be started again. */
    void tick() throws IOException {
        if (!division.getInfo().isAlive() || !stateMachine.failure().isEmpty()) {
            throw new IOException(
                    stateMachine.failure().isEmpty()
                            ? "Ratis has shut it down, as it does with a voter that was removed"
                            : stateMachine.failure());
        }
        if (stateMachine.isStuck()) {
            throw new IOException("its leader changed while it installed a snapshot");
        }
        if (monitor.isStuck()) {
            throw new IOException(monitor.problem());
        }
        leadership.tick(probe.damage().isPresent());
        elections.redialReturnedVoters();
        snapshots.sweep();
        probe.readWhatFollowersLack();
    }

    /** A leader hands over first, which spares the others the wait for an election. */
    void close() {
        try {
            leadership.resign();
            if (division.getInfo().isLeaderReady()) {
                voters.handOver("");
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, () -> "no voter has taken over: " + e.getMessage());
        } finally {
            started = false;
            snapshots.close();
            CacheEviction.stop(division.getRaftLog());
            closeAll();
        }
    }

    private void closeAll() {
        Closeable hosted = () -> server.remove(id);
        replicaJournal.stopWaiting();
        try (replicaJournal;
                logDirectory;
                hosted) {
            LOG.log(Level.DEBUG, "the replica is closing");
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "the replica did not close cleanly: " + e.getMessage());
        }
    }
}
