package io.trunkline.peering.spi.incoming;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.UnsettledEvents;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Receives for a client of another node. */
final class ServedSubscriber extends ServedLink implements Subscriber {
    private static final long ANY_EVENT = 1;

    /** Guarded by itself. */
    private final UnsettledEvents unsettled = new UnsettledEvents();

    private final AtomicLong unwrittenBytes = new AtomicLong();
    private volatile @Nullable Outlet outlet;

    /** Of the destination's thread. */
    private boolean refusing;

    ServedSubscriber(PeerOutput peer, LinkFrame.Open open, Runnable forget) {
        super(peer, open, forget);
        count(open.holding().length);
    }

    @Override
    public long[] holding() {
        return open.holding();
    }

    @Override
    public long[] returned() {
        return open.returned();
    }

    @Override
    public MemoryBudget outgoing() {
        return peer.outgoing;
    }

    @Override
    public void attached(Outlet given) {
        outlet = given;
        opened(given.position(), given.settlesInTransactions());
        if (open.role() == LinkFrame.Role.UNSUBSCRIBE) {
            peer.lane.execute(() -> unsubscribe(given));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void unsubscribe(Outlet destination) {
        if (handle.ended().isDone()) {
            return;
        }
        leave(EndCause.CLIENT_REQUEST, 0);
        destination
                .unsubscribe()
                .exceptionally(failure -> Optional.of(LinkError.internal(String.valueOf(failure.getMessage()))))
                .thenAccept(refusal -> peer.tell(
                        refusal.isPresent()
                                ? new LinkFrame.Closed(open.link(), refusal.get())
                                : new LinkFrame.Synced(open.link(), WriteOutcome.ACCEPTED)));
    }

    @Override
    public void deliver(List<Delivery> deliveries) {
        if (refusing) {
            return;
        }
        Optional<String> obstacle = peer.obstacleTo(deliveries);
        if (obstacle.isPresent()) {
            refusing = true;
            LinkError error =
                    LinkError.overLimit("'" + open.request().address() + "' cannot deliver: " + obstacle.get());
            peer.lane.execute(() -> abort(error));
            return;
        }
        long bytes = 0;
        for (Delivery delivery : deliveries) {
            bytes += delivery.message().size();
        }
        unwrittenBytes.addAndGet(bytes);
        count(deliveries.size());
        peer.tell(new LinkFrame.Deliver(open.link(), deliveries));
    }

    private void count(int deliveries) {
        handle.addMessages(deliveries);
        synchronized (unsettled) {
            for (int i = 0; i < deliveries; i++) {
                unsettled.add(ANY_EVENT);
            }
        }
    }

    @Override
    public void postponed(long eventId) {
        peer.tell(new LinkFrame.Postponed(open.link(), eventId));
    }

    @Override
    public void drained(long limit) {
        peer.tell(new LinkFrame.Drained(open.link(), limit));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A sync never fails.
    void take(LinkFrame.OfLink frame, @Nullable Transaction transaction) {
        check(outlet != null, "it is used before it is opened");
        Outlet destination = requireNonNull(outlet);
        if (frame instanceof LinkFrame.Flow flow) {
            long limit = Math.max(0, Math.min(flow.limit(), Long.MAX_VALUE / 2));
            handle.setLimit(limit);
            destination.flow(limit, flow.drain());
        } else if (frame instanceof LinkFrame.Written written) {
            check(
                    written.bytes() >= 0 && unwrittenBytes.addAndGet(-written.bytes()) >= 0,
                    "more is written than was delivered");
            destination.written(written.bytes());
        } else if (frame instanceof LinkFrame.Settle settle && transaction == null) {
            destination.settle(takeUnsettled(settle.settlements()));
        } else if (frame instanceof LinkFrame.Settle settle) {
            destination.settle(takeUnsettled(settle.settlements()), requireNonNull(transaction));
        } else {
            check(frame instanceof LinkFrame.Sync, "it is a subscriber's");
            destination.syncSettlements().thenAccept(outcome -> peer.tell(new LinkFrame.Synced(open.link(), outcome)));
        }
    }

    /** Leaves out what was never delivered, or is settled already. */
    private List<Settlement> takeUnsettled(List<Settlement> runs) {
        var taken = new Settlements();
        long delivered = handle.messages();
        int count = 0;
        synchronized (unsettled) {
            for (Settlement run : runs) {
                for (long number = Math.max(0, run.first());
                        number < Math.min(delivered, run.first() + run.count());
                        number++) {
                    if (unsettled.settle(number) != UnsettledEvents.NONE) {
                        taken.add(number, 1, run.outcome(), run.reason());
                        count++;
                    }
                }
            }
        }
        handle.addSettled(count);
        return taken.take();
    }

    @Override
    void detach(EndCause cause, long firstUnsent) {
        requireNonNull(outlet).detach(cause, Math.max(0, Math.min(firstUnsent, handle.messages())));
    }
}
