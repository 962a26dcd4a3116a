package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** A client that receives from a routed address. */
final class ConsumerLink extends CoreLink implements Outlet, Candidate {
    private final Address address;
    private final Subscriber client;
    private final Turn turn = new Turn();

    /** Multicasts that wait for its credit. */
    private final ArrayDeque<Parcel> queued = new ArrayDeque<>(0);

    /** The newest deliveries, which the client's connection may not have written, so that another could get them. */
    private final ArrayDeque<Parcel> unwritten = new ArrayDeque<>(0);

    private final Unsettled<Parcel> unsettled = new Unsettled<>();
    private List<Delivery> batch = new ArrayList<>(0);
    private long limit;
    private boolean draining;
    private long deliveredBytes;
    private long writtenBytes;

    /** Of the deliveries that are no longer among the unwritten. */
    private long leftBytes;

    ConsumerLink(Address address, Attach request, Subscriber client) {
        super(address.core, request, true);
        this.address = address;
        this.client = client;
    }

    void open() {
        enlist();
        address.consumers.add(this);
        address.touch();
        client.attached(this);
    }

    @Override
    public Turn turn() {
        return turn;
    }

    @Override
    public int consumers() {
        return 1;
    }

    @Override
    public int load() {
        return unsettled.size();
    }

    @Override
    public boolean hasRoom() {
        return deliveries < limit && deliveredBytes - writtenBytes < Subscriber.WINDOW_BYTES;
    }

    /** How many deliveries it would hold. */
    long capacity() {
        return unsettled.size() + credit();
    }

    private long credit() {
        return Math.min(Integer.MAX_VALUE, Math.max(0, limit - deliveries));
    }

    void queue(Parcel parcel) {
        if (queued.isEmpty() && hasRoom()) {
            take(parcel);
        } else {
            queued.add(parcel);
        }
    }

    @Override
    public void take(Parcel parcel) {
        batch.add(new Delivery(Message.NO_EVENT_ID, 0, Long.MAX_VALUE, 0, parcel.message()));
        unsettled.add(parcel);
        unwritten.add(parcel);
        deliveredBytes += parcel.size;
        deliveries++;
        touch();
    }

    @Override
    public void flow(long newLimit, boolean drain) {
        whileOpen(Actions.Group.DELIVERIES, () -> {
            limit = newLimit;
            draining = drain;
            address.touch();
            touch();
        });
    }

    @Override
    public void written(long bytes) {
        whileOpen(Actions.Group.DELIVERIES, () -> {
            writtenBytes += bytes;
            while (!unwritten.isEmpty() && leftBytes + unwritten.element().size <= writtenBytes) {
                oldestLeft();
            }
            address.mayFlow();
            touch();
        });
    }

    private void oldestLeft() {
        Parcel parcel = unwritten.remove();
        leftBytes += parcel.size;
        parcel.left();
    }

    private void leftBefore(long number) {
        while (!unwritten.isEmpty() && deliveries - unwritten.size() < number) {
            oldestLeft();
        }
    }

    @Override
    public void settle(List<Settlement> settlements) {
        whileOpen(Actions.Group.DELIVERIES, () -> {
            for (Settlement run : settlements) {
                leftBefore(run.first() + run.count());
                unsettled.take(run, (number, parcel) -> {
                    if (run.outcome() != Outcome.ACCEPTED) {
                        parcel.count(Drops.Reason.CONSUMER_DECLINED);
                    }
                    parcel.settle(run.outcome(), run.reason());
                });
            }
            address.touch();
        });
    }

    @Override
    void flush() {
        if (isEnded()) {
            return;
        }
        while (!queued.isEmpty() && hasRoom()) {
            take(queued.remove());
        }
        if (draining) {
            address.dispatch();
        }
        if (!batch.isEmpty()) {
            List<Delivery> full = batch;
            batch = new ArrayList<>(0);
            client.deliver(full);
        }
        if (draining && (hasRoom() || deliveries >= limit || (queued.isEmpty() && address.waiting() == 0))) {
            draining = false;
            client.drained(limit);
            limit = deliveries;
        }
    }

    @Override
    public void detach(EndCause cause, long firstUnsent) {

        whileOpen(Actions.Group.LINKS, () -> leave(cause, firstUnsent));
    }

    /** What the client may have seen is in doubt, which its sender hears as modified. The rest goes to others. */
    private void leave(EndCause cause, long firstUnsent) {
        end();
        address.consumers.remove(this);
        address.touch();
        leftBefore(Math.min(firstUnsent, deliveries - batch.size()));
        long inDoubtBefore = deliveries - unwritten.size();
        unsettled.takeAll((number, parcel) -> {
            if (number < inDoubtBefore) {
                parcel.loseSight(
                        Drops.Reason.CONSUMER_LEFT, cause == EndCause.NODE ? Outcome.INTERRUPTED : Outcome.FAILED);
            }
        });
        List<Parcel> unsent = new ArrayList<>(unwritten);
        unsent.addAll(queued);
        unwritten.clear();
        queued.clear();
        batch.clear();
        core.addresses.takeBack(unsent, Drops.Reason.CONSUMER_LEFT);
    }

    @Override
    void close(LinkError error) {
        if (!isEnded()) {
            leave(EndCause.NODE, Long.MAX_VALUE);
            client.closed(error);
        }
    }

    @Override
    Figures figures() {
        return new Figures("message", credit(), queued.size(), unsettled.size());
    }
}
