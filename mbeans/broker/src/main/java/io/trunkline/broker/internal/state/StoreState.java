package io.trunkline.broker.internal.state;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.StoreSettings.WhenFull;
import io.trunkline.journal.internal.Changes;
import io.trunkline.messaging.internal.message.Message;
import java.util.HashMap;
import java.util.Map;

/** All that {@link StoreRecord}s decide about one store. */
public final class StoreState {
    private static final long LEASED_IDS = 100_000;
    private static final int ATTEMPTS_BYTES = 128;

    public final EventLog events = new EventLog();
    public final StoreFormat format;
    private final Map<Long, Attempts> attempts = new HashMap<>();
    private final IdRanges consumed = new IdRanges();
    private StoreSettings settings;
    private long lastId;
    private long leasedThrough;
    private long lastMillis;
    private long evictedThrough;
    private long depth;
    private long promises;
    private boolean consumedChanged;

    /** The key is the store's number in the journal. */
    public StoreState(long key, StoreSettings settings) {
        this.settings = settings;
        format = new StoreFormat(key);
    }

    public StoreSettings settings() {
        return settings;
    }

    public long lastId() {
        return lastId;
    }

    /** The events that count towards the capacity. */
    public long depth() {
        return depth;
    }

    public long evictedThrough() {
        return evictedThrough;
    }

    /** Rises with each change that must be synced before anyone is told of it. */
    public long promises() {
        return promises;
    }

    public Attempts attempts(long eventId) {
        return attempts.isEmpty() ? Attempts.NONE : attempts.getOrDefault(eventId, Attempts.NONE);
    }

    public boolean wasConsumed(long eventId) {
        return consumed.contains(eventId);
    }

    /** The shorter of the store's and the message's time to live applies. */
    public boolean hasExpired(Slot event, long nowMillis) {
        return (event.expiresAtMillis() != 0 && event.expiresAtMillis() <= nowMillis)
                || (settings.ttlMillis() != 0 && event.storedAtMillis() + settings.ttlMillis() <= nowMillis);
    }

    /** How many more events may be published. */
    public long room() {
        boolean bounded = settings.capacity() != 0 && settings.whenFull() != WhenFull.DROP_OLDEST;
        return bounded ? Math.max(0, settings.capacity() - depth) : Long.MAX_VALUE;
    }

    public long heapBytes() {
        return events.heapBytes() + (long) attempts.size() * ATTEMPTS_BYTES;
    }

    /** Whether the stored events are where a store with these settings would keep them. */
    public boolean canFollow(StoreSettings next) {
        return switch (next.type()) {
            case TRANSIENT -> events.size() == 0 || next.type() == settings.type();
            case SIMPLE, RELIABLE -> events.onDisk() == 0;
            case PERSISTENT -> events.onDisk() == events.size();
            case MIXED -> true;
        };
    }

    void define(StoreSettings next, Changes changes) {
        settings = next;
        format.putDefinition(next, changes);
        if (next.leasesIds() && leasedThrough < lastId) {
            lease(lastId, changes);
        }
        promises++;
        evict();
    }

    void publish(StoreRecord.Publish record, Changes changes) {
        lastId++;
        lastMillis = Math.max(lastMillis, record.atMillis());
        if (settings.leasesIds() && lastId > leasedThrough) {
            lease(lastId + LEASED_IDS - 1, changes);
        }
        Message message = record.message();
        boolean onDisk = settings.writesToDisk(record.durable());
        if (onDisk) {
            format.putEvent(lastId, lastMillis, record.expiresAtMillis(), message, changes);
            promises++;
        }
        events.append(lastId, lastMillis, record.expiresAtMillis(), message.size(), onDisk, message);
        depth++;
        evict();
    }

    private void lease(long through, Changes changes) {
        leasedThrough = through;
        format.putLease(through, changes);
        promises++;
    }

    private void evict() {
        while (settings.capacity() != 0 && depth > settings.capacity() && settings.whenFull() == WhenFull.DROP_OLDEST) {
            Slot oldest = requireNonNull(events.after(evictedThrough));
            evictedThrough = oldest.id();
            uncount(oldest);
            oldest.set(Slot.EVICTED);
        }
    }

    private void uncount(Slot event) {
        if (!event.has(Slot.EVICTED | Slot.DEPARTING)) {
            depth--;
        }
    }

    void remove(long eventId, Changes changes) {
        Slot event = events.find(eventId);
        if (event != null) {
            erase(event, changes);
            uncount(event);
            events.remove(event);
            if (!attempts.isEmpty()) {
                attempts.remove(eventId);
            }
        }
    }

    /** Adds the journal's part of an event's removal, for a batch of another store too. */
    public void erase(Slot event, Changes changes) {
        if (event.isOnDisk()) {
            format.removeEvent(event.id(), !attempts(event.id()).equals(Attempts.NONE), changes);
        }
    }

    void move(long eventId) {
        Slot event = events.find(eventId);
        if (event != null) {
            uncount(event);
            event.set(Slot.DEPARTING);
        }
    }

    void count(long eventId, Attempts counted, Changes changes) {
        Slot event = events.find(eventId);
        if (event != null) {
            attempts.put(eventId, counted);
            if (event.isOnDisk()) {
                format.putAttempts(eventId, counted, changes);
            }
        }
    }

    void consume(long firstId, long throughId) {
        consumedChanged |= consumed.add(firstId, throughId);
    }

    void checkpoint(boolean closing, Changes changes) {
        if (consumedChanged) {
            consumedChanged = false;
            Slot first = events.after(0);
            consumed.trimBelow(first == null ? lastId : first.id());
            if (events.onDisk() > 0 && !settings.deadStore().isEmpty()) {
                format.putConsumed(consumed.bounds(), changes);
            }
        }
        if (closing && leasedThrough > lastId) {
            lease(lastId, changes);
        }
    }

    // From the journal, before any record.

    void restoreEvent(long eventId, long storedAtMillis, long expiresAtMillis, int size) {
        lastId = eventId;
        lastMillis = Math.max(lastMillis, storedAtMillis);
        events.append(eventId, lastMillis, expiresAtMillis, size, true, null);
        depth++;
        evict();
    }

    void restoreAttempts(long eventId, Attempts counted) {
        attempts.put(eventId, counted);
    }

    void restoreLease(long through) {
        lastId = Math.max(lastId, through);
        leasedThrough = lastId;
    }
}
