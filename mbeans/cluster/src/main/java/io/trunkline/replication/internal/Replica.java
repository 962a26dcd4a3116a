package io.trunkline.replication.internal;

import io.trunkline.broker.internal.cluster.Reign;
import io.trunkline.broker.internal.cluster.Seat;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;

/** A running Ratis server with its contents. On a node that is no voter it stays empty, and waits to be made one. */
final class Replica {
    private static final System.Logger LOG = System.getLogger(Replica.class.getName());

    static {
        // Ratis would end the JVM over a port that is taken.
        ExitUtils.disableSystemExit();
    }

    private final Contents contents;
    private final LogDirectory logDirectory;
    private final Snapshots snapshots;
    private final Machine machine;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final Leadership leadership;
    private final Voters voters;
    private final Elections elections;
    private final ReplicaFiles files;
    private final ReplicaProbe probe;
    private final FitnessMonitor monitor;
    private volatile boolean started;

    Replica(
            ReplicaFiles files,
            Group group,
            Peer self,
            Seat seat,
            Supplier<List<Announcement>> present,
            VoterPolls polls,
            FitnessMonitor monitor)
            throws IOException {
        this.files = files;
        this.monitor = monitor;
        var id = RaftGroupId.valueOf(UUID.fromString(group.id()));
        boolean recovers = files.term().isPresent();
        if (!recovers) {
            Directories.delete(files.directory());
        }
        logDirectory = new LogDirectory(files);
        contents = new Contents(files.directory(), id.getUuid());
        RaftServer built = null;
        try {
            if (recovers) {
                boolean alone = group.voters().size() == 1 && group.hasVoter(self.id());
                LogRecovery.run(files, contents.snapshot(), alone);
            }
            Optional<Abstention> abstention = Abstention.resume(files);
            RaftProperties properties = RatisSettings.of(files.raft(), self.host(), self.port());
            abstention.ifPresent(unused -> RatisSettings.neverStandForElection(properties));
            snapshots = new Snapshots(files, contents, peer -> leader().equals(peer));
            machine = new Machine(contents, snapshots, logDirectory);
            List<String> first = group.founders().contains(self.id()) ? group.founders() : List.of();
            built = RaftServer.newBuilder()
                    .setServerId(RaftPeerId.valueOf(self.id()))
                    .setGroup(RaftGroup.valueOf(
                            id, first.stream().map(AddressBook::raftPeer).toList()))
                    .setOption(recovers ? RaftStorage.StartupOption.RECOVER : RaftStorage.StartupOption.FORMAT)
                    .setProperties(properties)
                    .setParameters(parameters(group, self))
                    .setStateMachine(machine)
                    .build();
            server = built;
            division = server.getDivision(id);
            leadership = new Leadership(division, contents, this::newProposer, seat, self.name());
            voters = new Voters(division, present, polls::fitnessOf);
            elections = new Elections(division, contents, voters, polls, monitor, abstention, group.voters());
            probe = new ReplicaProbe(
                    division,
                    contents,
                    leadership,
                    elections,
                    polls,
                    monitor,
                    seat.node().lanes());
            machine.whenDeposed(leadership::cutLines);
            server.start();
            started = true;
        } catch (IOException | RuntimeException e) {
            throw new IOException(explain(e, self), e);
        } finally {
            if (!started) {
                closeAll(built);
            }
        }
    }

    private Proposer newProposer() {
        return new Proposer(
                server, division.getMemberId().getGroupId(), contents.journal(), probe::isAlone, probe::groupShortage);
    }

    private static String explain(Exception failure, Peer self) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return failure instanceof ExitUtils.ExitException
                ? "it cannot listen on " + self.address() + " (" + cause.getMessage()
                        + "); free the port, or choose another port offset"
                : cause.getClass() == IOException.class ? String.valueOf(cause.getMessage()) : cause.toString();
    }

    private Parameters parameters(Group group, Peer self) {
        var parameters = new Parameters();
        RatisSettings.tls().ifPresent(tls -> GrpcConfigKeys.TLS.setConf(parameters, tls));
        GrpcConfigKeys.Server.setServicesCustomizer(parameters, (builder, types) -> SecretChannels.protect(builder)
                .intercept(
                        new Addressee(self.id(), request -> machine.failure().isEmpty() && elections.admits(request)))
                .intercept(new DurableReplies(() -> division.getRaftLog().getFlushIndex(), () -> machine.syncVote()))
                .addService(PeerService.of(group.id(), () -> Optional.of(this).filter(it -> started))));
        return parameters;
    }

    Snapshots snapshots() {
        return snapshots;
    }

    Voters voters() {
        return voters;
    }

    Optional<Reign> reign() {
        return leadership.reign();
    }

    /** The id of the one that Ratis follows here, or nothing. */
    String leader() {
        return isAlive() ? Objects.toString(division.getInfo().getLeaderId(), "") : "";
    }

    /** Ratis closes a log that has failed, and goes on without it. */
    boolean isAlive() {
        return started && division.getInfo().isAlive() && machine.failure().isEmpty();
    }

    Standing standing() throws IOException {
        return voters.standing().with(monitor.holdsUpClients() ? monitor.problem() : "");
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
        LOG.log(Level.INFO, "this replica has again all that the other voters have committed, and votes as before");
        return true;
    }

    /** Whether this replica's log has the peer for a voter. */
    boolean counts(String peer) {
        return division.getRaftConf().getPeer(RaftPeerId.valueOf(peer)) != null;
    }

    /** Of the entry that names the voters in this replica's log, or -1. */
    long configuration() {
        return division.getRaftConf().getLogEntryIndex();
    }

    long appliedIndex() {
        return machine.getLastAppliedTermIndex().getIndex();
    }

    /** Throws when it has to be started again. */
    void tick() throws IOException {
        if (!division.getInfo().isAlive() || !machine.failure().isEmpty()) {
            throw new IOException(
                    machine.failure().isEmpty()
                            ? "Ratis has shut it down, as it does with a voter that was removed"
                            : machine.failure());
        }
        if (machine.isStuck()) {
            throw new IOException("its leader changed while it installed a snapshot");
        }
        if (monitor.isStuck()) {
            throw new IOException(monitor.problem());
        }
        leadership.tick(probe.damage().isPresent());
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
            closeAll(server);
        }
    }

    private void closeAll(@Nullable RaftServer ratis) {
        contents.stopWaiting();
        try (contents;
                logDirectory;
                ratis) {
            LOG.log(Level.DEBUG, "the replica is closing");
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "the replica did not close in order: " + e.getMessage());
        }
    }
}
