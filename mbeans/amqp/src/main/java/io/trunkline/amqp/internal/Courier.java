package io.trunkline.amqp.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.trunkline.amqp.internal.DroppedMessages.Reason;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Sends a committed transaction's messages to one address, in order, and counts those that do not arrive. */
final class Courier implements Publisher {
    private final Connection connection;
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
    private LinkError problem = LinkError.overLimit("it has taken none for MemoryWaitMillis");

    private Courier(Connection connection, String address, ArrayDeque<Message> messages) {
        this.connection = connection;
        this.address = address;
        unsent = messages;
        total = messages.size();
    }

    /**
     * Completes when all have outcomes, the link has closed, or a whole MemoryWaitMillis has brought no outcome. The result
     * says what is missing, unless all have arrived or their store has been deleted.
     */
    static CompletableFuture<Optional<String>> send(
            Connection connection, String address, ArrayDeque<Message> messages) {
        var courier = new Courier(connection, address, messages);
        Shared shared = connection.shared;
        int millis = shared.limits().memoryWaitMillis();
        Future<?> watch =
                shared.lanes().group().scheduleWithFixedDelay(courier::giveUpIfStalled, millis, millis, MILLISECONDS);
        shared.addresses().attach(Attach.to(address, Attach.Wants.ANY, connection.caller()), courier);
        return courier.done.whenComplete((result, failure) -> watch.cancel(false));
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
        boolean gone = Outcomes.isGone(problem);
        int dropped = gone ? missing : refused + unsent.size();
        unsent.clear();
        connection.shared.figures().unknown.add(missing - dropped);
        connection.dropped(Reason.AFTER_COMMIT, dropped, "'" + address + "': " + problem.description());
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
