package io.trunkline.router.internal.forwarding;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.link.ByteWindow;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.BatchedPart;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.link.CoreLink;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.link.UnsettledRing;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client that sends to a routed address. Its messages are charged to the budget from the moment they are handed over. */
final class RoutedSenderLink extends CoreLink implements Publisher.Inlet, RoutedMessage.Origin {

    private static final String NO_SUBJECTS = LinkError.notAllowed(Conventions.SUBJECTS
                    + " needs a channel or queue: a routed address would deliver the message to any consumer")
            .asReason();

    private final RoutedAddress address;
    private final Consumer<BatchedPart> retryAtTick;
    private final boolean waits;
    private final Publisher publisher;
    private final SendWindow window;
    private final Settlements outcomes = new Settlements();

    /** The numbers of its messages that have no outcome yet. */
    private final UnsettledRing<Boolean> open = new UnsettledRing<>();

    RoutedSenderLink(
            CoreLinkContext context,
            RoutedAddress address,
            Attach request,
            Publisher publisher,
            Consumer<BatchedPart> retryAtTick) {
        super(context, request, false);
        this.publisher = publisher;
        window = new SendWindow(context.memory().budget());
        this.address = address;
        this.retryAtTick = retryAtTick;
        waits = publisher.waitsForConsumers();
    }

    void open() {
        enlist();
        address.senders.add(this);
        publisher.attached(this);
        touch();
    }

    @Override
    public void send(List<Message> messages) {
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

    private void take(Message message) {
        var routed = new RoutedMessage(this, deliveries, address.treatment(), 0, message);
        address.heldBytes += routed.cost();
        open.add(true);
        if (Conventions.applyTo(message) && Conventions.subjectsOf(message) != null) {
            routed.count(DropCounters.Reason.NOT_ALLOWED);
            routed.giveUp(Outcome.REJECTED, NO_SUBJECTS);
        } else if (routed.treatment == Treatment.MULTICAST) {
            address.multicast(routed, context.routerId());
        } else {
            address.anycast(routed, false);
        }
    }

    @Override
    public boolean chargesMemory() {
        return window.isKept();
    }

    @Override
    public void skip(int messages) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            window.skipped(messages);
            touch();
        });
    }

    @Override
    public void settled(long number, Outcome outcome, @Nullable String reason) {
        if (open.remove(number)) {
            conclude(number, outcome, reason);
        }
    }

    private void conclude(long number, Outcome outcome, @Nullable String reason) {
        window.settled();
        outcomes.add(number, 1, outcome, reason);
        touch();
    }

    @Override
    public String address() {
        return address.name;
    }

    @Override
    public BatchMemory memory() {
        return context.memory();
    }

    @Override
    public DropCounters drops() {
        return context.drops();
    }

    @Override
    public void freed(int bytes) {
        window.freed(bytes);
        address.heldBytes -= bytes;
        touch();
    }

    @Override
    protected void flush() {
        boolean wanted = !isEnded() && (address.isServed() || !waits);
        MemoryBudget budget = context.memory().budget();
        long mostBytes = budget.isTight() ? ByteWindow.TIGHT_BYTES : budget.limitBytes() / 8;
        boolean starved = address.heldBytes > mostBytes || budget.isSpent();
        if (wanted && starved) {
            retryAtTick.accept(this);
        }
        report(wanted && !starved);
    }

    /** Tells the client its outcomes, and any credit with them. */
    private void report(boolean givesCredit) {
        List<Settlement> settlements = outcomes.take();
        int credit = window.grant(givesCredit);
        if (!settlements.isEmpty() && !isEnded()) {
            publisher.settled(settlements, credit);
        } else if (credit > 0) {
            publisher.update(List.of(), credit);
        }
    }

    /** What it has sent still goes on. */
    @Override
    public void detach(EndCause cause) {
        whileOpen(CoreActions.Group.LINKS, this::leave);
    }

    private void leave() {
        end();
        address.senders.remove(this);
        address.touch();
    }

    @Override
    public void close(LinkError error) {
        if (!isEnded()) {
            // They may yet be consumed, so the sender must not take them for refused.
            open.takeAll((number, unused) -> conclude(number, Outcome.INTERRUPTED, null));
            report(false);
            leave();
            publisher.closed(error);
        }
    }

    @Override
    protected Figures figures() {
        return new Figures("message", window.credit(), 0, window.unsettled());
    }
}
