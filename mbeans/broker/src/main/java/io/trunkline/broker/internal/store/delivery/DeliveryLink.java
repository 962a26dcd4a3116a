package io.trunkline.broker.internal.store.delivery;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.body.DeliveryBatch;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.link.UnsettledEvents;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The store's end of a subscriber's link: its credit, its window of bytes, and what it has yet to settle. */
public final class DeliveryLink implements Subscriber.Outlet {
    /** Stands for a delivery of an earlier link, whose event has gone or is with another consumer. */
    public static final long FORFEITED = Long.MAX_VALUE;

    private static final int MOST_UNSETTLED = 1_000_000;

    /** What a link may have on its way even while others have used up the node's share. */
    private static final int ASSURED_BYTES = Subscriber.WINDOW_BYTES / 8;

    /** Whoever chooses this link's events. To it, a notice has the negative of the next event's id. */
    public interface EventSource {
        default long position() {
            return -1;
        }

        /** The link may have room again. */
        void wake();

        void settled(long eventId, Outcome outcome, @Nullable String reason);

        DeliveryAttempts attempts(long eventId);

        /** It is settled in a transaction, and will be {@link #settled} or taken back, also after the link's end. */
        void enlisted(long eventId);

        void takeBack(long eventId, FailedBatch batch);

        /** Events that the link had taken, ending with this one, were removed before they could be read back. */
        default void vanished(long lastEventId) {}

        /** May be called from any thread. */
        default CompletableFuture<Optional<LinkError>> unsubscribe() {
            return CompletableFuture.completedFuture(Optional.empty());
        }

        /**
         * The link has ended, holding these events; the {@code unsent} ones never reached the client.
         *
         * @param mayReturn whether its node was cut off from the leader, and may attach it again
         */
        void ended(long[] delivered, long[] unsent, EndCause cause, boolean mayReturn);
    }

    /** The store's part in a transaction, which holds settlements until that ends. */
    public interface Enlistment {
        void settle(DeliveryLink link, long eventId, Outcome outcome, @Nullable String reason);

        /** The transaction must fail. */
        void setRollbackOnly(LinkError reason);
    }

    public final EventSource source;
    private final UnsettledEvents unsettled = new UnsettledEvents();
    private final DeliveryLinks links;
    private final StoreState state;
    private final StoreTurns turns;
    private final Attach request;
    private final Subscriber subscriber;
    private final @Nullable MemoryBudget remoteOutgoing;

    private final Deque<DeliveryBatch> loading = new ArrayDeque<>();
    private @Nullable DeliveryBatch filling;
    private int lastCount;
    private long limit;
    private long taken;
    private long delivered;

    /** Its deliveries that are settled in open transactions. */
    private long enlisted;

    private long unwrittenBytes;
    private long pinnedBytes;
    private long chargedBytes;
    private boolean awaitsMemory;
    private boolean drain;
    private boolean closed;

    DeliveryLink(DeliveryLinks links, Attach request, Subscriber subscriber, EventSource source) {
        this.links = links;
        state = links.state;
        turns = links.turns;
        this.request = request;
        this.subscriber = subscriber;
        remoteOutgoing = subscriber.outgoing();
        this.source = source;
    }

    /** Counts one of {@link Subscriber#holding()} as delivered. */
    public void adopt(long eventId) {
        unsettled.add(eventId);
        taken++;
        delivered++;
    }

    @Override
    public long position() {
        return source.position();
    }

    @Override
    public void flow(long newLimit, boolean wantsDrain) {
        turns.execute(() -> {
            limit = newLimit;
            drain = wantsDrain;
            source.wake();
        });
    }

    @Override
    public void written(long bytes) {
        turns.execute(() -> {
            unwrittenBytes -= bytes;
            unpin(bytes);
            awaitsMemory = false;
            source.wake();
        });
    }

    @Override
    public void settle(List<Settlement> settlements) {
        turns.execute(() -> settleAll(settlements, null));
    }

    @Override
    public boolean settlesInTransactions() {
        return true;
    }

    @Override
    public void settle(List<Settlement> settlements, Transaction transaction) {
        Enlistment branch = links.transactions.apply(transaction);
        turns.execute(() -> {
            if (closed) {
                // Its events have gone back, and another consumer may have them by now.
                branch.setRollbackOnly(
                        LinkError.stopped("a link from " + state.label() + " was closed before it had settled"));
            }
            settleAll(settlements, branch);
        });
    }

