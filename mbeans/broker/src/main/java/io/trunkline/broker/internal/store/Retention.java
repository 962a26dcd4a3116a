package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.messaging.internal.link.LinkError;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Ends a store's events when their time is up, their room is needed, or nobody wants them any more. */
final class Retention {
    private static final System.Logger LOG = System.getLogger(Retention.class.getName());

    /** So that a mass expiry leaves the lane's other work its turn. */
    private static final int MOST_PER_TURN = 20_000;

    private static final long MOST_BACKLOG_BYTES = 256 << 20;

    /** A few large events do not show that a subscriber is slow, unless it stands still while memory is tight. */
    private static final int LEAST_BACKLOG_EVENTS = 16;

    private static final long STALLED_MILLIS = 3_000;

    private static final long WARNING_INTERVAL_MILLIS = 60_000;

    private final Store store;
    private final EventLog events;
    private long agedThrough;
    private long sweptThrough;
    private long quietUntilMillis;
    private long lastNeeded;
    private long neededSinceMillis;

    Retention(Store store) {
        this.store = store;
        events = store.state.events;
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
        boolean consumed = store.state.wasConsumed(eventId);
        if (!consumed) {
            store.tally.lost.merge(loss, 1L, Long::sum);
        }
        if (!consumed && !store.settings().deadStore().isEmpty()) {
            store.deadEvents.add(eventId, loss, detail);
            return;
        }
        store.commits.apply(new StoreRecord.Remove(eventId));
        if (loss == Loss.DELIVERY_LIMIT && store.nowMillis() >= quietUntilMillis) {
            quietUntilMillis = store.nowMillis() + WARNING_INTERVAL_MILLIS;
            LOG.log(
                    Level.WARNING,
                    () -> "event " + eventId + " of " + store.label()
                            + " has reached the delivery limit and is dropped; give the queue a dead event store to keep such events");
        }
    }

    /** Returns how many events it removed. */
    long purge(long firstId, long lastId) {
        long through = Math.min(lastId, store.commits.committedId());
        long removed = 0;
        for (Slot event = events.after(Math.max(firstId, 1) - 1); event != null && event.id() <= through; ) {
            long eventId = event.id();
            if (!event.isDeparting()) {
                store.commits.apply(new StoreRecord.Remove(eventId));
                removed++;
            }
            event = events.after(eventId);
        }
        return removed;
    }

    /** For a store that keeps events only for those attached to it. */
    void dropUnwanted() {
        if (store.settings().isQueue()) {
            if (store.consumers.isEmpty()) {
                purge(1, Long.MAX_VALUE);
            }
            return;
        }
        purge(1, store.readers.oldestNeeded() - 1);
        while (slowestOverflows()) {
            store.tally.overflows++;
            store.readers.closeSlowest(LinkError.overLimit("this subscriber of " + store.label() + " has fallen "
                    + events.size() + " events behind, and the channel keeps no more for it; read and settle faster,"
                    + " or create a channel that stores its events"));
            purge(1, store.readers.oldestNeeded() - 1);
        }
    }

    private boolean slowestOverflows() {
        long needed = store.readers.oldestNeeded();
        long behind = store.commits.committedId() + 1 - needed;
        if (needed != lastNeeded || behind == 0) {
            lastNeeded = needed;
            neededSinceMillis = store.nowMillis();
        }
        if (behind <= LEAST_BACKLOG_EVENTS) {
            return store.nowMillis() - neededSinceMillis > STALLED_MILLIS && store.lacksMemory();
        }
        long mostBytes =
                Math.min(MOST_BACKLOG_BYTES, store.surroundings.memory().limitBytes() / 4);
        return store.state.heapBytes() > mostBytes || store.lacksMemory();
    }
}
