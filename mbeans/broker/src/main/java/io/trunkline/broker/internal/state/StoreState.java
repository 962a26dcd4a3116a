package io.trunkline.broker.internal.state;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.message.Message;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All that {@link StoreRecord}s decide about one store. */
public final class StoreState {
    private static final long LEASED_IDS = 100_000;
    private static final int ATTEMPTS_BYTES = 128;

    public final EventLog events = new EventLog();
    public final KeyIndex keys = new KeyIndex();
    public final SubscriptionStates subscriptions;
    public final StoreFormat format;
    /** Then all of it is written, since another node may have to carry on at any moment. */
    public final boolean clustered;

    public final DeduplicationIndex deduplication;
    public final DeliveryWatermarks watermarks;
    public final PublisherLinks links;

    /** The journal's accounts of the events that were found damaged while the store was restored. */
    public final Map<Long, String> damagedAtStart = new TreeMap<>();

    /** The events that newer ones of their key have replaced, in that order, for subscribers who have yet to get them. */
    public final Deque<Long> replaced = new ArrayDeque<>(0);

    private final Map<Long, DeliveryAttempts> attempts = new HashMap<>();
    private final IdRanges consumed = new IdRanges();
    private StoreSettings settings;
    private long lastId;
    private long leasedThrough;
    private long lastMillis;
    private long evictedThrough;
    private long depth;
    private long countedBytes;
    private long departing;
    private long promises;
    private long lastGoneReplacer;
    private long notedTombstones;
    private boolean consumedChanged;

    /** Whether it has had a keyed event that a restart would take away without a tombstone. */
    private boolean keysAreVolatile;

    /** The key is the store's number in the journal. */
    public StoreState(long key, StoreSettings settings, boolean clustered) {
        this.settings = settings;
        this.clustered = clustered;
        format = new StoreFormat(key);
        subscriptions = new SubscriptionStates(events, format, clustered);
        deduplication = new DeduplicationIndex(format);
        links = new PublisherLinks(format);
        watermarks = new DeliveryWatermarks(format, DeliveryWatermarks.QUEUE);
        keys.define(settings.keying(), 0);
        notedTombstones = keys.tombstones.next();
    }

    public StoreSettings settings() {
        return settings;
    }

    public String label() {
        return settings.label();
    }

    public long lastId() {
        return lastId;
    }

    /** The events that count towards the capacity. */
    public long depth() {
        return depth;
    }

    /** The size of those events. */
    public long countedBytes() {
        return countedBytes;
    }

    /** The events that are on their way to the dead-letter queue. */
    public long departing() {
        return departing;
    }

    public long evictedThrough() {
        return evictedThrough;
    }

    /** Rises with each change that must be synced before anyone is told of it. */
    public long promises() {
        return promises;
    }

    /** No event that was replaced and is gone was replaced by a later one than this. */
    public long lastGoneReplacer() {
        return lastGoneReplacer;
    }

    public DeliveryAttempts attempts(long eventId) {
        return attempts.isEmpty() ? DeliveryAttempts.NONE : attempts.getOrDefault(eventId, DeliveryAttempts.NONE);
    }

    public boolean wasConsumed(long eventId) {
        return consumed.contains(eventId);
    }

    /** The shorter of the store's and the message's time to live applies. */
    public boolean hasExpired(EventSlot event, long nowMillis) {
        return (event.expiresAtMillis() != 0 && event.expiresAtMillis() <= nowMillis)
                || (settings.ttlMillis() != 0 && event.storedAtMillis() + settings.ttlMillis() <= nowMillis);
    }

    /** Whether such a message could go to the disk. */
    public boolean mayWrite(boolean durable) {
        return clustered || settings.writesToDisk(durable, subscriptions.anyIsDurable());
    }

    public long heapBytes() {
        return events.heapBytes()
                + keys.heapBytes()
                + deduplication.heapBytes()
                + links.heapBytes()
                + subscriptions.heapBytes()
                + consumed.heapBytes()
                + (long) attempts.size() * ATTEMPTS_BYTES;
    }

    /** Why the stored events cannot follow to these settings, if they cannot. */
    public Optional<String> obstacleTo(StoreSettings next) {
        boolean lieRight =
                switch (next.type()) {
                    case TRANSIENT -> events.size() == 0 || next.type() == settings.type();
                    case SIMPLE, RELIABLE -> events.onDisk() == 0;
                    case PERSISTENT -> events.onDisk() + replaced.size() >= events.size();
                    case MIXED -> true;
                };
        if (!lieRight) {
            return Optional.of(settings.label() + " is " + StoreSettings.word(settings.type()) + ", and its "
                    + events.size() + " events cannot follow it to " + StoreSettings.word(next.type())
                    + "; consume or purge them first, or keep the type");
        }
        boolean rekeyed = !next.keying().names().equals(settings.keying().names());
        boolean startsMerging = next.keying().merge() && !settings.keying().merge();
        if (depth > 0 && (rekeyed || startsMerging)) {
            return Optional.of("the " + depth + " events of " + settings.label() + " cannot follow it from the keys '"
                    + settings.keying().text() + "' to '" + next.keying().text() + "'"
                    + (startsMerging ? " with merge" : "") + "; purge them first, or keep the keys");
        }
        return Optional.empty();
    }

