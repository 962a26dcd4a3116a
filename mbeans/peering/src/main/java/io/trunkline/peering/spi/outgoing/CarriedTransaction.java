package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's work on one peer. The work ends with the connection that carried it. If the commit had been asked for by then,
 * the outcome is unknown, unless a failover leads to a peer that can tell. The state belongs to the lane of its links.
 */
final class CarriedTransaction implements Transaction {

    private final LinkContext context;
    /** The lane's transactions by number, which has this one while a peer may know of it. */
    private final Map<Long, CarriedTransaction> enlisted;

    private final CompletableFuture<WriteOutcome> outcome = new CompletableFuture<>();
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();
    private long number = LinkFrame.NO_TRANSACTION;
    private @Nullable LinkError doom;
    private long askedAtMillis;
    private boolean ending;
    private boolean committing;
    /** Its batches that no peer has had, and whether its commit waits for them. */
    private int unsent;

    private boolean commitWaits;

    CarriedTransaction(LinkContext context, Map<Long, CarriedTransaction> enlisted) {
        this.context = context;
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
            return LinkFrame.NO_TRANSACTION;
        }
        if (number == LinkFrame.NO_TRANSACTION) {
            number = context.randomNumbers.getAsLong();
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
        context.execute(() -> {
            commitWaits = true;
            commitIfDue();
        });
        return outcome;
    }

    private void commitIfDue() {
        if (commitWaits && (unsent == 0 || doom != null)) {
            commitWaits = false;
            committing = doom == null;
            askedAtMillis = context.nowMillis();
            end(committing ? new LinkFrame.Commit(number) : new LinkFrame.RollBack(number, EndCause.NODE));
        }
    }

    @Override
    public CompletableFuture<Void> rollBack(EndCause cause) {

        context.execute(() -> end(new LinkFrame.RollBack(number, doom == null ? cause : EndCause.NODE)));
        return outcome.thenRun(() -> {});
    }

    private void end(LinkFrame request) {
        ending = true;
        if (enlisted.containsKey(number)) {
            context.tell(request);
        } else {
            conclude(WriteOutcome.acceptedUnless(doom));
        }
    }

    void ended(WriteOutcome result) {
        if (committing && context.failover != null) {
            context.tell(new LinkFrame.Forget(number));
        }
        conclude(committing ? result : WriteOutcome.acceptedUnless(doom));
    }

    void cut() {
        if (!committing) {
            doom(context.cutOff());
            enlisted.remove(number);
            if (ending) {
                conclude(WriteOutcome.acceptedUnless(doom));
            }
        }
    }

    /** After too long, that no peer remembers the commit would not show that it failed. */
    void resume() {
        if (context.nowMillis() - askedAtMillis < LinkFrame.Commit.REMEMBERED_MILLIS / 2) {
            context.tell(new LinkFrame.Commit(number));
        } else {
            giveUp("this node was cut off from " + context.peer.name() + " for too long");
        }
    }

    void giveUp(String reason) {
        enlisted.remove(number);
        conclude(WriteOutcome.unknown(reason));
    }
}
