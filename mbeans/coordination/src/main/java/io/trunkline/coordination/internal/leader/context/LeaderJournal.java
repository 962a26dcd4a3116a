package io.trunkline.coordination.internal.leader.context;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * The voters' journal, for code that runs under the leader's lock. What follows a commit or a read runs under that lock too.
 *
 * @param leader runs tasks in order under the lock, until the term is over
 */
public record LeaderJournal(Journal journal, Executor leader) {
    /** The step shows that a majority still followed this leader at the call. If the commit fails, the term is over. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void commit(Changes changes, Runnable step) {
        journal.commit(changes).thenRunAsync(step, leader);
    }

    /** For removals that the next leader would repeat. */
    public void append(Changes changes) {
        journal.append(changes);
    }

    /** A read fails only on a lone voter. Elsewhere the term ends. */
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
