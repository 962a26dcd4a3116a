package io.trunkline.router.internal.inprocess;

import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Inlet;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sends one message over a link of its own. */
public final class InProcessSender implements Publisher {
    private static final long PATIENCE_SECONDS = 10;

    private final CompletableFuture<WriteOutcome> outcome = new CompletableFuture<>();
    private @Nullable Message unsent;
    private @Nullable Inlet inlet;
    private boolean ended;

    public InProcessSender(Message message) {
        unsent = message;
    }

    /** Starts the time that it has. */
    public CompletableFuture<WriteOutcome> outcome() {
        return outcome.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).handle((answer, late) -> end(answer));
    }

    /** Without an answer, the time is over. */
    private synchronized WriteOutcome end(@Nullable WriteOutcome answer) {
        ended = true;
        if (inlet != null) {
            inlet.detach(answer == null ? EndCause.NODE : EndCause.CLIENT_REQUEST);
            inlet = null;
        }
        return answer == null
                ? cutShort(LinkError.overLimit("the address gave no answer in " + PATIENCE_SECONDS + " s"))
                : answer;
    }

    private synchronized WriteOutcome cutShort(LinkError why) {
        return unsent == null ? WriteOutcome.unknown(why.description()) : WriteOutcome.refused(why);
    }

    @Override
    public boolean waitsForConsumers() {
        return false;
    }

    @Override
    public synchronized void attached(Inlet given) {
        if (ended) {
            given.detach(EndCause.NODE);
        } else {
            inlet = given;
        }
    }

    @Override
    public void update(List<Receipt> receipts, int moreCredit) {
        receipts.forEach(receipt -> outcome.complete(receipt.outcome()));
        use(moreCredit);
    }

    @Override
    public void settled(List<Settlement> settlements, int moreCredit) {
        settlements.forEach(settlement -> outcome.complete(outcomeOf(settlement)));
        use(moreCredit);
    }

    private static WriteOutcome outcomeOf(Settlement settlement) {
        return switch (settlement.outcome()) {
            case ACCEPTED -> WriteOutcome.ACCEPTED;
            case REJECTED -> WriteOutcome.refused(LinkError.ofReason(settlement.reason()));
            case RELEASED, RELEASED_FOR_OTHERS ->
                WriteOutcome.refused(LinkError.notFound("no consumer took the message"));
            case FAILED, FAILED_FOR_OTHERS, INTERRUPTED ->
                WriteOutcome.unknown("a consumer may have acted on the message");
        };
    }

    private synchronized void use(int credit) {
        if (credit > 0 && inlet != null && unsent != null) {
            List<Message> only = new ArrayList<>(List.of(unsent));
            unsent = null;
            inlet.send(only);
        }
    }

    @Override
    public void closed(LinkError error) {
        outcome.complete(cutShort(error));
    }
}
