package io.trunkline.router.internal.link;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Inlet;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.CoreActions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A client's link that sends, whose messages are charged to the budget from the moment they are handed over. */
public abstract class CoreSendingLink extends CoreLink implements Inlet {
    protected final Publisher publisher;
    protected final SendWindow window;
    private final Settlements outcomes = new Settlements();
    private List<Receipt> receipts = new ArrayList<>(0);

    protected CoreSendingLink(CoreLinkContext context, Attach request, Publisher publisher) {
        super(context, request, false);
        this.publisher = publisher;
        window = new SendWindow(context.memory().budget());
    }

    /** Its number is the count of {@link #deliveries} before it. */
    protected abstract void take(Message message);

    protected abstract void detached(EndCause cause);

    /** The client has given up credit. */
    protected abstract void unused(int credit);

    @Override
    public final void send(List<Message> messages) {
        window.charge(messages);
        context.actions().submit(CoreActions.Group.DELIVERIES, () -> {
            for (Message message : messages) {
                if (isEnded()) {
                    window.freed(BatchMemory.costOf(message));
                    context.drops().add(DropCounters.Reason.LINK_ENDED, request.address(), 1);
                } else {
                    window.used(message);
                    take(message);
                    deliveries++;
                }
            }
            touch();
        });
    }

    @Override
    public final boolean chargesMemory() {
        return window.isKept();
    }

    @Override
    public final void skip(int messages) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            unused(window.skipped(messages));
            touch();
        });
    }

    @Override
    public final void detach(EndCause cause) {
        whileOpen(CoreActions.Group.LINKS, () -> detached(cause));
    }

    protected final void conclude(long number, Outcome outcome, @Nullable String reason) {
        window.settled(1);
        outcomes.add(number, 1, outcome, reason);
        touch();
    }

    protected final void conclude(Receipt receipt) {
        window.settled(receipt.count());
        receipts.add(receipt);
        touch();
    }

    /** Tells the client its outcomes, and returns the credit that it got with them. */
    protected final int report(long mostCredit) {
        List<Settlement> settlements = outcomes.take();
        int credit = window.grant(isEnded() ? 0 : mostCredit);
        if (!settlements.isEmpty() && !isEnded()) {
            publisher.settled(settlements, credit);
        } else if (credit > 0 || (!receipts.isEmpty() && !isEnded())) {
            List<Receipt> due = receipts;
            receipts = new ArrayList<>(0);
            publisher.update(due, credit);
        }
        return credit;
    }
}
