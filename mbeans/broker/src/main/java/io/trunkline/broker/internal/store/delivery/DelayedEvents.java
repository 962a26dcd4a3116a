package io.trunkline.broker.internal.store.delivery;

import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.IdSet;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * Events that wait for a time, all by the same clock.
 *
 * <p>A delivery time is kept to within 0.1 s. Until then the event holds up no other, and browsers do not see it.
 */
public final class DelayedEvents {
    private static final int FEW = 1_024;

    private record Entry(long atMillis, long eventId) {}

    private final PriorityQueue<Entry> entries =
            new PriorityQueue<>(1, Comparator.comparingLong(Entry::atMillis).thenComparingLong(Entry::eventId));

    public void add(long eventId, long atMillis) {
        entries.add(new Entry(atMillis, eventId));
    }

    /** Takes out the next whose time has come, which may have been removed from the store meanwhile. */
    public long pollDue(long nowMillis) {
        Entry first = entries.peek();
        return first != null && first.atMillis() <= nowMillis ? entries.remove().eventId() : IdSet.NONE;
    }

    /** Forgets removed events, once they must be most. */
    public void prune(EventLog events) {
        if (entries.size() > 2 * events.size() + FEW) {
            entries.removeIf(entry -> events.find(entry.eventId()) == null);
        }
    }

    public int size() {
        return entries.size();
    }
}
