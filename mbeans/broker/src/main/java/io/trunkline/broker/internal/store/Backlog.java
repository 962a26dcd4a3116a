package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.Slot;
import java.util.HashSet;
import java.util.Iterator;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The events that wait for a group of consumers, as references: those given back, then those never handed out. */
final class Backlog {
    private final EventLog events;
    private final NavigableSet<Long> returned = new TreeSet<>();
    private long handedOutThrough;

    /** The events that one consumer does not want again. */
    static final class Refusals {
        final Set<Long> ids = new HashSet<>();

        /** It has refused every returned event up to this one, so a search begins after it. */
        private long through;

        void returned(long eventId) {
            if (eventId <= through && !ids.contains(eventId)) {
                through = eventId - 1;
            }
        }
    }

    Backlog(EventLog events) {
        this.events = events;
    }

    boolean mayHaveAny(long throughId) {
        return handedOutThrough < throughId || !returned.isEmpty();
    }

    /** The oldest that is not {@code refused}, up to an id. It stays until it is {@link #taken}. */
    @Nullable
    Slot peek(long throughId, Refusals refused) {
        for (Iterator<Long> ids = returned.tailSet(refused.through, false).iterator(); ids.hasNext(); ) {
            Long id = ids.next();
            Slot event = events.find(id);
            if (event == null || event.isDeparting()) {
                ids.remove();
            } else if (refused.ids.contains(id)) {
                refused.through = id;
            } else {
                return event;
            }
        }
        while (handedOutThrough < throughId) {
            Slot event = events.after(handedOutThrough);
            if (event == null || event.id() > throughId) {
                handedOutThrough = throughId;
            } else if (event.isDeparting()) {
                handedOutThrough = event.id();
            } else {
                return event;
            }
        }
        return null;
    }

    void taken(long eventId) {
        if (eventId > handedOutThrough) {
            handedOutThrough = eventId;
        } else {
            returned.remove(eventId);
        }
    }

    void giveBack(long eventId) {
        returned.add(eventId);
    }
}
