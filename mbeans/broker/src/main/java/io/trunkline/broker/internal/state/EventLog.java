package io.trunkline.broker.internal.state;

import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.messaging.spi.message.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A store's events by id, and the bodies that are in memory. Ids and times only rise. */
public final class EventLog {
    private static final int INDEX_BYTES = 18;
    private static final int JOURNAL_INDEX_BYTES = 20;
    private static final int EXPIRY_BYTES = 8;
    private static final int BODY_OVERHEAD_BYTES = 90;

    private final NavigableMap<Long, EventPage> pages = new TreeMap<>();
    private @Nullable EventPage tail;
    private @Nullable EventPage recent;
    private long size;
    private long onDisk;
    private long contentBytes;
    private long heapBytes;
    private long cachedBytes;
    private long replacedBytes;
    private long pageableBytes;
    private long pagedBytes;
    private long uncachedThrough;
    private long soonestExpiryMillis = Long.MAX_VALUE;

    EventSlot append(long id, long storedAtMillis, long expiresAtMillis, int bytes, boolean disk, EventTraits traits) {
        if (tail == null || !tail.takes(id, storedAtMillis)) {
            tail = new EventPage(id, storedAtMillis);
            pages.put(id, tail);
        }
        var slot = new EventSlot(tail, tail.append(id, storedAtMillis, expiresAtMillis, bytes));
        soonestExpiryMillis = Math.min(soonestExpiryMillis, tail.soonestExpiryMillis);
        if (disk) {
            slot.set(EventSlot.ON_DISK);
        }
        tail.setTraits(slot.index, traits);
        count(slot, 1);
        return slot;
    }

    /** For an event that has none yet. */
    void keepBody(EventSlot slot, Message body, @Nullable MergedDelta change) {
        slot.page.bodies.set(slot.index, body, slot.page.flags.length);
        slot.page.changes.set(slot.index, change, slot.page.flags.length);
        countBody(slot, 1);
    }

    void markReplaced(EventSlot slot, long successorId) {
        count(slot, -1);
        slot.page.flags[slot.index] =
                (byte) ((slot.page.flags[slot.index] & ~(EventSlot.ON_DISK | EventSlot.PAGED)) | EventSlot.REPLACED);
        slot.setKeys(successorId);
        count(slot, 1);
    }

    void markPaged(EventSlot slot) {
        count(slot, -1);
        slot.set(EventSlot.PAGED);
        count(slot, 1);
    }

    /** For an event whose body the journal has. */
    public void dropBody(EventSlot slot) {
        countBody(slot, -1);
        slot.page.dropBody(slot.index);
    }

    void remove(EventSlot slot) {
        count(slot, -1);
        slot.page.remove(slot.index);
        if (slot.page.live == 0) {
            pages.remove(slot.page.baseId);
            recent = null;
            tail = slot.page.equals(tail) ? null : tail;
        }
    }

    private void count(EventSlot slot, int sign) {
        EventTraits traits = slot.page.traits.get(slot.index);
        size += sign;
        contentBytes += (long) sign * slot.size();
        heapBytes += sign
                * (INDEX_BYTES
                        + (slot.expiresAtMillis() == 0 ? 0 : EXPIRY_BYTES)
                        + (slot.has(EventSlot.ON_DISK | EventSlot.PAGED) ? JOURNAL_INDEX_BYTES : 0)
                        + (traits == null ? 0 : traits.heapBytes()));
        onDisk += slot.isOnDisk() ? sign : 0;
        pagedBytes += slot.isPaged() ? (long) sign * slot.size() : 0;
        countBody(slot, sign);
    }

    private void countBody(EventSlot slot, int sign) {
        if (slot.body() == null) {
            return;
        }
        MergedDelta change = slot.change();
        long bytes = sign
                * ((long) BODY_OVERHEAD_BYTES
                        + slot.size()
                        + (change == null
                                ? 0
                                : 2 * BODY_OVERHEAD_BYTES + change.delta().size()));
        heapBytes += bytes;
        cachedBytes += slot.isOnDisk() ? bytes : 0;
        pageableBytes += slot.has(EventSlot.ON_DISK | EventSlot.PAGED | EventSlot.REPLACED) ? 0 : bytes;
        replacedBytes += slot.isReplaced() ? bytes : 0;
    }