    private void settleAll(List<Settlement> settlements, @Nullable Enlistment branch) {
        if (closed) {
            return;
        }
        for (Settlement run : settlements) {
            for (long number = run.first(); number < Math.min(delivered, run.first() + run.count()); number++) {
                long eventId = unsettled.settle(number);
                if (eventId == FORFEITED && branch != null) {
                    branch.setRollbackOnly(LinkError.stopped(
                            "an event of " + state.label() + " went to another consumer when the leader changed"));
                } else if (eventId != UnsettledEvents.NONE && branch == null) {
                    source.settled(eventId, run.outcome(), run.reason());
                } else if (eventId != UnsettledEvents.NONE && branch != null) {
                    branch.settle(this, eventId, run.outcome(), run.reason());
                }
            }
        }
        source.wake();
    }

    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe() {
        return source.unsubscribe();
    }

    public void enlist(long eventId) {
        enlisted++;
        source.enlisted(eventId);
    }

    /** The transaction of one such delivery has ended. */
    public void delist() {
        if (--enlisted == 0) {
            source.wake();
        }
    }

    /** Whether a failure of its client now could be the fault of an event that it has had. */
    boolean isOccupied() {
        return enlisted + holding() > 0;
    }

    @Override
    public CompletableFuture<WriteOutcome> syncSettlements() {
        return turns.<WriteOutcome>ask(answer -> links.afterDeadEventMoves.execute(() -> links.commits.afterFullSync(
                        doubt -> answer.complete(doubt == null ? WriteOutcome.ACCEPTED : WriteOutcome.unknown(doubt)))))
                .exceptionally(failure -> WriteOutcome.unknown(StoreTurns.textOf(failure)));
    }

    @Override
    public void detach(EndCause cause, long firstUnsent) {
        turns.execute(() -> end(cause, firstUnsent, cause == EndCause.NODE && state.clustered));
    }

    public void close(LinkError error) {
        if (!closed) {
            subscriber.closed(error);
            end(EndCause.NODE, delivered, false);
        }
    }

    /** Its store has failed, and so takes nothing back. */
    void abort(LinkError error) {
        closed = true;
        unpin(pinnedBytes);
        subscriber.closed(error);
    }

    private void end(EndCause cause, long firstUnsent, boolean mayReturn) {
        if (closed) {
            return;
        }
        closed = true;
        links.remove(this);
        unpin(pinnedBytes);
        LongStream stillHere = Stream.concat(loading.stream(), Stream.ofNullable(filling))
                .flatMap(bodies -> bodies.deliveries().stream())
                .mapToLong(Delivery::eventId);
        LongStream onTheirWay = LongStream.range(firstUnsent, delivered)
                .map(unsettled::settle)
                .filter(id -> id != UnsettledEvents.NONE);
        long[] unsent = LongStream.concat(onTheirWay, stillHere).toArray();
        source.ended(unsettled.eventIds().toArray(), unsent, cause, mayReturn);
    }

    /**
     * Lets go of up to these bytes, and brings the node's count up to date. A client need not report less than the assured
     * bytes as written, so that much counts as nothing: idle links would hold it for ever.
     */
    private void unpin(long bytes) {
        pinnedBytes -= Math.min(bytes, pinnedBytes);
        long change = (pinnedBytes > ASSURED_BYTES ? pinnedBytes : 0) - chargedBytes;
        if (change != 0) {
            links.outgoing.charge(change);
            if (remoteOutgoing != null) {
                remoteOutgoing.charge(change);
            }
            chargedBytes += change;
        }
    }

    public long credit() {
        return Math.max(0, limit - taken);
    }

    /** Unsettled, or still being read. */
    public long holding() {
        return unsettled.size() + taken - delivered;
    }

    private boolean awaitsClient() {
        return unwrittenBytes >= Subscriber.WINDOW_BYTES;
    }

    public boolean hasRoom() {
        return !closed && taken < limit && !awaitsClient() && unsettled.size() < MOST_UNSETTLED;
    }

    /** The first event that it has taken in turn and not had the outcome of. */
    public long oldestTaken() {
        long oldest = unsettled.oldest() == UnsettledEvents.NONE ? Long.MAX_VALUE : Math.abs(unsettled.oldest());
        for (DeliveryBatch bodies : loading) {
            oldest = Math.min(oldest, bodies.lowestId());
        }
        return oldest;
    }

    /** Whether it has taken events that are not in memory yet. */
    public boolean isLoading() {
        return !loading.isEmpty() || (filling != null && !filling.isWhole());
    }

