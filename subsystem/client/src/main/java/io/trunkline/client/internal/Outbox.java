package io.trunkline.client.internal;

import io.trunkline.client.TrunklineException;
import io.trunkline.client.TrunklineException.Reason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Rejected;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.SenderOptions;
import org.apache.qpid.protonj2.client.Tracker;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;

/** Sends to one address, on a link that it opens when needed. What has once been sent is never sent again. */
public final class Outbox {
    /** What to send, which may depend on the link that takes it. */
    public interface Draft {
        /** Null if this link needs nothing. */
        @Nullable
        Message<?> writeFor(AttachedLink<Sender> link);

        /** What to try in place of the message that was rejected. */
        default @Nullable Draft fallback() {
            return null;
        }
    }

    private static final int MOST_UNANSWERED = 1_000;

    private final ClientContext context;
    private final String target;
    private final String address;
    private final String failing;
    private final SenderOptions options = new SenderOptions();
    private final Semaphore room = new Semaphore(MOST_UNANSWERED);
    private final ReentrantLock opening = new ReentrantLock();
    private final Executor outcomes;
    private volatile @Nullable AttachedLink<Sender> attached;

    Outbox(ClientContext context, String target, boolean channel) {
        this.context = context;
        this.target = target;
        address = target.split("\\?", -1)[0];
        failing = "cannot publish to '" + address + "'";
        options.sendTimeout(context.timeout.toMillis()).openTimeout(context.timeout.toMillis());
        if (channel) {
            options.targetOptions().capabilities("topic");
        }
        outcomes = context.threads.serial("outcomes of " + address);
    }

    /** Fails now if the address would refuse us. */
    public void open() {
        link(context.deadline());
    }

    public CompletableFuture<AttachedLink<Sender>> send(Message<?> message) {
        return send(unused -> message, context.deadline());
    }

    /** Waits for a link and for room. The future ends by itself, with the link on which the message was accepted. */
    public CompletableFuture<AttachedLink<Sender>> send(Draft draft, Deadline deadline) {
        var result = new CompletableFuture<AttachedLink<Sender>>();
        if (!deadline.until(room::tryAcquire)) {
            result.completeExceptionally(Failures.unavailable("%s: none of the last %d events was answered %s"
                    .formatted(failing, MOST_UNANSWERED, deadline.ending())));
            return result;
        }
        CompletableFuture<AttachedLink<Sender>> released = result.whenComplete((accepted, failure) -> room.release());
        dispatch(draft, deadline, result);
        return released;
    }

    private void dispatch(Draft draft, Deadline deadline, CompletableFuture<AttachedLink<Sender>> result) {
        var failure = new AtomicReference<TrunklineException>();
        try {
            boolean done = deadline.until(() -> {
                try {
                    return offer(draft, deadline, result);
                } catch (TrunklineException e) {
                    if (e.reason() != Reason.UNAVAILABLE) {
                        throw e;
                    }
                    // The last attempt is cut short, so an earlier one knows the cause better.
                    if (!deadline.isOver() || failure.get() == null) {
                        failure.set(e);
                    }
                    return false;
                }
            });
            if (!done) {
                TrunklineException cause = failure.get();
                throw cause != null
                        ? Failures.of(Reason.UNAVAILABLE, "nothing was sent " + deadline.ending(), cause)
                        : Failures.unavailable(
                                failing + ": it had no room " + deadline.ending() + "; its diagnose() says why");
            }
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
    }

    /** Returns false if the link has no credit. */
    private boolean offer(Draft draft, Deadline deadline, CompletableFuture<AttachedLink<Sender>> result) {
        if (context.isClosed() || Thread.currentThread().isInterrupted()) {
            throw Failures.unavailable(failing + (context.isClosed() ? ": the client is closed" : ": interrupted"));
        }
        AttachedLink<Sender> chosen = link(deadline);
        Message<?> message = draft.writeFor(chosen);
        if (message == null) {
            return result.complete(chosen);
        }
        Tracker tracker;
        try {
            tracker = chosen.link.trySend(message);
        } catch (ClientException | RejectedExecutionException e) {
            // An interrupt leaves the send under way. Any other failure left the message unsent or unfinished.
            if (e.getCause() instanceof InterruptedException) {
                throw Failures.of(Reason.OUTCOME_UNKNOWN, "the outcome is unknown for '" + address + "'", e);
            }
            chosen.close();
            throw Failures.of(Reason.UNAVAILABLE, failing, e);
        }
        if (tracker != null) {
            Deadline forOutcome = context.deadline();
            outcomes.execute(() -> conclude(draft, chosen, tracker, forOutcome, result));
        }
        return tracker != null;
    }

    private void conclude(
            Draft draft,
            AttachedLink<Sender> on,
            Tracker tracker,
            Deadline deadline,
            CompletableFuture<AttachedLink<Sender>> result) {
        String unknown = "the outcome is unknown, and '" + address + "' may or may not have the event";
        try {
            DeliveryState outcome = deadline.await(tracker.settlementFuture()) ? tracker.remoteState() : null;
            Draft fallback = draft.fallback();
            if (outcome != null && outcome.isAccepted()) {
                result.complete(on);
            } else if (outcome instanceof Rejected && fallback != null) {
                dispatch(fallback, deadline, result);
            } else if (outcome instanceof Rejected rejected) {
                result.completeExceptionally(new TrunklineException(
                        Reason.REFUSED, "'" + address + "' rejected the event: " + rejected.getDescription(), null));
            } else if (outcome != null && outcome.isReleased()) {
                result.completeExceptionally(Failures.unavailable(failing + ": it gave the event back"));
            } else {
                String why = outcome == null ? "no answer " + deadline.ending() : "it was lost on the way";
                result.completeExceptionally(
                        new TrunklineException(Reason.OUTCOME_UNKNOWN, unknown + ": " + why, null));
            }
        } catch (ExecutionException | RuntimeException e) {
            on.close();
            result.completeExceptionally(Failures.of(Reason.OUTCOME_UNKNOWN, unknown, e));
        }
    }

    private AttachedLink<Sender> link(Deadline deadline) {
        if (!deadline.until(opening::tryLock)) {
            throw Failures.unavailable(failing + ": no link " + deadline.ending());
        }
        try {
            AttachedLink<Sender> current = attached;
            if (current == null || !current.isOpen()) {
                current = AttachedLink.open(
                        context.connector, failing, session -> session.openSender(target, options), deadline);
                attached = current;
            }
            return current;
        } finally {
            opening.unlock();
        }
    }

    boolean isEmpty() {
        return room.availablePermits() == MOST_UNANSWERED;
    }
}
