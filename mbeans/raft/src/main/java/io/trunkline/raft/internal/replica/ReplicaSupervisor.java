package io.trunkline.raft.internal.replica;

import io.trunkline.journal.spi.DamagedJournalException;
import io.trunkline.raft.internal.election.VoterPolls;
import io.trunkline.raft.internal.fitness.FitnessMonitor;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.server.RatisServer;
import io.trunkline.raft.internal.snapshot.JournalRebuild;
import io.trunkline.raft.internal.state.ReplicaJournal;
import io.trunkline.raft.internal.time.ResettableDeadline;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.RatisSettings;
import io.trunkline.raft.spi.ReplicatedService;
import io.trunkline.raft.spi.VoterGroup;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node's replica running: it starts it again after a failure, and has it rebuilt after damage. One thread calls
 * what may wait for the disk, and another {@link #watch}es meanwhile.
 *
 * <p>The first restart comes after half a second, and later ones every 3 s. A voter with a damaged journal does not run the
 * stores, so no client sees the damage and no sound copy of a message is removed.
 */
public final class ReplicaSupervisor {
    private static final System.Logger LOG = System.getLogger(ReplicaSupervisor.class.getName());
    private static final Duration FIRST_RESTART_PAUSE = Duration.ofMillis(500);
    private static final Duration RESTART_PAUSE = Duration.ofSeconds(3);
    private static final long FULL_DISK_BYTES = 1 << 20;

    private final RatisServer server;
    private final ReplicatedService service;
    private final Supplier<List<PeerAnnouncement>> present;
    private final Supplier<String> leader;
    private final VoterPolls polls;
    private final FitnessMonitor monitor =
            new FitnessMonitor(RatisSettings.patience().toMillis());
    private final LongSupplier clockNanos;
    private final JournalRebuild rebuild;
    private final ResettableDeadline restart;
    private final ResettableDeadline lastFailureIsOld;
    private volatile @Nullable GroupReplica replica;
    private volatile String stopped = "";

    /** Why the journal must be rebuilt, or nothing. */
    private volatile String damage = "";

    private String watched = "";

    /** The {@code leader} is the id of the one that serves this node, or nothing. */
    public ReplicaSupervisor(
            RatisServer server,
            ReplicatedService service,
            Supplier<List<PeerAnnouncement>> present,
            Supplier<String> leader,
            VoterPolls polls,
            LongSupplier clockNanos) {
        this.server = server;
        this.service = service;
        this.present = present;
        this.leader = leader;
        this.polls = polls;
        this.clockNanos = clockNanos;
        rebuild = new JournalRebuild(clockNanos);
        restart = new ResettableDeadline(clockNanos);
        lastFailureIsOld = new ResettableDeadline(clockNanos);
    }

    public Optional<GroupReplica> replica() {
        return Optional.ofNullable(replica);
    }

    /** Why this node's replica does not do its part, or nothing. */
    public String problem() {
        if (!damage.isEmpty()) {
            return "this node's replica is damaged, and " + rebuild.progress() + ": " + damage;
        }
        String sickness = monitor.problem();
        return !stopped.isEmpty() || sickness.isEmpty()
                ? stopped
                : "this node's replica is not fit to lead: " + sickness;
    }

    public String warning() {
        return monitor.warning();
    }

    /** Whether {@link #start} is due. */
    public boolean isDue() {
        return replica == null && damage.isEmpty() && restart.hasPassed();
    }

    /** A damaged journal and a full disk are no failure here, since they pass. */
    public void start(ReplicaFiles files, VoterGroup group, GroupPeer self) throws IOException {
        boolean repairable = group.hasVoter(self.id()) && group.voters().size() > 1;
        rebuild.deleteLeftover(files);
        if (files.term().isPresent() && !ReplicaJournal.existsIn(files.directory())) {
            String missing = "the journal in " + files.directory() + " is missing";
            if (group.hasVoter(self.id()) && !repairable) {
                throw new IOException(missing + ", and there is no other voter to rebuild it from");
            } else if (repairable) {
                noteDamage(missing);
                return;
            }
        }
        try {
            replica = new GroupReplica(server, files, group, self, service, present, polls, monitor, clockNanos);
            stopped = "";
        } catch (IOException e) {
            if (e instanceof DamagedJournalException && repairable) {
                noteDamage(String.valueOf(e.getMessage()));
            } else if (files.term().isPresent() && files.directory().toFile().getUsableSpace() < FULL_DISK_BYTES) {
                fail(e);
            } else {
                throw e;
            }
        }
    }

    private void noteDamage(String what) {
        if (damage.isEmpty()) {
            LOG.log(Level.ERROR, () -> "this node's replica is damaged, and is rebuilt from the other voters: " + what);
        }
        damage = what;
    }

    /** Throws when the replica has to be started again. */
    public void tick(ReplicaFiles files) throws IOException {
        GroupReplica running = replica;
        if (running != null) {
            running.probe().damage().ifPresentOrElse(this::noteDamage, () -> damage = "");
            running.tick();
            if (running.endAbstention()) {
                stop();
            }
        }
        if (damage.isEmpty()) {
            rebuild.discard(files);
        } else if (rebuild.advance(files, polls.reports(), leader.get())) {
            stop();
            rebuild.install();
            stopped = "this node's replica is starting with its rebuilt journal";
            damage = "";
        }
    }

    /** Stops the replica, to be started again after a pause. */
    public void fail(Throwable cause) {
        String problem = "this node's replica has stopped, and is started again: " + cause.getMessage();
        if (!problem.equals(stopped)) {
            LOG.log(Level.WARNING, () -> problem);
        }
        stopped = problem;
        damage = "";
        monitor.noteCrash();
        stop();
        restart.setIn(lastFailureIsOld.hasPassed() ? FIRST_RESTART_PAUSE : RESTART_PAUSE);
        lastFailureIsOld.setIn(RESTART_PAUSE.multipliedBy(2));
    }

    private void stop() {
        GroupReplica stopping = replica;
        replica = null;
        if (stopping != null) {
            stopping.close();
        }
    }

    /** The node gives the replica up. An empty one is due at once. */
    public void forget() {
        stop();
        damage = "";
        restart.setIn(Duration.ZERO);
    }

    /** Due each {@code StallTimer.TICK_MILLIS}, on a thread that does nothing else. It may block while it hands over. */
    public void watch(String self) {
        Optional<GroupReplica> voter = replica().filter(it -> it.isAlive() && it.counts(self));
        monitor.tick(voter.map(it -> it.probe().vitals()).orElse(null), self, polls.reports());
        String sickness = monitor.problem();
        if (sickness.isEmpty() != watched.isEmpty()) {
            LOG.log(
                    sickness.isEmpty() ? Level.INFO : Level.WARNING,
                    () -> "this node's replica is "
                            + (sickness.isEmpty() ? "well again" : "not fit to lead: " + sickness));
        }
        watched = sickness;
        voter.ifPresent(GroupReplica::handOverIfUnfit);
    }

    public void close() {
        rebuild.close();
        stop();
    }
}