    /**
     * Takes the event, or a delta in its place. Returns false if there is no memory for it now. A body that the store may
     * let go of meanwhile is charged here.
     */
    public boolean take(EventSlot event, @Nullable Message delta, int deliveryCount) {
        int size = delta == null ? event.size() : delta.size();
        if (event.isOnDisk()
                || event.isPaged()
                || !(state.settings().isQueue() || state.settings().keepsOnDemand())) {
            boolean assured = pinnedBytes <= ASSURED_BYTES && size <= ASSURED_BYTES;
            awaitsMemory =
                    !assured && (links.outgoing.isSpent() || (remoteOutgoing != null && remoteOutgoing.isSpent()));
            if (awaitsMemory) {
                return false;
            }
            pinnedBytes += size;
            if (pinnedBytes - chargedBytes > ASSURED_BYTES) {
                unpin(0);
            }
        }
        fill(size).add(event, delta == null ? event.body() : delta, deliveryCount, turns.nowMillis());
        return true;
    }

    /** The position is where a subscriber who has got this far would resume. */
    public void takeNotice(long position, Message notice) {
        fill(notice.size()).addNotice(position, notice);
    }

    private DeliveryBatch fill(int bytes) {
        filling = filling == null ? new DeliveryBatch(lastCount) : filling;
        taken++;
        unwrittenBytes += bytes;
        return filling;
    }

    /**
     * Sends what it has taken. {@code dry} says that nothing more is there for it. What is {@code fenced} leaves only
     * once this turn's batch is committed.
     */
    public void send(boolean dry, boolean fenced) {
        DeliveryBatch bodies = filling;
        filling = null;
        if (bodies != null && !closed) {
            int count = bodies.count();
            long bytes = bodies.bytes();
            lastCount = count;
            boolean fromDisk = !bodies.isWhole();
            loading.add(bodies);
            if (fenced) {
                fence(bodies);
            }
            Runnable loaded = () -> {
                loaded(count - bodies.count(), bytes - bodies.bytes());
                if (bodies.lastGoneId() != 0) {
                    source.vanished(bodies.lastGoneId());
                }
                if (fromDisk) {
                    source.wake();
                }
            };
            links.loader.load(bodies, loaded, this::failed);
        }
        if (drain && !closed && loading.isEmpty() && (dry || taken >= limit)) {
            drain = false;
            subscriber.drained(limit);
            limit = taken;
        }
    }

    private void fence(DeliveryBatch bodies) {
        bodies.fenced = true;
        links.commits.afterSync(() -> {
            if (!closed) {
                bodies.fenced = false;
                loaded(0, 0);
                source.wake();
            }
        });
    }

    private void loaded(int gone, long goneBytes) {
        if (closed) {
            return;
        }
        taken -= gone;
        unwrittenBytes -= goneBytes;
        unpin(goneBytes);
        while (!loading.isEmpty() && loading.peek().isWhole() && !loading.peek().fenced) {
            List<Delivery> deliveries = loading.remove().deliveries();
            for (Delivery delivery : deliveries) {
                if (delivery.isNotice()) {
                    unsettled.add(-1 - delivery.eventId());
                } else {
                    unsettled.add(delivery.eventId());
                    links.counters.delivered += browses() ? 0 : 1;
                }
            }
            delivered += deliveries.size();

            if (!deliveries.isEmpty()) {
                subscriber.deliver(deliveries);
            }
        }
    }

    void failed(String problem) {
        close(LinkError.internal(state.label() + " cannot read an event back: " + problem));
    }

    public LinkFigures figures(long backlog, String waitsFor) {
        return new LinkFigures(
                request.caller().description(), browses(), credit(), holding(), delivered, backlog, waitsFor);
    }

    private boolean browses() {
        return request.has(Attach.Option.BROWSE) && state.settings().isQueue();
    }

    /** Why it takes nothing now, or nothing. */
    public String hindrance() {
        if (awaitsClient()) {
            return "is not reading from its connection";
        }
        if (unsettled.size() >= MOST_UNSETTLED) {
            return "has left " + MOST_UNSETTLED + " deliveries unsettled, which is the limit";
        }
        if (credit() > 0) {
            return awaitsMemory ? "waits for memory, which clients that do not read are holding" : "";
        }
        return holding() > 0 ? "has no credit, and holds " + holding() + " unsettled events" : "has given no credit";
    }
}