    public @Nullable EventSlot find(long id) {
        EventSlot slot = after(id - 1);
        return slot != null && slot.id() == id ? slot : null;
    }

    /** The first event with a higher id. */
    public @Nullable EventSlot after(long id) {
        EventPage page = recent;
        if (page == null || id + 1 < page.baseId || id >= page.lastId()) {
            Map.Entry<Long, EventPage> floor = pages.floorEntry(id + 1);
            page = floor != null ? floor.getValue() : next(id);
        }
        for (; page != null; page = next(page.baseId)) {
            int index = page.ceiling(id + 1);
            if (index >= 0) {
                recent = page;
                return new EventSlot(page, index);
            }
        }
        return null;
    }

    private @Nullable EventPage next(long baseId) {
        Map.Entry<Long, EventPage> higher = pages.higherEntry(baseId);
        return higher == null ? null : higher.getValue();
    }

    /** The id after which the events stored at or after this time begin. */
    public long lastIdBefore(long millis) {
        long last = 0;
        for (EventPage page : pages.values()) {
            if (page.baseMillis + page.timeSteps[page.used - 1] < millis) {
                last = page.lastId();
                continue;
            }
            for (int i = 0; page.baseMillis + page.timeSteps[i] < millis; i++) {
                last = page.baseId + page.idSteps[i];
            }
            break;
        }
        return last;
    }

    /** The highest id of a stored event up to this one, or 0. */
    public long lastIdThrough(long id) {
        for (EventPage page : pages.headMap(id, true).descendingMap().values()) {
            for (int i = page.used - 1; i >= 0; i--) {
                if (page.flags[i] != 0 && page.baseId + page.idSteps[i] <= id) {
                    return page.baseId + page.idSteps[i];
                }
            }
        }
        return 0;
    }

    /** The ids of events whose own time has run out, until there are about {@code enough}. More may be left then. */
    public List<Long> expiring(long nowMillis, int enough) {
        if (nowMillis < soonestExpiryMillis) {
            return List.of();
        }
        List<Long> ids = new ArrayList<>();
        soonestExpiryMillis = Long.MAX_VALUE;
        for (EventPage page : pages.values()) {
            if (page.soonestExpiryMillis <= nowMillis && ids.size() < enough) {
                collectExpiring(page, nowMillis, ids);
            }
            soonestExpiryMillis = Math.min(soonestExpiryMillis, page.soonestExpiryMillis);
        }
        return ids;
    }

    /** No event expires by its own time before this. */
    public long soonestExpiryMillis() {
        return soonestExpiryMillis;
    }

    private static void collectExpiring(EventPage page, long nowMillis, List<Long> ids) {
        page.soonestExpiryMillis = Long.MAX_VALUE;
        for (int i = 0; i < page.used; i++) {
            long expiry = page.flags[i] == 0 ? 0 : page.expiry(i);
            if (expiry > nowMillis) {
                page.soonestExpiryMillis = Math.min(page.soonestExpiryMillis, expiry);
            } else if (expiry != 0) {
                ids.add(page.baseId + page.idSteps[i]);
            }
        }
    }

    /** Lets go of the oldest bodies that the journal has too, up to event {@code through}. */
    public void shrinkCache(long mostBytes, long through) {
        while (cachedBytes > mostBytes) {
            EventSlot slot = after(uncachedThrough);
            if (slot == null || slot.id() > through) {
                return;
            }
            uncachedThrough = slot.id();
            if (slot.isOnDisk()) {
                dropBody(slot);
            }
        }
    }

    public long size() {
        return size;
    }

    public long onDisk() {
        return onDisk;
    }

    /** Of the messages, wherever they are. */
    public long contentBytes() {
        return contentBytes;
    }

    /** The heap that the bodies take which are nowhere else. */
    public long pageableBytes() {
        return pageableBytes;
    }

    /** Of the messages that are paged out. */
    public long pagedBytes() {
        return pagedBytes;
    }

    /** The heap that replaced events take. */
    public long replacedBytes() {
        return replacedBytes;
    }

    /** An estimate, with the journal's index of these events. */
    public long heapBytes() {
        return heapBytes;
    }
}
