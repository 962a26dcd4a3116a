package io.trunkline.broker.internal.store.publish;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.function.BooleanSupplier;

/**
 * How many more events and bytes a store has room for. Dead events that cannot be moved still take up room.
 *
 * <p>A full keyed channel still takes new values of the keys that it has, though with {@code block} they wait behind an
 * event for a new key. Under max bytes, a larger value needs room for the difference, and a delta needs the channel to
 * be below the bound.
 */
public final class StoreCapacity {

    private final StoreState state;
    private final BooleanSupplier deadEventsAreStuck;

    /** Room that prepared transactions count on. */
    private long reserved;

    private long reservedBytes;

    public StoreCapacity(StoreState state, BooleanSupplier deadEventsAreStuck) {
        this.state = state;
        this.deadEventsAreStuck = deadEventsAreStuck;
    }

    public long room() {
        return roomWithin(state.settings().capacity(), state.depth(), state.depth() + state.departing(), reserved);
    }

    public long roomBytes() {
        return roomWithin(
                state.settings().maxBytes(), state.countedBytes(), state.events.contentBytes(), reservedBytes);
    }

    private long roomWithin(long bound, long used, long usedWhileStuck, long promised) {
        StoreSettings settings = state.settings();
        boolean stuck = deadEventsAreStuck.getAsBoolean();
        // Dropping the oldest makes no room while that has to wait for the dead-letter queue.
        boolean holdsEvictions = stuck && settings.namedDeadStore().isPresent();
        if (bound == 0 || (settings.whenFull() == WhenFull.DROP_OLDEST && !holdsEvictions)) {
            return Long.MAX_VALUE;
        }
        return Math.max(0, bound - (stuck ? usedWhileStuck : used) - promised);
    }

    boolean rejects(OfferedMessage offer) {
        return state.settings().whenFull() == WhenFull.REJECT && lacksRoom(offer);
    }

    boolean lacksRoom(OfferedMessage offer) {
        return (room() == 0 && needsRoom(offer))
                || (offer.message().size() > roomBytes() && neededBytes(offer) > roomBytes());
    }

    /** A new value of a key needs what it has more than the old. A delta's growth is unknown, so it needs any room at all. */
    public long neededBytes(OfferedMessage offer) {
        return switch (offer.purpose()) {
            case DELETE -> 0;
            case DELTA -> 1;
            case WHOLE -> {
                long displacedId = state.keys.displacedBy(offer.values());
                EventSlot displaced = displacedId == IdSet.NONE ? null : state.events.find(displacedId);
                yield Math.max(0, offer.message().size() - (displaced == null ? 0 : displaced.size()));
            }
        };
    }

    public void reserve(long events, long bytes) {
        reserved += events;
        reservedBytes += bytes;
    }

    public boolean needsRoom(OfferedMessage offer) {
        return offer.purpose() == OfferedMessage.Purpose.WHOLE && state.keys.displacedBy(offer.values()) == IdSet.NONE;
    }

    public LinkError full() {
        return LinkError.overLimit(state.label() + " is full at " + bounds() + "; send again later, or raise that");
    }

    /** Such as {@code its capacity of 10 events}. */
    public String bounds() {
        StoreSettings settings = state.settings();
        String events = "its capacity of " + settings.capacity() + " events";
        String bytes = "its max-bytes of " + settings.maxBytes();
        return settings.maxBytes() == 0 ? events : settings.capacity() == 0 ? bytes : events + " or " + bytes;
    }
}
