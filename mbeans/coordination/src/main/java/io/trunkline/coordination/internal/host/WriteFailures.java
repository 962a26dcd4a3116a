package io.trunkline.coordination.internal.host;

import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells a host's senders why they get no result. It does so on another thread, since their code may run at once. */
record WriteFailures(String label, HostEnvironment node) {
    private static final System.Logger LOG = System.getLogger(WriteFailures.class.getName());

    WriteRefusedException refusal(String reason) {
        return new WriteRefusedException("the " + label + " has refused the request, because " + reason);
    }

    private UnknownOutcomeException unknown(boolean committed, String reason) {
        return new UnknownOutcomeException(
                committed
                        ? "the result of a request to the " + label
                                + " is unknown; the voters have stored the request, but " + reason
                        : "the outcome of a request to the " + label + " is unknown, because " + reason
                                + "; it may still be applied");
    }

    /** Fails the waiters whose time is up. */
    void expire(SendQueue queue, long nowNanos, Supplier<String> problem) {
        List<Runnable> steps = new ArrayList<>();
        queue.expire(nowNanos, (waiter, committed) -> {
            String late = (committed ? "this host has not applied it" : "no majority has confirmed it") + " in "
                    + node.settings().timeout().toMillis() + " ms";
            String why = problem.get();
            steps.add(() -> waiter.result()
                    .completeExceptionally(unknown(committed, why.isEmpty() ? late : late + " (" + why + ")")));
        });
        run(steps);
    }

    /** The host has installed a snapshot that has these batches. */
    void skip(List<SendQueue.OwnBatch> covered) {
        List<Runnable> steps = new ArrayList<>();
        for (SendQueue.OwnBatch batch : covered) {
            for (SendQueue.ResultWaiter waiter : batch.waiters) {
                steps.add(
                        waiter.place() == SendQueue.BARRIER
                                ? () -> waiter.result().complete(null)
                                : () -> waiter.result()
                                        .completeExceptionally(unknown(
                                                true,
                                                "this host had fallen behind, and got its effect with a snapshot")));
            }
        }
        run(steps);
    }

    /** On the calling thread, so that none of them gets a result from a state that is cleared afterwards. */
    void withhold(List<CompletableFuture<@Nullable Object>> results) {
        results.forEach(it -> it.completeExceptionally(unknown(false, "its application is stopping")));
    }

    /** The host has ended. */
    void giveUp(SendQueue queue, String reason) {
        List<Runnable> steps = new ArrayList<>();
        long uncommitted = 0;
        for (SendQueue.OwnBatch batch : queue.removeThrough(Long.MAX_VALUE)) {
            boolean committed = batch.sequence <= queue.committed();
            uncommitted += committed ? 0 : batch.records;
            RuntimeException failure = batch.sequence > queue.everSent() ? refusal(reason) : unknown(committed, reason);
            batch.waiters.forEach(waiter -> steps.add(() -> waiter.result().completeExceptionally(failure)));
        }
        if (uncommitted > 0) {
            node.unknownRecords().add(uncommitted);
            LOG.log(
                    Level.WARNING,
                    "the " + label + " gives up " + uncommitted
                            + " of its messages, which no majority has confirmed, because " + reason);
        }
        run(steps);
    }

    private void run(List<Runnable> steps) {
        if (!steps.isEmpty()) {
            node.workers().execute(() -> steps.forEach(Runnable::run));
        }
    }
}
