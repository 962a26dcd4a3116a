package io.trunkline.peering.spi.outgoing;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.link.UnsettledEvents;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.link.HeapFootprint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A subscriber's carried link, which hides a failover from it. On a channel it resumes after the last event. What the client has not settled
 * it claims from the next peer, as the first deliveries of the new link, whose numbers it translates.
 */
final class CarriedSubscriber extends OutgoingLink implements Subscriber.Outlet {
    private static final int MOST_RETURNED = 100_000;
    /** A client need not say that it has written this much, so only what lies beyond is known to be in memory. */
    private static final int UNREPORTED_BYTES = Subscriber.WINDOW_BYTES / 8;

    private final Subscriber client;
    private final Function<Transaction, CarriedTransaction> transactions;

    private final UnsettledEvents unsettled = new UnsettledEvents();
    /** Outcomes that came while it was not open. */
    private final List<Settlement> late = new ArrayList<>();
    /** A channel's events that it has given back, has settled in an open transaction, or waits for. Only its peer knew of those. */
    private final NavigableSet<Long> returned = new TreeSet<>();

    /** Those that wait for {@link LinkFrame.Synced}. While it is not open, none of them has been asked for. */
    private final Deque<CompletableFuture<WriteOutcome>> syncs = new ArrayDeque<>(0);

    /** The client's numbers of the deliveries that were claimed. */
    private long[] claimed = {};
    /** The client's number of the first delivery after those. */
    private long base;

    private long next;
    private long position = -1;
    private long cutAtMillis;
    private boolean served;

    /** Whether outcomes have gone to a peer that no {@link LinkFrame.Sync} has followed, and whether that one is lost. */
    private boolean unsynced;

    private boolean unsyncedLost;

    private long limit;
    private long highestLimit;
    private boolean drain;
    private long unwrittenBytes;
    /** Of those, what earlier peers have sent. */
    private long staleBytes;

    /** Of the last delivery, which alone can be large. */
    private long paddingBytes;

    private long chargedBytes;
    private long reportedStaleBytes;

    private EndCause endCause = EndCause.NODE;
    private long firstUnsent;

    CarriedSubscriber(Origin origin, Subscriber client, Function<Transaction, CarriedTransaction> transactions) {
        super(origin, client::closed);
        this.transactions = transactions;
        this.client = client;
    }

    @Override
    void attachClient() {
        client.attached(this);
    }

    @Override
    LinkFrame.Open opening(boolean mayCreate, long formerStoreKey) {
        claimed = unsettled.numbers().toArray();
        base = next;
        Attach again = position < 0 ? request : request.withStart(StartPosition.afterId(position));
        if (formerStoreKey != 0 && context.failover != null) {
            again = again.with(Attach.Option.RESUMED);
            again = context.failover.mayHaveMissedEvents(context.nowMillis() - cutAtMillis)
                    ? again.with(Attach.Option.LATE)
                    : again;
        }
        return new LinkFrame.Open(
                number,
                LinkFrame.Role.SUBSCRIBE,
                again,
                target,
                mayCreate,
                formerStoreKey,
                null,
                unsettled.eventIds().toArray(),
                returned.stream().mapToLong(Long::longValue).toArray());
    }

    /** The peer's number for one of the client's. For an old one that was not claimed, it is that of the next that was. */
    private long translate(long delivery) {
        if (delivery >= base) {
            return shift(delivery);
        }
        int place = Arrays.binarySearch(claimed, delivery);
        return place >= 0 ? place : -1 - place;
    }

    private long shift(long delivery) {
        return delivery - base + claimed.length;
    }

    @Override
    void resume(long startsAfter) {
        position = position < 0 && resumes() ? startsAfter : position;
        served = true;
        if (!late.isEmpty()) {
            pass(late, null);
            late.clear();
        }
        syncs.forEach(unused -> context.tell(new LinkFrame.Sync(number)));
        unsynced &= syncs.isEmpty();
        if (isDetached()) {
            finish();
        } else {
            context.tell(new LinkFrame.Flow(number, shift(limit), drain));
        }
    }

