package io.trunkline.cluster.internal.failover;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.spi.catalog.JournalCatalog;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.protocol.HeapFootprint;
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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Hides a change of leader from a subscriber. On a channel it resumes after the last event. What the client has not settled
 * it claims from the next leader, as the first deliveries of the new link, whose numbers it translates.
 */
final class FailoverSubscriber extends FailoverLink implements Subscriber.Outlet {
    private static final int MOST_RETURNED = 100_000;
    /** A client need not say that it has written this much, so only what lies beyond is known to be in memory. */
    private static final int UNREPORTED_BYTES = Subscriber.WINDOW_BYTES / 8;

    private static final String SYNC_LOST =
            "the leader of the clustered stores was lost before it had synced the outcomes";
    private final Subscriber client;
    private final Function<Transaction, FailoverTransaction> transactions;
    private final BiFunction<String, Attach.SubscriptionName, CompletableFuture<Optional<LinkError>>> unsubscribe;
    private final UnsettledEvents unsettled = new UnsettledEvents();
    /** Outcomes that came while it was not open. */
    private final List<Settlement> late = new ArrayList<>();
    /** A channel's events that it has given back, has settled in an open transaction, or waits for. Only its leader knew of those. */
    private final NavigableSet<Long> returned = new TreeSet<>();

    /** Those that wait for {@link GatewayFrame.Synced}. While it is not open, none of them has been asked for. */
    private final Deque<CompletableFuture<WriteOutcome>> syncs = new ArrayDeque<>(0);

    /** The client's numbers of the deliveries that were claimed. */
    private long[] claimed = {};
    /** The client's number of the first delivery after those. */
    private long base;

    private long next;
    private long position = -1;
    private long cutAtMillis;
    private boolean served;

    /** Whether outcomes have gone to a leader that no {@link GatewayFrame.Sync} has followed, and whether that one is lost. */
    private boolean unsynced;

    private boolean unsyncedLost;

    private long limit;
    private boolean drain;
    private long unwrittenBytes;
    /** Of those, what earlier leaders have sent. */
    private long staleBytes;

    /** Of the last delivery, which alone can be large. */
    private long paddingBytes;

    private long chargedBytes;
    private long reportedStaleBytes;

    private EndCause endCause = EndCause.NODE;
    private long firstUnsent;

    FailoverSubscriber(
            LinkContext context,
            long number,
            Attach request,
            Subscriber client,
            Map<Long, FailoverLink> links,
            Function<Transaction, FailoverTransaction> transactions,
            BiFunction<String, Attach.SubscriptionName, CompletableFuture<Optional<LinkError>>> unsubscribe) {
        super(context, number, request, client, links);
        this.transactions = transactions;
        this.unsubscribe = unsubscribe;
        this.client = client;
    }

    @Override
    void attachClient() {
        client.attached(this);
    }

    @Override
    GatewayFrame.Open opening(boolean mayCreate, long formerStoreKey) {
        claimed = unsettled.numbers().toArray();
        base = next;
        Attach again = position < 0 ? request : request.withStart(StartPosition.afterId(position));
        if (formerStoreKey != 0) {
            again = again.with(Attach.Option.RESUMED);
            again = JournalCatalog.mayHaveMissedEvents(uplink.nowMillis() - cutAtMillis)
                    ? again.with(Attach.Option.LATE)
                    : again;
        }
        return new GatewayFrame.Open(
                number,
                again,
                mayCreate,
                formerStoreKey,
                null,
                unsettled.eventIds().toArray(),
                returned.stream().mapToLong(Long::longValue).toArray());
    }

