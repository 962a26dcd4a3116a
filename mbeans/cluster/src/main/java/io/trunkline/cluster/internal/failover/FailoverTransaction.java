package io.trunkline.cluster.internal.failover;

import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's work on clustered stores. The work ends with the connection that carried it. If the commit had been asked for by
 * then, the next leader knows what became of it. The state belongs to the gateway's lane.
 */
final class FailoverTransaction implements Transaction {

    private static final long PATIENCE_MILLIS = 60_000;

    private final Uplink uplink;
    private final Random random;
    /** The gateway's transactions by number, which has this one while a leader may know of it. */
    private final Map<Long, FailoverTransaction> enlisted;

    private final CompletableFuture<WriteOutcome> outcome = new CompletableFuture<>();
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();
    private long number = GatewayFrame.NO_TRANSACTION;
    private @Nullable LinkError doom;
    private long askedAtMillis;
    private boolean ending;
    private boolean committing;
    /** Its batches that no leader has had, and whether its commit waits for them. */
    private int unsent;

    private boolean commitWaits;

    FailoverTransaction(LinkContext context, Map<Long, FailoverTransaction> enlisted) {
        uplink = context.uplink;
        random = context.random;
        this.enlisted = enlisted;
    }

    boolean takesWork() {
        return doom == null && !ending;
    }

    /** The count is of no use once it takes no more work. */
    void countUnsent(int batches) {
        unsent += batches;
        commitIfDue();
    }

    /** Returns its number for work on the present connection, or none if it can take no more. */
    long enlist() {
        if (!takesWork()) {
            return GatewayFrame.NO_TRANSACTION;
        }
        if (number == GatewayFrame.NO_TRANSACTION) {
            number = random.nextLong(1, Long.MAX_VALUE);
            enlisted.put(number, this);
        }
        return number;
    }

    /** The step hears, on the lane, whether it is committed. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void whenOver(Consumer<Boolean> step) {
        over.thenAccept(step);
    }

    /** What waits for the end goes first, so that events are back in place when the client hears of it. */
    private void conclude(WriteOutcome result) {
        over.complete(committing && result.isAccepted());
        outcome.complete(result);
    }

    void doom(LinkError reason) {
        doom = doom == null ? reason : doom;
        commitIfDue();
    }

    @Override
    public CompletableFuture<WriteOutcome> commit() {
        uplink.execute(() -> {
            commitWaits = true;
            commitIfDue();
        });
        return outcome;
    }

    private void commitIfDue() {
        if (commitWaits && (unsent == 0 || doom != null)) {
            commitWaits = false;
            committing = doom == null;
            askedAtMillis = uplink.nowMillis();
            end(committing ? new GatewayFrame.Commit(number) : new GatewayFrame.RollBack(number, EndCause.NODE));
        }
    }

    @Override
    public CompletableFuture<Void> rollBack(EndCause cause) {

        uplink.execute(() -> end(new GatewayFrame.RollBack(number, doom == null ? cause : EndCause.NODE)));
        return outcome.thenRun(() -> {});
    }

    private void end(GatewayFrame request) {
        ending = true;
        if (enlisted.containsKey(number)) {
            uplink.tell(request);
        } else {
            conclude(WriteOutcome.acceptedUnless(doom));
        }
    }

    void ended(WriteOutcome result) {
        if (committing) {
            uplink.tell(new GatewayFrame.Forget(number));
        }
        conclude(committing ? result : WriteOutcome.acceptedUnless(doom));
    }

    void cut() {
        if (!committing) {
            doom(GatewayFrame.Commit.CUT_OFF);
            enlisted.remove(number);
            if (ending) {
                conclude(WriteOutcome.acceptedUnless(doom));
            }
        }
    }

    /** After too long, that no leader remembers the commit would not show that it failed. */
    void resume() {
        if (uplink.nowMillis() - askedAtMillis < GatewayFrame.Commit.REMEMBERED_MILLIS / 2) {
            uplink.tell(new GatewayFrame.Commit(number));
        } else {
            giveUp("this node was cut off from the leader of the clustered stores for too long");
        }
    }

    private void giveUp(String reason) {
        enlisted.remove(number);
        conclude(WriteOutcome.unknown(reason));
    }

    void expire() {
        if (uplink.isClosed() || (uplink.leader().isEmpty() && uplink.cutOffMillis() > PATIENCE_MILLIS)) {
            giveUp(uplink.unavailable());
        }
    }
}