    @Override
    void abandon(String reason) {
        syncs.forEach(sync -> sync.complete(WriteOutcome.unknown(reason)));
        syncs.clear();
    }

    private void abandonSyncs() {
        abandon(context.peer.name() + " was lost before it had synced the outcomes");
    }

    @Override
    public CompletableFuture<WriteOutcome> syncSettlements() {
        var sync = new CompletableFuture<WriteOutcome>();
        context.execute(() -> {
            syncs.add(sync);
            if (hasEnded() || unsyncedLost) {
                abandonSyncs();
            } else if (isOpen()) {
                context.tell(new LinkFrame.Sync(number));
            }
            unsynced = false;
            unsyncedLost = false;
        });
        return sync;
    }

    @Override
    void interrupt() {
        if (served) {
            abandonSyncs();
            unsyncedLost |= unsynced;
        }
        staleBytes = unwrittenBytes;
        recharge();
        cutAtMillis = served ? context.nowMillis() : cutAtMillis;
        served = false;
    }

    @Override
    void receive(LinkFrame.OfLink frame) {
        if (frame instanceof LinkFrame.Deliver deliver) {
            deliver(deliver.deliveries());
        } else if (frame instanceof LinkFrame.Postponed postponed) {
            returned.add(postponed.eventId());
        } else if (frame instanceof LinkFrame.Synced synced) {
            Optional.ofNullable(syncs.poll()).ifPresent(sync -> sync.complete(synced.outcome()));
        } else if (frame instanceof LinkFrame.Drained drained) {
            long asked = drained.limit() - claimed.length + base;
            if (drain && asked == limit) {
                drain = false;
                limit = next;
            }
            client.drained(asked);
        }
    }

    private void deliver(List<Delivery> deliveries) {
        check(
                next + deliveries.size() <= highestLimit && unwrittenBytes - staleBytes <= 2L * Subscriber.WINDOW_BYTES,
                "a delivery is beyond its credit or window");
        long firstNew = next;
        deliveries.forEach(this::note);
        handle.addMessages(deliveries.size());
        recharge();
        // Only a clustered store always keeps to this node's room for deliveries.
        if (!resumes() && unwrittenBytes > 2L * Subscriber.WINDOW_BYTES && context.memory.own.isSpent()) {
            context.tell(new LinkFrame.Detach(number, EndCause.NODE, firstNew));
            close(LinkError.overLimit(
                    "this node has no memory for a message that came through " + context.peer.name()));
        } else {
            client.deliver(deliveries);
        }
    }

    private void note(Delivery delivery) {
        boolean notice = delivery.isNotice();
        if (resumes()) {
            unsettled.add(notice ? -1 - delivery.eventId() : delivery.eventId());
        }
        next++;
        unwrittenBytes += delivery.message().size();
        paddingBytes = HeapFootprint.padding(delivery.message());
        if (position >= 0) {
            if (!notice && !returned.isEmpty()) {
                returned.remove(delivery.eventId());
            }
            // A reset goes back, and an event that comes again does not.
            position = notice ? delivery.eventId() : Math.max(position, delivery.eventId());
        }
    }

    private void recharge() {
        boolean holds = !hasEnded() && unwrittenBytes > UNREPORTED_BYTES;
        long bytes = holds ? unwrittenBytes - UNREPORTED_BYTES + paddingBytes : 0;
        if (bytes != chargedBytes) {
            context.memory.own.charge(bytes - chargedBytes);
            chargedBytes = bytes;
        }
        long stale = holds ? Math.max(0, staleBytes - UNREPORTED_BYTES) : 0;
        if (stale != reportedStaleBytes) {
            context.memory.addStaleBytes(stale - reportedStaleBytes);
            reportedStaleBytes = stale;
        }
    }

    @Override
    void release() {
        recharge();
    }

