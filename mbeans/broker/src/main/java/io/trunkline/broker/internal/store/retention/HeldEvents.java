package io.trunkline.broker.internal.store.retention;

import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.IdSet;
import java.util.function.LongConsumer;

/** Events that a channel is to keep for one holder, although no subscriber or subscription may wait for them. */
public final class HeldEvents {
    private final EventLog events;
    private final LongConsumer released;
    private final IdSet ids = new IdSet();

    /** {@code released} hears of each stored event that is let go of. */
    public HeldEvents(EventLog events, LongConsumer released) {
        this.events = events;
        this.released = released;
    }

    public void hold(long eventId) {
        EventSlot event = events.find(eventId);
        if (event != null && !ids.contains(eventId)) {
            ids.add(eventId);
            event.addHolders(1);
        }
    }

    public void letGo(long eventId) {
        EventSlot event = !ids.isEmpty() && ids.remove(eventId) ? events.find(eventId) : null;
        if (event != null) {
            event.addHolders(-1);
            released.accept(eventId);
        }
    }

    /** The action may let go of them. */
    public void forEach(LongConsumer action) {
        ids.forEach(action);
    }

    public boolean contains(long eventId) {
        return ids.contains(eventId);
    }

    /** Forgets what has been removed from the store. */
    public void prune() {
        ids.prune(events.size(), eventId -> events.find(eventId) != null);
    }
}
