package io.trunkline.cluster.internal.failover;

import io.trunkline.broker.spi.catalog.TransactionParts;
import io.trunkline.broker.spi.runtime.StoreClock;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.outgoing.LinkPeer;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Which transactions were committed, for a gateway that lost its connection before it heard. Each commit puts its number in
 * space 4 of the journal, until its gateway knows. Any thread may call.
 */
public final class CommitOutcomeLog {

    private static final long SPACE = 4;

    private record Outcome(CompletableFuture<WriteOutcome> outcome, long atMillis) {}

    private final Journal journal;
    private final StoreClock clock;

    /** The oldest first. */
    private final Map<Long, Outcome> known = new LinkedHashMap<>();

    public CommitOutcomeLog(Journal journal, StoreClock clock) throws IOException {
        this.clock = clock;
        this.journal = journal;
        var committed = new Outcome(CompletableFuture.completedFuture(WriteOutcome.ACCEPTED), clock.monotonicMillis());
        journal.scan(SPACE, (number, head, size) -> known.put(number, committed));
    }

    /** Without its work, which went with an earlier connection, it is committed only if it was then. */
    public synchronized CompletableFuture<WriteOutcome> commit(long number, @Nullable Transaction work) {
        if (work == null) {
            Outcome earlier = known.get(number);
            return earlier != null
                    ? earlier.outcome()
                    : CompletableFuture.completedFuture(WriteOutcome.refused(LinkPeer.Failover.CUT_OFF));
        }
        long nowMillis = clock.monotonicMillis();
        known.entrySet().stream()
                .takeWhile(it -> nowMillis - it.getValue().atMillis() > LinkFrame.Commit.REMEMBERED_MILLIS)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::forget);
        TransactionParts.journalChanges(work).put(SPACE, number, new byte[0], new byte[0]);
        CompletableFuture<WriteOutcome> outcome = work.commit();
        known.put(number, new Outcome(outcome, nowMillis));
        return outcome;
    }

    public synchronized void forget(long number) {
        if (known.remove(number) != null) {
            journal.append(new Changes().remove(SPACE, number, number));
        }
    }
}
