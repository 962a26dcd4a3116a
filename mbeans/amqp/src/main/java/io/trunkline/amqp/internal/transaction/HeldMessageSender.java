package io.trunkline.amqp.internal.transaction;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.trunkline.amqp.internal.limits.DroppedMessages.Reason;
import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.security.spi.Caller;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Sends a committed transaction's messages to one address, in order, and counts those that do not arrive. */
public final class HeldMessageSender implements Publisher {
    private final Caller caller;
    private final ListenerCounters counters;
    private final String address;
    private final ArrayDeque<Message> unsent;
    private final int total;
    private final CompletableFuture<Optional<String>> done = new CompletableFuture<>();
    private @Nullable Inlet inlet;
    private int answered;
    private int answeredAtLastLook;
    private int accepted;
    private int refused;

    /** The latest reason why a message was not accepted. */
    private LinkError problem = LinkError.overLimit("it has accepted no message for MemoryWaitMillis");

    public HeldMessageSender(String address, ArrayDeque<Message> messages, Caller caller, ListenerCounters counters) {
        this.caller = caller;
        this.counters = counters;
        this.address = address;
        unsent = messages;
        total = messages.size();
    }

    /**
     * Completes when all have outcomes, the link has closed, or a whole MemoryWaitMillis has brought no outcome. The result
     * says what is missing, unless all have arrived or their store has been deleted.
     */
    public CompletableFuture<Optional<String>> send(
            AddressSpace addresses, ScheduledExecutorService timer, int millis) {
        Future<?> watch = timer.scheduleWithFixedDelay(this::giveUpIfStalled, millis, millis, MILLISECONDS);
        addresses.attach(Attach.to(address, Attach.Wants.ANY, caller), this);
        return done.whenComplete((result, failure) -> watch.cancel(false));
    }

    @Override
    public synchronized void attached(Inlet given) {
        inlet = given;
        if (done.isDone()) {
            given.detach(EndCause.NODE);
        }
    }

    @Override
    public synchronized void update(List<Receipt> receipts, int moreCredit) {
        receipts.forEach(receipt -> count(receipt.count(), receipt.outcome()));
        proceed(moreCredit);
    }

    @Override
    public synchronized void settled(List<Settlement> settlements, int moreCredit) {
        settlements.forEach(run -> count(run.count(), outcomeOf(run)));
        proceed(moreCredit);
    }

    @Override
    public synchronized void closed(LinkError error) {
        inlet = null;
        problem = error;
        finish();
    }

    private static WriteOutcome outcomeOf(Settlement run) {
        return switch (run.outcome()) {
            case ACCEPTED -> WriteOutcome.ACCEPTED;
            case REJECTED -> WriteOutcome.refused(LinkError.ofReason(run.reason()));
            case RELEASED, RELEASED_FOR_OTHERS -> WriteOutcome.refused(LinkError.stopped("it could not be reached"));
            case FAILED, FAILED_FOR_OTHERS, INTERRUPTED -> WriteOutcome.unknown("the link to it was lost");
        };
    }

    private void count(int messages, WriteOutcome outcome) {
        answered += messages;
        accepted += outcome.isAccepted() ? messages : 0;
        refused += outcome.kind() == WriteOutcome.Kind.REFUSED ? messages : 0;
        problem = outcome.isAccepted() ? problem : outcome.error();
    }

    private void proceed(int credit) {
        List<Message> batch = new ArrayList<>();
        while (batch.size() < credit && !unsent.isEmpty()) {
            batch.add(unsent.remove());
        }
        if (inlet != null && !batch.isEmpty()) {
            inlet.send(batch);
        } else if (answered == total) {
            finish();
        }
    }

    private synchronized void giveUpIfStalled() {
        if (answered == answeredAtLastLook) {
            finish();
        }
        answeredAtLastLook = answered;
    }

    private void finish() {
        if (done.isDone()) {
            return;
        }
        int missing = total - accepted;
        boolean gone = AmqpOutcomes.isGone(problem);
        int dropped = gone ? missing : refused + unsent.size();
        unsent.clear();
        counters.unknown.add(missing - dropped);
        counters.dropped.add(Reason.AFTER_COMMIT, dropped, caller, "'" + address + "': " + problem.description());
        if (inlet != null) {
            inlet.detach(EndCause.NODE);
        }
        done.complete(
                missing == 0 || gone
                        ? Optional.empty()
                        : Optional.of("'" + address + "' may lack " + missing + " of its messages: "
                                + problem.description()));
    }
}
