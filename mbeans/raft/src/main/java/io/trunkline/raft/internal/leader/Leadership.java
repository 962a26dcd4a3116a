package io.trunkline.raft.internal.leader;

import io.trunkline.journal.spi.Changes;
import io.trunkline.raft.internal.log.AppliedPosition;
import io.trunkline.raft.internal.state.ReplicaJournal;
import io.trunkline.raft.internal.time.LastArrival;
import io.trunkline.raft.internal.time.ResettableDeadline;
import io.trunkline.raft.spi.LeaderTerm;
import io.trunkline.raft.spi.ReplicatedService;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/** Runs the {@link ReplicatedService} while Ratis has this replica for its leader. One thread begins and ends its terms. */
public final class Leadership {
    private static final System.Logger LOG = System.getLogger(Leadership.class.getName());
    private static final long FLUSH_MILLIS = 1_000;

    /** Leaves time to hand over after a read has failed. */
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    /** An epoch that is begun or running, in one of Ratis's terms. */
    private record Attempt(long term, Proposer proposer, CompletableFuture<Void> begun) {}

    private final RaftServer.Division division;
    private final ReplicaJournal replicaJournal;
    private final Supplier<Proposer> proposers;
    private final ReplicatedService service;
    private final LastArrival lastArrival;
    private final ResettableDeadline retry;
    private volatile @Nullable Attempt attempt;
    private volatile String readFailure = "";
    private volatile @Nullable LeaderTerm running;

    public Leadership(
            RaftServer.Division division,
            ReplicaJournal replicaJournal,
            Supplier<Proposer> proposers,
            ReplicatedService service,
            LastArrival lastArrival,
            LongSupplier clockNanos) {
        this.lastArrival = lastArrival;
        this.proposers = proposers;
        this.division = division;
        this.replicaJournal = replicaJournal;
        this.service = service;
        retry = new ResettableDeadline(clockNanos);
    }

    /** Any thread may call. */
    public boolean leads() {
        LeaderTerm term = running;
        return term != null && !term.isOver();
    }

    /** Any thread may call. */
    public void disconnectClients() {
        Optional.ofNullable(running).filter(it -> !it.isOver()).ifPresent(LeaderTerm::disconnectClients);
    }

    /** Any thread may call. */
    public Optional<Proposer> proposer() {
        return Optional.ofNullable(attempt).map(Attempt::proposer);
    }

    /** Why the last term could not read, for a second after its end. */
    public Optional<String> readFailure() {
        return Optional.of(readFailure).filter(it -> !it.isEmpty());
    }

    /** A {@code damaged} replica begins no term. */
    public void tick(boolean damaged) throws IOException {
        DivisionInfo info = division.getInfo();
        Attempt current = attempt;
        if (current == null) {
            readFailure = retry.hasPassed() ? "" : readFailure;
            if (info.isLeaderReady() && !damaged && readFailure.isEmpty()) {
                Proposer proposer = proposers.get();
                attempt = new Attempt(info.getCurrentTerm(), proposer, proposer.begin());
            }
        } else if (!info.isLeader()
                || info.getCurrentTerm() != current.term()
                || !current.proposer().problem().isEmpty()
                || (running != null && running.isOver())) {
            LOG.log(Level.DEBUG, () -> "the epoch ends: " + current.proposer().problem());
            retry.setIn(RETRY_PAUSE);
            readFailure = current.proposer().readFailure();
            end();
        } else if (running == null && current.begun().isDone()) {
            UUID group = division.getMemberId().getGroupId().getUuid();
            long index = AppliedPosition.of(replicaJournal.journal(), group).index();
            LeaderTerm loaded = service.lead(current.proposer(), group.toString());
            current.proposer().serve();
            // The service may have begun a read, and heard of its failure, while it loaded.
            if (!current.proposer().problem().isEmpty()) {
                loaded.disconnectClients();
            }
            running = loaded;
            loaded.open(current.term(), index, lastArrival.nanos());
        }
    }

    /** Lets the acknowledgements that it has taken be committed first, so that their events do not come again. */
    public void resign() {
        Attempt current = attempt;
        if (current != null && leads()) {
            disconnectClients();
            current.proposer()
                    .commit(new Changes())
                    .exceptionally(failure -> null)
                    .completeOnTimeout(null, FLUSH_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
        }
        end();
    }

    private void end() {
        LeaderTerm ending = running;
        running = null;
        if (ending != null) {
            ending.disconnectClients();
        }
        proposer().ifPresent(Proposer::abandon);
        lastArrival.note();
        attempt = null;
        if (ending != null) {
            ending.close();
        }
    }
}