    void define(StoreSettings next, Changes changes) {
        boolean rekeyed = !next.keying().equals(settings.keying());
        settings = next;
        if (!next.isTemporary()) {
            format.putDefinition(next, changes);
        }
        if (next.leasesIds() && leasedThrough < lastId) {
            lease(lastId, changes);
        }
        promises++;
        if (rekeyed) {
            keys.define(next.keying(), lastId);
            keys.trimAll(eventId -> replace(eventId, changes));
        }
        evict();
    }

    void publish(StoreRecord.Publish record, Changes changes) {
        takeId(changes);
        lastMillis = Math.max(lastMillis, record.atMillis());
        EventTraits traits = EventTraits.of(record.message(), record.atMillis());
        List<SubscriptionState> wanting = subscriptions.wanting(record.message(), record.origin(), traits.subjects());
        boolean onDisk = clustered
                || settings.writesToDisk(
                        record.durable(),
                        !wanting.isEmpty() && wanting.stream().anyMatch(SubscriptionState::isDurable));
        Message message = onDisk ? record.message().sealed() : record.message();
        if (onDisk) {
            format.putEvent(lastId, lastMillis, record.expiresAtMillis(), traits, message, changes);
            promises++;
        } else if (!keysAreVolatile && settings.keying().isKeyed()) {
            keysAreVolatile = true;
            noteResetPoint(Long.MAX_VALUE, changes);
        }
        EventSlot event = events.append(lastId, lastMillis, record.expiresAtMillis(), message.size(), onDisk, traits);
        events.keepBody(event, message, record.change());
        for (SubscriptionState subscription : wanting) {
            subscriptions.refer(subscription, event, changes);
        }
        enter(event, message, changes);
    }

    private void enter(EventSlot event, @Nullable Message message, Changes changes) {
        depth++;
        countedBytes += event.size();
        if (settings.keying().isKeyed()) {
            keys.enter(event, requireNonNull(message), eventId -> replace(eventId, changes));
        }
        evict();
    }

    private void takeId(Changes changes) {
        lastId++;
        if (!clustered && settings.leasesIds() && lastId > leasedThrough) {
            lease(lastId + LEASED_IDS - 1, changes);
        }
    }

    private void lease(long through, Changes changes) {
        leasedThrough = through;
        format.putLease(through, changes);
        promises++;
    }

    /** It leaves the journal in the batch that brings its successor, so that a crash leaves exactly one of them. */
    private void replace(long eventId, Changes changes) {
        EventSlot event = requireNonNull(events.find(eventId));
        subscriptions.releaseAll(event, changes);
        erase(event, changes);
        uncount(event, true);
        if (event.body() == null) {
            lastGoneReplacer = lastId;
            events.remove(event);
        } else {
            events.markReplaced(event, lastId);
            replaced.add(eventId);
        }
    }

    void delete(StoreRecord.Delete record, Changes changes) {
        takeId(changes);
        keys.delete(record.values(), record.stamp(), lastId, eventId -> remove(eventId, changes));
    }

    /** The newest event always stays. */
    private boolean holdsTooMuch() {
        return (settings.capacity() != 0 && depth > settings.capacity())
                || (settings.maxBytes() != 0 && countedBytes > settings.maxBytes() && depth > 1);
    }

    private void evict() {
        while (holdsTooMuch() && settings.whenFull() == WhenFull.DROP_OLDEST) {
            EventSlot oldest = requireNonNull(events.after(evictedThrough));
            evictedThrough = oldest.id();
            uncount(oldest, false);
            oldest.set(EventSlot.EVICTED);
        }
    }

    private void uncount(EventSlot event, boolean displaced) {
        if (event.counts()) {
            depth--;
            countedBytes -= event.size();
            keys.leave(event, displaced, lastId);
        }
    }

    void remove(long eventId, Changes changes) {
        EventSlot event = events.find(eventId);
        if (event != null) {
            lastGoneReplacer = Math.max(lastGoneReplacer, event.isReplaced() ? event.replacedBy() : 0);
            subscriptions.releaseAll(event, changes);
            erase(event, changes);
            uncount(event, false);
            departing -= event.isDeparting() ? 1 : 0;
            events.remove(event);
            if (!attempts.isEmpty()) {
                attempts.remove(eventId);
            }
        }
    }

