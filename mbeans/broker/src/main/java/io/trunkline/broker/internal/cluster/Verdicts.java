package io.trunkline.broker.internal.cluster;

import io.trunkline.broker.internal.store.Transactions;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Which transactions were committed, for a gateway that lost its line before it heard. Each commit puts its number in
 * space 4 of the journal, until its gateway knows. It belongs to the reign's lane.
 */
final class Verdicts {
    /** Far longer than a gateway goes on asking. Each leader begins the time again. */
    static final Duration KEPT = Duration.ofHours(1);

    private static final long SPACE = 4;

    private record Verdict(CompletableFuture<WriteOutcome> outcome, long atNanos) {}

    private final Journal journal;

    /** The oldest first. */
    private final Map<Long, Verdict> known = new LinkedHashMap<>();

    Verdicts(Journal journal) throws IOException {
        this.journal = journal;
        var committed = new Verdict(CompletableFuture.completedFuture(WriteOutcome.ACCEPTED), System.nanoTime());
        journal.scan(SPACE, (number, head, size) -> known.put(number, committed));
    }

    /** Without its work, which went with an earlier line, it is committed only if it was then. */
    CompletableFuture<WriteOutcome> commit(long number, @Nullable Transaction work) {
        if (work == null) {
            Verdict verdict = known.get(number);
            return verdict != null
                    ? verdict.outcome()
                    : CompletableFuture.completedFuture(WriteOutcome.refused(SteadyTransaction.CUT_OFF));
        }
        long nowNanos = System.nanoTime();
        known.entrySet().stream()
                .takeWhile(it -> nowNanos - it.getValue().atNanos() > KEPT.toNanos())
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::forget);
        Transactions.besides(work).put(SPACE, number, new byte[0], new byte[0]);
        CompletableFuture<WriteOutcome> outcome = work.commit();
        known.put(number, new Verdict(outcome, nowNanos));
        return outcome;
    }

    void forget(long number) {
        if (known.remove(number) != null) {
            journal.append(new Changes().remove(SPACE, number, number));
        }
    }
}
