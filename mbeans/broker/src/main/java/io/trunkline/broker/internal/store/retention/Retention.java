package io.trunkline.broker.internal.store.retention;

import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.deadletter.DeadEventMover;
import io.trunkline.broker.internal.store.runtime.StoreCounters;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.messaging.spi.runtime.Lanes;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Ends a store's events when their time is up, their room is needed, or nobody wants them any more.
 *
 * <p>A channel's event counts as consumed once a subscriber has been sent it and no subscription waits for it. A
 * channel's TTL and {@code drop-oldest} exist to bound a store, so they do not fill the default dead-letter queue.
 */
public final class Retention {

    /** So that a mass expiry leaves the lane's other work its turn. */
    private static final int MOST_PER_TURN = 20_000;

    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final DeadEventMover deadEvents;
    private final StoreCounters counters;
    private final EventLog events;
    private long agedThrough;
    private long sweptThrough;

    /** No subscriber needs an event up to this one, unless it is {@link EventSlot#isWanted()}. */
    private long releasedThrough;

    public Retention(
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            DeadEventMover deadEvents,
            StoreCounters counters) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.deadEvents = deadEvents;
        this.counters = counters;
        events = state.events;
    }

    /** Returns whether the event has ended now; its slot is void then. What a consumer holds ends when it comes back. */
    public boolean expireIfDue(EventSlot event) {
        boolean due = state.hasExpired(event, turns.nowMillis()) && !event.isHeld() && !event.isDeparting();
        if (due) {
            lose(event.id(), Loss.EXPIRED, null);
        }
        return due;
    }

    /** Returns whether more may be due. */
    public boolean expire() {
        List<Long> due = events.expiring(turns.nowMillis(), MOST_PER_TURN);
        for (long eventId : due) {
            Optional.ofNullable(events.find(eventId)).ifPresent(this::expireIfDue);
        }
        long ttlMillis = state.settings().ttlMillis();
        for (int left = MOST_PER_TURN; left > 0; left--) {
            EventSlot oldest = ttlMillis == 0 ? null : events.after(agedThrough);
            if (oldest == null || oldest.storedAtMillis() + ttlMillis > turns.nowMillis()) {
                return due.size() >= MOST_PER_TURN;
            }
            agedThrough = oldest.id();
            expireIfDue(oldest);
        }
        return true;
    }

    /** Follows a dispatch, so that even a capacity of one costs a waiting subscriber no event. */
    public void sweepEvicted() {
        long through = Math.min(state.evictedThrough(), commits.committedId());
        while (sweptThrough < through) {
            Lanes.countStep(turns.lane());
            EventSlot event = events.after(sweptThrough);
            sweptThrough = event == null ? through : Math.min(event.id(), through);
            if (event != null && event.id() <= through && !event.isHeld()) {
                lose(event.id(), Loss.CAPACITY, null);
            }
        }
    }

    public void lose(long eventId, Loss loss, @Nullable String detail) {
        EventSlot event = events.find(eventId);
        if (event == null || event.isDeparting()) {
            return;
        }
        boolean unconsumed = !event.isReplaced() && (event.isWanted() || !state.wasConsumed(eventId));
        if (unconsumed && noteLoss(loss, isKeptByDefault(event, loss))) {
            deadEvents.add(eventId, loss, detail);
        } else {
            commits.apply(new StoreRecord.Remove(eventId));
        }
    }

    /**
     * A channel's TTL and any store's dropping of its oldest are there to bound it, so what they remove would only make
     * the default dead-letter queue grow in its place.
     */
    private boolean isKeptByDefault(EventSlot event, Loss loss) {
        if (loss != Loss.EXPIRED) {
            return loss != Loss.CAPACITY;
        }
        return state.settings().isQueue()
                || (event.isWanted() && event.expiresAtMillis() != 0 && event.expiresAtMillis() <= turns.nowMillis());
    }

    /** Returns whether a dead-letter queue is to get the event. One that the operator has named gets all. */
    public boolean noteLoss(Loss loss, boolean keptByDefault) {
        counters.lost.merge(loss, 1L, Long::sum);
        boolean kept = (keptByDefault
                        ? state.settings().effectiveDeadStore()
                        : state.settings().namedDeadStore())
                .isPresent();
        counters.drops.add(loss, kept ? 0 : 1);
        return kept;
    }

    /** Returns how many events it removed. */
    public long purge(long firstId, long lastId) {
        return removeAll(firstId, lastId, Loss.REMOVED);
    }

    private long removeAll(long firstId, long lastId, Loss reason) {
        long through = Math.min(lastId, commits.committedId());
        long removed = 0;
        for (EventSlot event = events.after(Math.max(firstId, 1) - 1); event != null && event.id() <= through; ) {
            Lanes.countStep(turns.lane());
            long eventId = event.id();
            boolean spared = event.isDeparting() && !(reason == Loss.REMOVED && deadEvents.isStuck());
            if (!spared && !event.isReplaced()) {
                commits.apply(new StoreRecord.Remove(eventId));
                removed++;
            }
            event = events.after(eventId);
        }
        counters.drops.add(reason, removed);
        return removed;
    }

    /** For a queue that keeps events only while it has a consumer. */
    public void dropAll() {
        removeAll(1, Long.MAX_VALUE, Loss.NO_CONSUMER);
    }

    public long releasedThrough() {
        return releasedThrough;
    }

    /**
     * For a channel that keeps events only for its subscribers, who have all passed this event.
     *
     * @param unread whether it has no plain subscriber, so that an event which nobody has consumed counts as dropped
     */
    public void release(long throughId, boolean unread) {
        long eventId = releasedThrough;
        releasedThrough = Math.max(releasedThrough, throughId);
        for (EventSlot event; (event = events.after(eventId)) != null && event.id() <= releasedThrough; ) {
            Lanes.countStep(turns.lane());
            eventId = event.id();
            if (unread && !event.isWanted() && !event.isDeparting() && !state.wasConsumed(eventId)) {
                counters.drops.add(Loss.NO_CONSUMER, 1);
            }
            drop(event);
        }
    }

    /** One that has to stay for now is noted as consumed, so that its later end is not counted as a drop. */
    public void consumedBySubscription(long eventId) {
        if (eventId > releasedThrough && state.settings().keepsOnDemand()) {
            commits.apply(new StoreRecord.Consume(eventId, eventId));
        }
        dropIfUnwanted(eventId);
    }

    /** For an event that a subscription, or a subscriber that had put it off, is done with. */
    public void dropIfUnwanted(long eventId) {
        if (eventId <= releasedThrough && state.settings().keepsOnDemand()) {
            Optional.ofNullable(events.find(eventId)).ifPresent(this::drop);
        }
    }

    private void drop(EventSlot event) {
        if (!event.isWanted() && !event.isDeparting()) {
            commits.apply(new StoreRecord.Remove(event.id()));
        }
    }
}