    /** The leader's number for one of the client's. For an old one that was not claimed, it is that of the next that was. */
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
        position = position < 0 ? startsAfter : position;
        served = true;
        if (!late.isEmpty()) {
            pass(late, null);
            late.clear();
        }
        syncs.forEach(unused -> uplink.tell(new GatewayFrame.Sync(number)));
        unsynced &= syncs.isEmpty();
        if (isDetached()) {
            finish();
        } else {
            uplink.tell(new GatewayFrame.Flow(number, shift(limit), drain));
        }
    }

    @Override
    void abandon(String reason) {
        syncs.forEach(sync -> sync.complete(WriteOutcome.unknown(reason)));
        syncs.clear();
    }

    @Override
    public CompletableFuture<WriteOutcome> syncSettlements() {
        var sync = new CompletableFuture<WriteOutcome>();
        uplink.execute(() -> {
            syncs.add(sync);
            if (gone.isDone() || unsyncedLost) {
                abandon(SYNC_LOST);
            } else if (isOpen()) {
                uplink.tell(new GatewayFrame.Sync(number));
            }
            unsynced = false;
            unsyncedLost = false;
        });
        return sync;
    }

    @Override
    void interrupt() {
        if (served) {
            abandon(SYNC_LOST);
            unsyncedLost |= unsynced;
        }
        staleBytes = unwrittenBytes;
        recharge();
        cutAtMillis = served ? uplink.nowMillis() : cutAtMillis;
        served = false;
    }

    @Override
    void receive(GatewayFrame.OfLink frame) {
        if (frame instanceof GatewayFrame.Deliver deliver) {
            deliver.deliveries().forEach(this::note);
            recharge();
            client.deliver(deliver.deliveries());
        } else if (frame instanceof GatewayFrame.Postponed postponed) {
            returned.add(postponed.eventId());
        } else if (frame instanceof GatewayFrame.Synced synced) {
            Optional.ofNullable(syncs.poll()).ifPresent(sync -> sync.complete(synced.outcome()));
        } else if (frame instanceof GatewayFrame.Drained drained) {
            long asked = drained.limit() - claimed.length + base;
            if (drain && asked == limit) {
                drain = false;
                limit = next;
            }
            client.drained(asked);
        }
    }

    private void note(Delivery delivery) {
        boolean notice = delivery.isNotice();
        unsettled.add(notice ? -1 - delivery.eventId() : delivery.eventId());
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
            context.memory.charge(bytes - chargedBytes);
            chargedBytes = bytes;
        }
        long stale = holds ? Math.max(0, staleBytes - UNREPORTED_BYTES) : 0;
        if (stale != reportedStaleBytes) {
            context.addStaleBytes(stale - reportedStaleBytes);
            reportedStaleBytes = stale;
        }
    }

    @Override
    void release() {
        recharge();
    }

    @Override
    public void flow(long newLimit, boolean wantsDrain) {
        uplink.execute(() -> {
            limit = newLimit;
            drain = wantsDrain;
            if (isOpen()) {
                uplink.tell(new GatewayFrame.Flow(number, shift(limit), drain));
            }
        });
    }

    @Override
    public void written(long bytes) {
        uplink.execute(() -> {
            long stale = Math.min(bytes, staleBytes);
            staleBytes -= stale;
            unwrittenBytes -= bytes;
            recharge();
            if (isOpen() && bytes > stale) {
                uplink.tell(new GatewayFrame.Written(number, bytes - stale));
            }
        });
    }

    @Override
    public void settle(List<Settlement> settlements) {
        uplink.execute(() -> settleOutright(settlements));
    }

    private void settleOutright(List<Settlement> settlements) {
        if (isOpen()) {
            pass(settlements, null);
        } else if (!gone.isDone()) {
            late.addAll(settlements);
        }
    }

    @Override
    public boolean settlesInTransactions() {
        return true;
    }

    @Override
    public void settle(List<Settlement> settlements, Transaction transaction) {
        FailoverTransaction work = transactions.apply(transaction);
        uplink.execute(() -> {
            if (!isOpen()) {
                work.doom(GatewayFrame.Commit.CUT_OFF);
            }
            if (work.enlist() != GatewayFrame.NO_TRANSACTION) {
                pass(settlements, work);
            } else {
                // Not sooner, or the client would get them again and again in this transaction.
                work.whenOver(committed -> settleOutright(settlements.stream()
                        .map(it -> new Settlement(it.first(), it.count(), Outcome.INTERRUPTED, null))
                        .toList()));
            }
        });
    }

    private void pass(List<Settlement> settlements, @Nullable FailoverTransaction work) {
        unsynced |= work == null;
        List<Settlement> translated = new ArrayList<>(settlements.size());
        for (Settlement run : settlements) {
            long end = Math.min(next, run.first() + run.count());
            long[] eventIds =
                    LongStream.range(run.first(), end).map(unsettled::settle).toArray();
            if (position >= 0) {
                noteReturned(eventIds, run.outcome(), work);
            }
            long first = translate(run.first());
            translated.add(new Settlement(first, (int) (translate(end) - first), run.outcome(), run.reason()));
        }
        uplink.tell(new GatewayFrame.Settle(
                number, work == null ? GatewayFrame.NO_TRANSACTION : work.enlist(), translated));
    }

    private void noteReturned(long[] eventIds, Outcome outcome, @Nullable FailoverTransaction work) {
        boolean returns = outcome.returnsToSameLink();
        if (!returns && work == null) {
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

        uplink.execute(() -> {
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
        uplink.tell(new GatewayFrame.Detach(number, endCause, translate(firstUnsent)));
        end();
    }

    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe() {
        Attach.Membership membership = request.subscription();
        if (membership == null) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return gone.thenCompose(unused -> unsubscribe.apply(request.address(), membership.name()))
                .exceptionally(failure -> Optional.of(LinkError.internal(
                        String.valueOf(requireNonNull(failure.getCause()).getMessage()))));
    }
}
