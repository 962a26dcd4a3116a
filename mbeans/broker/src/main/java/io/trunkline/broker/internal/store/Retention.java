package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.Keying;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.Tombstones;
import io.trunkline.messaging.spi.runtime.Lanes;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Ends a store's events when their time is up, their room is needed, or nobody wants them any more. */
final class Retention {

    /** So that a mass expiry leaves the lane's other work its turn. */
    private static final int MOST_PER_TURN = 20_000;

    /** The newest bodies that stay in memory beside their copy on disk, while anyone is there to get them. */
    private static final long CACHE_BYTES = 8 << 20;

    /** The same for a keyed channel, and as much again for replaced events that subscribers have yet to get. */
    private static final long MOST_HISTORY_BYTES = 64 << 20;

    private final Store store;
    private final EventLog events;
    private final Overflow overflow;
    private long agedThrough;
    private long sweptThrough;

    /** No subscriber needs an event up to this one, unless it is {@link Slot#isWanted()}. */
    private long releasedThrough;

    private int cacheHolders;

    Retention(Store store) {
        this.store = store;
        events = store.state.events;
        overflow = new Overflow(store);
    }

    /** Returns whether the event has ended now; its slot is void then. What a consumer holds ends when it comes back. */
    boolean expireIfDue(Slot event) {
        boolean due = store.state.hasExpired(event, store.nowMillis()) && !event.isHeld() && !event.isDeparting();
        if (due) {
            lose(event.id(), Loss.EXPIRED, null);
        }
        return due;
    }

    /** Returns whether more may be due. */
    boolean expire() {
        List<Long> due = events.expiring(store.nowMillis(), MOST_PER_TURN);
        for (long eventId : due) {
            Optional.ofNullable(events.find(eventId)).ifPresent(this::expireIfDue);
        }
        long ttlMillis = store.settings().ttlMillis();
        for (int left = MOST_PER_TURN; left > 0; left--) {
            Slot oldest = ttlMillis == 0 ? null : events.after(agedThrough);
            if (oldest == null || oldest.storedAtMillis() + ttlMillis > store.nowMillis()) {
                return due.size() >= MOST_PER_TURN;
            }
            agedThrough = oldest.id();
            expireIfDue(oldest);
        }
        return true;
    }

    /** Follows a dispatch, so that even a capacity of one costs a waiting subscriber no event. */
    void sweepEvicted() {
        long through = Math.min(store.state.evictedThrough(), store.commits.committedId());
        while (sweptThrough < through) {
            Lanes.countStep(store.lane());
            Slot event = events.after(sweptThrough);
            sweptThrough = event == null ? through : Math.min(event.id(), through);
            if (event != null && event.id() <= through && !event.isHeld()) {
                lose(event.id(), Loss.CAPACITY, null);
            }
        }
    }

    void lose(long eventId, Loss loss, @Nullable String detail) {
        Slot event = events.find(eventId);
        if (event == null || event.isDeparting()) {
            return;
        }
        boolean unconsumed = !event.isReplaced() && (event.isWanted() || !store.state.wasConsumed(eventId));
        if (unconsumed && noteLoss(loss, isKeptByDefault(event, loss))) {
            store.deadEvents.add(eventId, loss, detail);
        } else {
            store.commits.apply(new StoreRecord.Remove(eventId));
        }
    }

    /**
     * A channel's TTL and any store's dropping of its oldest are there to bound it, so what they remove would only make
     * the default dead event store grow in its place.
     */
    private boolean isKeptByDefault(Slot event, Loss loss) {
        if (loss != Loss.EXPIRED) {
            return loss != Loss.CAPACITY;
        }
        return store.settings().isQueue()
                || (event.isWanted() && event.expiresAtMillis() != 0 && event.expiresAtMillis() <= store.nowMillis());
    }

    /** Returns whether a dead event store is to get the event. One that the operator has named gets all. */
    boolean noteLoss(Loss loss, boolean keptByDefault) {
        store.tally.lost.merge(loss, 1L, Long::sum);
        boolean kept = (keptByDefault
                        ? store.settings().effectiveDeadStore()
                        : store.settings().namedDeadStore())
                .isPresent();
        store.drops.add(loss, kept ? 0 : 1);
        return kept;
    }

    /** Removes an event that cannot be read back. The journal keeps what is left of it. */
    void setAside(long eventId, String damage) {
        if (events.find(eventId) != null) {
            store.drops.addDamaged(store.label(), eventId, damage);
            store.commits.apply(new StoreRecord.Remove(eventId));
        }
    }