    /** Adds the journal's part of an event's removal, for a batch of another store too. */
    public void erase(EventSlot event, Changes changes) {
        if (event.isOnDisk()) {
            format.removeEvent(event.id(), !attempts(event.id()).equals(DeliveryAttempts.NONE), changes);
        } else if (event.isPaged()) {
            changes.remove(format.pageSpace(), event.id(), event.id());
        }
    }

    /** Adds the removal of all that the journal has of the store. */
    public void eraseAll(Changes changes) {
        format.removeAll(subscriptions.all().stream().mapToInt(it -> it.number), changes);
    }

    void pageOut(long eventId, Changes changes) {
        EventSlot event = requireNonNull(events.find(eventId));
        changes.put(
                format.pageSpace(),
                eventId,
                StoreFormat.NOTHING,
                requireNonNull(event.body()).sealed().bytes());
        events.markPaged(event);
    }

    void move(long eventId) {
        EventSlot event = events.find(eventId);
        if (event != null) {
            uncount(event, false);
            event.set(EventSlot.DEPARTING);
            departing++;
        }
    }

    void count(long eventId, DeliveryAttempts counted, Changes changes) {
        EventSlot event = events.find(eventId);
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

    void subscribe(StoreRecord.Subscribe record, Changes changes) {
        SubscriptionState subscription = subscriptions.define(record.number(), record.settings());
        if (subscriptions.isWritten(subscription) && !settings.isTemporary()) {
            format.putSubscription(record.number(), record.settings(), changes);
            promises++;
        }
        for (EventSlot event = events.after(record.afterId()); event != null; event = events.after(event.id())) {
            if (event.counts() && record.settings().users().stream().anyMatch(event::isFor)) {
                subscriptions.refer(subscription, event, changes);
            }
        }
    }

    /** Due once for each batch. Tombstones do not outlive the process, so the journal notes how far they came. */
    public void finishBatch(Changes changes) {
        if (clustered && lastId > leasedThrough) {
            lease(lastId, changes);
        }
        promises += deduplication.finishBatch(changes) ? 1 : 0;
        promises += links.finishBatch(changes) ? 1 : 0;
        if (notedTombstones != keys.tombstones.next()) {
            notedTombstones = keys.tombstones.next();
            noteResetPoint(keysAreVolatile ? Long.MAX_VALUE : lastId, changes);
        }
    }

    private void noteResetPoint(long eventId, Changes changes) {
        if (settings.leasesIds()) {
            format.putResetPoint(eventId, changes);
            promises++;
        }
    }

    void checkpoint(boolean closing, Changes changes) {
        if (consumedChanged) {
            consumedChanged = false;
            consumed.trim(events, lastId);
            if (events.onDisk() > 0 && settings.namedDeadStore().isPresent()) {
                format.putConsumed(consumed.bounds(), changes);
            }
        }
        if (closing && leasedThrough > lastId) {
            lease(lastId, changes);
        }
    }

    // From the journal, before any record.

    /** The body is needed if the store has keys. */
    void restoreEvent(StoreFormat.Head head, EventTraits traits, @Nullable Message body, Changes changes) {
        lastId = head.id();
        lastMillis = Math.max(lastMillis, head.storedAtMillis());
        enter(events.append(lastId, lastMillis, head.expiresAtMillis(), head.size(), true, traits), body, changes);
    }

    /** For an event that was in memory alone when its store failed. A consumer may have had it. */
    void restoreFromMemory(
            EventSlot former, DeliveryAttempts counted, @Nullable Message body, boolean paged, Changes changes) {
        lastId = former.id();
        lastMillis = Math.max(lastMillis, former.storedAtMillis());
        keysAreVolatile |= settings.keying().isKeyed();
        EventSlot event =
                events.append(lastId, lastMillis, former.expiresAtMillis(), former.size(), false, former.traits());
        if (paged) {
            events.markPaged(event);
        } else {
            events.keepBody(event, requireNonNull(body), null);
        }
        if (settings.isQueue()) {
            attempts.put(lastId, counted.interrupted());
        }
        enter(event, body, changes);
    }

    /** These ids were given out, whether or not the journal knows. */
    void restoreLastId(long eventId) {
        lastId = Math.max(lastId, eventId);
    }

    void restoreAttempts(long eventId, DeliveryAttempts counted) {
        attempts.put(eventId, counted);
    }

    void restoreLease(long through) {
        lastId = Math.max(lastId, through);
        leasedThrough = lastId;
    }

    void restoreResetPoint(long eventId, Changes changes) {
        keys.tombstones.forgetAll(Math.min(eventId, lastId));
        notedTombstones = keys.tombstones.next();
        if (eventId > lastId) {
            format.putResetPoint(lastId, changes);
        }
    }
}