    @Override
    public void flow(long newLimit, boolean wantsDrain) {
        context.execute(() -> {
            limit = newLimit;
            highestLimit = Math.max(highestLimit, limit);
            handle.setLimit(limit);
            drain = wantsDrain;
            if (isOpen()) {
                context.tell(new LinkFrame.Flow(number, shift(limit), drain));
            }
        });
    }

    @Override
    public void written(long bytes) {
        context.execute(() -> {
            long stale = Math.min(bytes, staleBytes);
            staleBytes -= stale;
            unwrittenBytes -= bytes;
            recharge();
            if (isOpen() && bytes > stale) {
                context.tell(new LinkFrame.Written(number, bytes - stale));
            }
        });
    }

    @Override
    public void settle(List<Settlement> settlements) {
        context.execute(() -> settleOutright(settlements));
    }

    private void settleOutright(List<Settlement> settlements) {
        if (isOpen()) {
            pass(settlements, null);
        } else if (!hasEnded()) {
            late.addAll(settlements);
        }
    }

    @Override
    public boolean isOnOtherNode() {
        return target != null;
    }

    @Override
    public boolean settlesInTransactions() {
        return isTransactional();
    }

    @Override
    public void settle(List<Settlement> settlements, Transaction transaction) {
        CarriedTransaction work = transactions.apply(transaction);
        context.execute(() -> {
            if (!isOpen()) {
                work.doom(context.cutOff());
            }
            if (work.enlist() != LinkFrame.NO_TRANSACTION) {
                pass(settlements, work);
            } else {
                // Not sooner, or the client would get them again and again in this transaction.
                work.whenOver(committed -> settleOutright(settlements.stream()
                        .map(it -> new Settlement(it.first(), it.count(), Outcome.INTERRUPTED, null))
                        .toList()));
            }
        });
    }

    private void pass(List<Settlement> settlements, @Nullable CarriedTransaction work) {
        unsynced |= work == null;
        List<Settlement> translated = new ArrayList<>(settlements.size());
        for (Settlement run : settlements) {
            long end = Math.min(next, run.first() + run.count());
            handle.addSettled(run.count());
            if (resumes()) {
                noteReturned(
                        LongStream.range(run.first(), end)
                                .map(unsettled::settle)
                                .toArray(),
                        run.outcome(),
                        work);
            }
            long first = translate(run.first());
            translated.add(new Settlement(first, (int) (translate(end) - first), run.outcome(), run.reason()));
        }
        context.tell(new LinkFrame.Settle(number, work == null ? LinkFrame.NO_TRANSACTION : work.enlist(), translated));
    }

    private void noteReturned(long[] eventIds, Outcome outcome, @Nullable CarriedTransaction work) {
        boolean returns = outcome.returnsToSameLink();
        if (position < 0 || (!returns && work == null)) {
            return;
        }
        Arrays.stream(eventIds).filter(id -> id > 0).forEach(returned::add);
        // Those that have gone, or reached the delivery limit, never come again.
        while (returned.size() > MOST_RETURNED) {
            returned.pollFirst();
        }
        if (!returns && work != null) {
            work.whenOver(
                    committed -> Arrays.stream(eventIds).filter(id -> committed).forEach(returned::remove));
        }
    }

    @Override
    public void detach(EndCause cause, long unsentFrom) {

        context.execute(() -> {
            leave();
            endCause = cause;
            firstUnsent = Math.min(unsentFrom, next);
            if (isOpen()) {
                finish();
            }
        });
    }

    private void finish() {
        abandon("the link ended before its outcomes were synced");
        context.tell(new LinkFrame.Detach(number, endCause, translate(firstUnsent)));
        end();
    }

    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe() {
        if (request.subscription() == null) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return handle.ended()
                .thenCompose(unused -> context.peer.unsubscribe(request, target))
                .exceptionally(failure -> Optional.of(LinkError.internal(
                        String.valueOf(requireNonNull(failure.getCause()).getMessage()))));
    }
}
