package io.trunkline.broker.internal.state;

import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.journal.spi.Changes;

/**
 * How far a queue or subscription may have handed out its events on disk: an id for each priority. After a crash or a change
 * of leader, every event up to there is taken for one that a consumer may have seen. Each is a note of the store, with
 * the id as its head.
 */
public final class DeliveryWatermarks {
    /** In place of a subscription's number. */
    static final int QUEUE = -1;

    private static final int NOTES_EACH = 16;

    private final StoreFormat format;
    private final long firstNote;
    private long[] through = {};
    private long[] inherited = {};

    /** A bit for each priority. */
    private int unwritten;

    DeliveryWatermarks(StoreFormat format, int owner) {
        this.format = format;
        firstNote = StoreFormat.FIRST_HANDED + (owner + 1L) * NOTES_EACH;
    }

    static int ownerOf(long note) {
        return (int) ((note - StoreFormat.FIRST_HANDED) / NOTES_EACH) - 1;
    }

    public boolean byPredecessor(EventSlot event) {
        return inherited.length > 0 && event.id() <= inherited[event.priority()];
    }

    public long through(int priority) {
        return through.length > 0 ? through[priority] : 0;
    }

    /** There is a change to write then, even if the id has not risen. */
    public void raise(int priority, long eventId) {
        through = through.length > 0 ? through : new long[EventTraits.PRIORITIES];
        through[priority] = Math.max(through[priority], eventId);
        unwritten |= 1 << priority;
    }

    /** What a predecessor may have handed out stays marked. */
    public void lower(int priority, long eventId) {
        long least = Math.max(eventId, inherited.length > 0 ? inherited[priority] : 0);
        if (least < through(priority)) {
            through[priority] = least;
            unwritten |= 1 << priority;
        }
    }

    /** Returns whether there was a change. */
    public boolean write(Changes changes) {
        boolean any = unwritten != 0;
        for (; unwritten != 0; unwritten &= unwritten - 1) {
            int priority = Integer.numberOfTrailingZeros(unwritten);
            format.putWatermark(firstNote + priority, through[priority], changes);
        }
        return any;
    }

    void erase(Changes changes) {
        unwritten = 0;
        if (through.length > 0) {
            changes.remove(format.noteSpace(), firstNote, firstNote + NOTES_EACH - 1);
            through = new long[0];
        }
    }

    void restore(long note, long eventId) {
        raise((int) (note - firstNote), eventId);
        unwritten = 0;
        inherited = through.clone();
    }
}