    /** Returns how many events it removed. */
    long purge(long firstId, long lastId) {
        return removeAll(firstId, lastId, Loss.REMOVED);
    }

    private long removeAll(long firstId, long lastId, Loss reason) {
        long through = Math.min(lastId, store.commits.committedId());
        long removed = 0;
        for (Slot event = events.after(Math.max(firstId, 1) - 1); event != null && event.id() <= through; ) {
            Lanes.countStep(store.lane());
            long eventId = event.id();
            boolean spared = event.isDeparting() && !(reason == Loss.REMOVED && store.deadEvents.isStuck());
            if (!spared && !event.isReplaced()) {
                store.commits.apply(new StoreRecord.Remove(eventId));
                removed++;
            }
            event = events.after(eventId);
        }
        store.drops.add(reason, removed);
        return removed;
    }

    /** For a store that keeps events only for those attached to it. */
    void dropUnwanted() {
        if (store.awaitsLinks()) {
            return;
        }
        if (store.settings().isQueue()) {
            if (store.consumers.isEmpty()) {
                removeAll(1, Long.MAX_VALUE, Loss.NO_CONSUMER);
            }
            return;
        }
        long passedByAll;
        do {
            long eventId = releasedThrough;
            passedByAll = Math.max(releasedThrough, store.readers.oldestNeeded() - 1);
            releasedThrough =
                    Math.max(releasedThrough, Math.min(passedByAll, store.readers.oldestNeededOnReturn() - 1));
            for (Slot event; (event = events.after(eventId)) != null && event.id() <= releasedThrough; ) {
                Lanes.countStep(store.lane());
                eventId = event.id();
                if (store.readers.isEmpty()
                        && !event.isWanted()
                        && !event.isDeparting()
                        && !store.state.wasConsumed(eventId)) {
                    store.drops.add(Loss.NO_CONSUMER, 1);
                }
                drop(event);
            }
        } while (overflow.closeOne(passedByAll));
    }

    /** One that has to stay for now is noted as consumed, so that its later end is not counted as a drop. */
    void consumedBySubscription(long eventId) {
        if (eventId > releasedThrough && store.settings().keepsOnDemand()) {
            store.commits.apply(new StoreRecord.Consume(eventId, eventId));
        }
        dropIfUnwanted(eventId);
    }

    /** For an event that a subscription, or a subscriber that had put it off, is done with. */
    void dropIfUnwanted(long eventId) {
        if (eventId <= releasedThrough && store.settings().keepsOnDemand()) {
            Optional.ofNullable(events.find(eventId)).ifPresent(this::drop);
        }
    }

    private void drop(Slot event) {
        if (!event.isWanted() && !event.isDeparting()) {
            store.commits.apply(new StoreRecord.Remove(event.id()));
        }
    }

    private long historyBytes() {
        MemoryBudget memory = store.surroundings.memory();
        return Math.min(MOST_HISTORY_BYTES, memory.limitBytes() / (memory.isTight() ? 64 : 8));
    }

    /** Lets go of replaced events and tombstones that every subscriber has had, or that are too many. */
    void sweepHistory() {
        Deque<Long> replaced = store.state.replaced;
        long needed = replaced.isEmpty() ? 0 : store.readers.oldestReplacedNeeded();
        long mostBytes = replaced.isEmpty() ? 0 : historyBytes();
        for (; !replaced.isEmpty(); replaced.remove()) {
            Slot event = events.find(replaced.element());
            if (event == null) {
                continue;
            }
            boolean wanted = event.id() >= needed || event.replacedBy() > store.commits.committedId();
            if (wanted && events.replacedBytes() <= mostBytes) {
                break;
            }
            store.commits.apply(new StoreRecord.Remove(event.id()));
        }
        Tombstones tombstones = store.state.keys.tombstones;
        if (tombstones.canTrim()) {
            boolean tight = store.surroundings.memory().isTight();
            tombstones.trim(tight ? Long.MAX_VALUE : store.readers.oldestTombstoneNeeded());
        }
    }

    /** While anyone does, no body leaves memory: a prepared transaction could not wait for one to be read back. */
    void holdCache(int moreHolders) {
        cacheHolders += moreHolders;
    }

    boolean isCacheHeld() {
        return cacheHolders > 0;
    }

    void shrinkCache(boolean attended) {
        Keying keying = store.settings().keying();
        boolean wanted =
                (attended || keying.merge()) && !store.surroundings.memory().isTight();
        long bytes = keying.isKeyed() ? historyBytes() : CACHE_BYTES;
        if (cacheHolders == 0) {
            events.shrinkCache(wanted ? bytes : 0, store.commits.committedId());
        }
    }
}
