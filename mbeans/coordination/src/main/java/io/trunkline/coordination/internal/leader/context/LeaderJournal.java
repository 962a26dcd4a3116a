package io.trunkline.coordination.internal.leader.context;

import io.trunkline.coordination.internal.format.GroupCommit;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * The voters' journal, for code that runs under the leader's lock. What follows a commit or a read runs under that lock too. Changes
 * keep their order, and gather while a commit is under way.
 */
public final class LeaderJournal {
    /** So much is committed without waiting for more. */
    private static final long FULL_BYTES = 256 << 10;

    private final Journal journal;
    private final Executor leader;
    private final GroupCommit group;
    private Changes gathered = new Changes();
    private List<Runnable> steps = new ArrayList<>();
    private long gatheredBytes;
    private int underWay;

    /** Both executors run tasks in order under the lock, until the term is over. The second runs them a moment later. */
    public LeaderJournal(Journal journal, Executor leader, Executor afterLinger) {
        this.journal = journal;
        this.leader = leader;
        group = new GroupCommit(afterLinger, this::commitIfDue);
    }

    /** For loading. */
    public Journal journal() {
        return journal;
    }

    /** The step shows that a majority still followed this leader at the call. If the commit fails, the term is over. */
    public void commit(Changes changes, Runnable step) {
        gathered.addAll(changes);
        steps.add(step);
        for (Changes.Change change : changes.list()) {
            gatheredBytes += change instanceof Changes.Put put ? put.bodyBytes() : 0;
        }
        commitIfDue();
    }

    /** For changes that nothing waits for. */
    public void append(Changes changes) {
        commit(changes, () -> {});
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void commitIfDue() {
        if (gatheredBytes < FULL_BYTES && (steps.isEmpty() || underWay > 0 || !group.isDue(steps.size()))) {
            return;
        }
        List<Runnable> following = steps;
        Changes changes = gathered;
        steps = new ArrayList<>();
        gathered = new Changes();
        gatheredBytes = 0;
        underWay++;
        journal.commit(changes)
                .thenRunAsync(
                        () -> {
                            underWay--;
                            group.answered(following.size(), steps.size());
                            following.forEach(Runnable::run);
                            commitIfDue();
                        },
                        leader);
    }

    /** Reads what is committed. It fails only on a lone voter. Elsewhere the term ends. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void read(long space, long[] ids, Consumer<List<Optional<byte[]>>> step, Consumer<Throwable> failed) {
        journal.read(space, ids)
                .whenCompleteAsync(
                        (bodies, thrown) -> {
                            if (thrown == null) {
                                step.accept(bodies);
                            } else {
                                failed.accept(Objects.requireNonNullElse(thrown.getCause(), thrown));
                            }
                        },
                        leader);
    }

    /** Why the voters have no room for more entries. */
    public Optional<String> obstacle() {
        return journal.obstacle();
    }
}
