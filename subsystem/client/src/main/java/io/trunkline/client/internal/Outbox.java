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
    public interface Letter {
        /** Null if this link needs nothing. */
        @Nullable
        Message<?> writeFor(Line<Sender> line);

        /** What to try in place of the message that was rejected. */
        default @Nullable Letter fallback() {
            return null;
        }
    }

    private static final int MOST_UNANSWERED = 1_000;

    private final Core core;
    private final String target;
    private final String address;
    private final String failing;
    private final SenderOptions options = new SenderOptions();
    private final Semaphore room = new Semaphore(MOST_UNANSWERED);
    private final ReentrantLock opening = new ReentrantLock();
    private final Executor outcomes;
    private volatile @Nullable Line<Sender> line;

    Outbox(Core core, String target, boolean channel) {
        this.core = core;
        this.target = target;
        address = target.split("\\?", -1)[0];
        failing = "cannot publish to '" + address + "'";
        options.sendTimeout(core.timeout.toMillis()).openTimeout(core.timeout.toMillis());
        if (channel) {
            options.targetOptions().capabilities("topic");
        }
        outcomes = core.threads.serial("outcomes of " + address);
    }

    /** Fails now if the address would refuse us. */
    public void open() {
        line(core.patience());
    }

    public CompletableFuture<Line<Sender>> send(Message<?> message) {
        return send(unused -> message, core.patience());
    }

    /** Waits for a link and for room. The future ends by itself, with the link on which the letter was accepted. */
    public CompletableFuture<Line<Sender>> send(Letter letter, Patience patience) {
        var result = new CompletableFuture<Line<Sender>>();
        if (!patience.until(room::tryAcquire)) {
            result.completeExceptionally(Failures.unavailable("%s: none of the last %d events was answered %s"
                    .formatted(failing, MOST_UNANSWERED, patience.ending())));
            return result;
        }
        CompletableFuture<Line<Sender>> released = result.whenComplete((accepted, failure) -> room.release());
        dispatch(letter, patience, result);
        return released;
    }

    private void dispatch(Letter letter, Patience patience, CompletableFuture<Line<Sender>> result) {
        var failure = new AtomicReference<TrunklineException>();
        try {
            boolean done = patience.until(() -> {
                try {
                    return offer(letter, patience, result);
                } catch (TrunklineException e) {
                    if (e.reason() != Reason.UNAVAILABLE) {
                        throw e;
                    }
                    // The last attempt is cut short, so an earlier one knows the cause better.
                    if (!patience.isOver() || failure.get() == null) {
                        failure.set(e);
                    }
                    return false;
                }
            });
            if (!done) {
                TrunklineException cause = failure.get();
                throw cause != null
                        ? Failures.of(Reason.UNAVAILABLE, "nothing was sent " + patience.ending(), cause)
                        : Failures.unavailable(
                                failing + ": it had no room " + patience.ending() + "; its diagnose() says why");
            }
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
    }

    /** Returns false if the link has no credit. */
    private boolean offer(Letter letter, Patience patience, CompletableFuture<Line<Sender>> result) {
        if (core.isClosed() || Thread.currentThread().isInterrupted()) {
            throw Failures.unavailable(failing + (core.isClosed() ? ": the client is closed" : ": interrupted"));
        }
        Line<Sender> chosen = line(patience);
        Message<?> message = letter.writeFor(chosen);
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
            Patience forOutcome = core.patience();
            outcomes.execute(() -> conclude(letter, chosen, tracker, forOutcome, result));
        }
        return tracker != null;
    }

    private void conclude(
            Letter letter,
            Line<Sender> on,
            Tracker tracker,
            Patience patience,
            CompletableFuture<Line<Sender>> result) {
        String unknown = "the outcome is unknown, and '" + address + "' may or may not have the event";
        try {
            DeliveryState outcome = patience.await(tracker.settlementFuture()) ? tracker.remoteState() : null;
            Letter fallback = letter.fallback();
            if (outcome != null && outcome.isAccepted()) {
                result.complete(on);
            } else if (outcome instanceof Rejected && fallback != null) {
                dispatch(fallback, patience, result);
            } else if (outcome instanceof Rejected rejected) {
                result.completeExceptionally(new TrunklineException(
                        Reason.REFUSED, "'" + address + "' rejected the event: " + rejected.getDescription(), null));
            } else if (outcome != null && outcome.isReleased()) {
                result.completeExceptionally(Failures.unavailable(failing + ": it gave the event back"));
            } else {
                String why = outcome == null ? "no answer " + patience.ending() : "it was lost on the way";
                result.completeExceptionally(
                        new TrunklineException(Reason.OUTCOME_UNKNOWN, unknown + ": " + why, null));
            }
        } catch (ExecutionException | RuntimeException e) {
            on.close();
            result.completeExceptionally(Failures.of(Reason.OUTCOME_UNKNOWN, unknown, e));
        }
    }

    private Line<Sender> line(Patience patience) {
        if (!patience.until(opening::tryLock)) {
            throw Failures.unavailable(failing + ": no link " + patience.ending());
        }
        try {
            Line<Sender> current = line;
            if (current == null || !current.isOpen()) {
                current = Line.open(core.connector, failing, session -> session.openSender(target, options), patience);
                line = current;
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
