package io.trunkline.replication.internal;

import io.trunkline.broker.internal.cluster.Reign;
import io.trunkline.broker.internal.cluster.Seat;
import io.trunkline.journal.spi.Changes;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/** Runs the clustered stores while Ratis has this replica for its leader. One thread begins and ends reigns. */
final class Leadership {
    private static final System.Logger LOG = System.getLogger(Leadership.class.getName());
    private static final long FLUSH_MILLIS = 1_000;

    /** Leaves time to hand over after a read has failed. */
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A reign that is begun or running, in one of Ratis's terms. */
    private record Attempt(long term, Proposer proposer, CompletableFuture<Void> begun) {}

    private final RaftServer.Division division;
    private final Contents contents;
    private final Supplier<Proposer> proposers;
    private final Seat seat;
    private final String name;
    private volatile @Nullable Attempt attempt;
    private volatile String readFailure = "";
    private long retryAtNanos = System.nanoTime();
    private volatile @Nullable Reign reign;

    Leadership(RaftServer.Division division, Contents contents, Supplier<Proposer> proposers, Seat seat, String name) {
        this.proposers = proposers;
        this.division = division;
        this.contents = contents;
        this.seat = seat;
        this.name = name;
    }

    Optional<Reign> reign() {
        return Optional.ofNullable(reign).filter(it -> !it.isOver());
    }

    /** Any thread may call. */
    void cutLines() {
        reign().ifPresent(Reign::cutLines);
    }

    /** Any thread may call. */
    Optional<Proposer> proposer() {
        return Optional.ofNullable(attempt).map(Attempt::proposer);
    }

    /** Why the last reign could not read, for a second after its end. */
    Optional<String> readFailure() {
        return Optional.of(readFailure).filter(it -> !it.isEmpty());
    }

    /** A {@code damaged} replica begins no reign. */
    void tick(boolean damaged) throws IOException {
        DivisionInfo info = division.getInfo();
        Attempt current = attempt;
        if (current == null) {
            readFailure = System.nanoTime() - retryAtNanos < 0 ? readFailure : "";
            if (info.isLeaderReady() && !damaged && readFailure.isEmpty()) {
                Proposer proposer = proposers.get();
                attempt = new Attempt(info.getCurrentTerm(), proposer, proposer.begin());
            }
        } else if (!info.isLeader()
                || info.getCurrentTerm() != current.term()
                || !current.proposer().problem().isEmpty()
                || (reign != null && reign.isOver())) {
            LOG.log(Level.DEBUG, () -> "the reign ends: " + current.proposer().problem());
            retryAtNanos = System.nanoTime() + RETRY_NANOS;
            readFailure = current.proposer().readFailure();
            end();
        } else if (reign == null && current.begun().isDone()) {
            UUID group = division.getMemberId().getGroupId().getUuid();
            long index = Mark.of(contents.journal(), group).index();
            var loaded = new Reign(current.proposer(), seat, group.toString(), name);
            current.proposer().serve();
            // A store may have begun a read, and heard of its failure, while the others were loaded.
            if (!current.proposer().problem().isEmpty()) {
                loaded.cutLines();
            }
            reign = loaded;
            LOG.log(
                    Level.INFO,
                    () -> "this node leads the clustered stores, in term " + current.term() + " from index " + index);
        }
    }

    /** Lets the acknowledgements that it has taken be committed first, so that their events do not come again. */
    void resign() {
        Attempt current = attempt;
        if (current != null && reign().isPresent()) {
            cutLines();
            current.proposer()
                    .commit(new Changes())
                    .exceptionally(failure -> null)
                    .completeOnTimeout(null, FLUSH_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
        }
        end();
    }

    private void end() {
        Reign ending = reign;
        reign = null;
        if (ending != null) {
            ending.cutLines();
        }
        proposer().ifPresent(Proposer::abandon);
        attempt = null;
        if (ending != null) {
            ending.close();
            LOG.log(Level.INFO, "this node no longer leads the clustered stores");
        }
    }
}
