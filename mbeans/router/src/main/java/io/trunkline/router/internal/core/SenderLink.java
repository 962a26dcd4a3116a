package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.address.Treatment;
import org.jspecify.annotations.Nullable;

/** A client that sends to a routed address. */
final class SenderLink extends SendingLink implements Parcel.Origin {

    private static final String NO_SUBJECTS = LinkError.notAllowed(Conventions.SUBJECTS
                    + " needs a channel or queue: a routed address would deliver the message to any consumer")
            .asReason();

    private final Address address;
    private final boolean waits;

    /** The numbers of its messages that have no outcome yet. */
    private final Unsettled<Boolean> open = new Unsettled<>();

    SenderLink(Address address, Attach request, Publisher publisher) {
        super(address.core, request, publisher);
        this.address = address;
        waits = publisher.waitsForConsumers();
    }

    void open() {
        enlist();
        address.senders.add(this);
        publisher.attached(this);
        touch();
    }

    @Override
    void take(Message message) {
        var parcel = new Parcel(this, deliveries, address.treatment(), 0, message);
        address.heldBytes += parcel.cost();
        open.add(true);
        if (Conventions.applyTo(message) && Conventions.subjectsOf(message) != null) {
            parcel.count(Drops.Reason.NOT_ALLOWED);
            parcel.giveUp(Outcome.REJECTED, NO_SUBJECTS);
        } else if (parcel.treatment == Treatment.MULTICAST) {
            address.multicast(parcel, core.id);
        } else {
            address.anycast(parcel, false);
        }
    }

    @Override
    void unused(int credit) {}

    @Override
    public void settled(long number, Outcome outcome, @Nullable String reason) {
        if (open.remove(number)) {
            conclude(number, outcome, reason);
        }
    }

    @Override
    public String address() {
        return address.name;
    }

    @Override
    public Core core() {
        return core;
    }

    @Override
    public void freed(int bytes) {
        window.freed(bytes);
        address.heldBytes -= bytes;
        touch();
    }

    @Override
    void flush() {
        boolean wanted = !isEnded() && (address.isServed() || !waits);
        long mostBytes = core.memory.isTight() ? SendWindow.TIGHT_BYTES : core.memory.limitBytes() / 8;
        boolean starved = address.heldBytes > mostBytes || core.memory.isSpent();
        if (wanted && starved) {
            core.addresses.starve(this);
        }
        report(wanted && !starved ? Integer.MAX_VALUE : 0);
    }

    /** What it has sent still goes on. */
    @Override
    void detached(EndCause cause) {
        end();
        address.senders.remove(this);
        address.touch();
    }

    @Override
    void close(LinkError error) {
        if (!isEnded()) {
            // They may yet be consumed, so the sender must not take them for refused.
            open.takeAll((number, unused) -> conclude(number, Outcome.INTERRUPTED, null));
            report(0);
            detached(EndCause.NODE);
            publisher.closed(error);
        }
    }

    @Override
    Figures figures() {
        return new Figures("message", window.credit(), 0, window.unsettled());
    }
}
