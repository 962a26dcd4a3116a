package io.trunkline.router.internal.forwarding;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.link.CoreLink;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.link.UnsettledRing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A client that receives from a routed address. */
final class RoutedConsumerLink extends CoreLink implements Outlet, AnycastCandidate {
    private final RoutedAddress address;
    private final Subscriber client;
    private final Consumer<List<RoutedMessage>> takeBack;
    private final Turn turn = new Turn();

    /** Multicasts that wait for its credit. */
    private final ArrayDeque<RoutedMessage> queued = new ArrayDeque<>(0);

    /** The newest deliveries, which the client's connection may not have written, so that another could get them. */
    private final ArrayDeque<RoutedMessage> unwritten = new ArrayDeque<>(0);

    private final UnsettledRing<RoutedMessage> unsettled = new UnsettledRing<>();
    private List<Delivery> batch = new ArrayList<>(0);
    private long limit;
    private boolean draining;
    private long deliveredBytes;
    private long writtenBytes;

    /** Of the deliveries that are no longer among the unwritten. */
    private long leftBytes;

    RoutedConsumerLink(
            CoreLinkContext context,
            RoutedAddress address,
            Attach request,
            Subscriber client,
            Consumer<List<RoutedMessage>> takeBack) {
        super(context, request, true);
        this.address = address;
        this.client = client;
        this.takeBack = takeBack;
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

    void queue(RoutedMessage routed) {
        if (queued.isEmpty() && hasRoom()) {
            take(routed);
        } else {
            queued.add(routed);
        }
    }

    @Override
    public void take(RoutedMessage routed) {
        batch.add(new Delivery(Message.NO_EVENT_ID, 0, Long.MAX_VALUE, 0, routed.message()));
        unsettled.add(routed);
        unwritten.add(routed);
        deliveredBytes += routed.size;
        deliveries++;
        touch();
    }

    @Override
    public void flow(long newLimit, boolean drain) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            limit = newLimit;
            draining = drain;
            address.touch();
            touch();
        });
    }

    @Override
    public void written(long bytes) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            writtenBytes += bytes;
            while (!unwritten.isEmpty() && leftBytes + unwritten.element().size <= writtenBytes) {
                oldestLeft();
            }
            address.mayFlow();
            touch();
        });
    }

    private void oldestLeft() {
        RoutedMessage routed = unwritten.remove();
        leftBytes += routed.size;
        routed.left();
    }

    private void leftBefore(long number) {
        while (!unwritten.isEmpty() && deliveries - unwritten.size() < number) {
            oldestLeft();
        }
    }

    @Override
    public void settle(List<Settlement> settlements) {
        whileOpen(CoreActions.Group.DELIVERIES, () -> {
            for (Settlement run : settlements) {
                leftBefore(run.first() + run.count());
                unsettled.take(run, (number, routed) -> {
                    if (run.outcome() != Outcome.ACCEPTED) {
                        routed.count(DropCounters.Reason.CONSUMER_DECLINED);
                    }
                    routed.settle(run.outcome(), run.reason());
                });
            }
            address.touch();
        });
    }

    @Override
    protected void flush() {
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

        whileOpen(CoreActions.Group.LINKS, () -> leave(cause, firstUnsent));
    }

    /** What the client may have seen is in doubt, which its sender hears as modified. The rest goes to others. */
    private void leave(EndCause cause, long firstUnsent) {
        end();
        address.consumers.remove(this);
        address.touch();
        leftBefore(Math.min(firstUnsent, deliveries - batch.size()));
        long inDoubtBefore = deliveries - unwritten.size();
        unsettled.takeAll((number, routed) -> {
            if (number < inDoubtBefore) {
                routed.loseSight(
                        DropCounters.Reason.CONSUMER_LEFT,
                        cause == EndCause.NODE ? Outcome.INTERRUPTED : Outcome.FAILED);
            }
        });
        List<RoutedMessage> unsent = new ArrayList<>(unwritten);
        unsent.addAll(queued);
        unwritten.clear();
        queued.clear();
        batch.clear();
        takeBack.accept(unsent);
    }

    @Override
    public void close(LinkError error) {
        if (!isEnded()) {
            leave(EndCause.NODE, Long.MAX_VALUE);
            client.closed(error);
        }
    }

    @Override
    protected Figures figures() {
        return new Figures("message", credit(), queued.size(), unsettled.size());
    }
}
