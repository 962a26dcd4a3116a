package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Change;
import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.messaging.spi.message.DeltaMerger;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.lang.System.Logger.Level;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides whether a store takes an offer now, later or never, and turns it into a record. */
final class Admission {
    private static final System.Logger LOG = System.getLogger(Admission.class.getName());

    /** Deltas that only add fields would otherwise grow a value without end. */
    private static final int LARGEST_MERGED_BYTES = 16 << 20;

    private final Store store;
    private final StoreState state;

    /** Room that prepared transactions count on. */
    private long reserved;

    private long reservedBytes;

    Admission(Store store) {
        this.store = store;
        state = store.state;
    }

    long room() {
        long room = state.room();
        StoreSettings settings = store.settings();
        if (store.deadEvents.isStuck() && settings.capacity() != 0 && (room != Long.MAX_VALUE || holdsEvictions())) {
            room = settings.capacity() - state.depth() - state.departing();
        }
        return room == Long.MAX_VALUE ? room : Math.max(0, room - reserved);
    }

    long roomBytes() {
        long room = state.roomBytes();
        if (store.deadEvents.isStuck()
                && store.settings().maxBytes() != 0
                && (room != Long.MAX_VALUE || holdsEvictions())) {
            room = store.settings().maxBytes() - state.events.contentBytes();
        }
        return room == Long.MAX_VALUE ? room : Math.max(0, room - reservedBytes);
    }

    /** Dropping the oldest makes no room while that has to wait for the dead event store. */
    private boolean holdsEvictions() {
        return store.settings().namedDeadStore().isPresent();
    }

    boolean lacksRoom(Offer offer) {
        return (room() == 0 && needsRoom(offer))
                || (offer.message().size() > roomBytes() && neededBytes(offer) > roomBytes());
    }

    /** A new value of a key needs what it has more than the old. A delta's growth is unknown, so it needs any room at all. */
    long neededBytes(Offer offer) {
        return switch (offer.purpose()) {
            case DELETE -> 0;
            case DELTA -> 1;
            case WHOLE -> {
                long displacedId = state.keys.displacedBy(offer.values());
                Slot displaced = displacedId == IdSet.NONE ? null : state.events.find(displacedId);
                yield Math.max(0, offer.message().size() - (displaced == null ? 0 : displaced.size()));
            }
        };
    }

    void reserve(long events, long bytes) {
        reserved += events;
        reservedBytes += bytes;
    }

    boolean needsRoom(Offer offer) {
        return offer.purpose() == Offer.Purpose.WHOLE && state.keys.displacedBy(offer.values()) == IdSet.NONE;
    }

    boolean mayWrite(Offer offer) {
        return state.mayWrite(offer.message().isDurable() || offer.purpose() == Offer.Purpose.DELTA);
    }

    /** What keeps it out, whatever is stored. */
    @Nullable
    LinkError rejection(Offer offer, Optional<String> diskProblem) {
        if (offer.rejection() != null) {
            return offer.rejection();
        }
        if (store.commits.doubt() != null) {
            return cannotStore(store.commits.doubt());
        }
        long maxBytes = store.settings().maxBytes();
        if (maxBytes != 0 && offer.message().size() > maxBytes) {
            return cannotStore("it has " + offer.message().size() + " bytes, and the store may hold " + maxBytes
                    + "; raise its max-bytes");
        }
        boolean blocked = diskProblem.isPresent() && offer.purpose() != Offer.Purpose.DELETE && mayWrite(offer);
        return blocked ? cannotStore(diskProblem.orElseThrow()) : null;
    }

    LinkError cannotStore(String problem) {
        return LinkError.overLimit(store.label() + " cannot store the event: " + problem);
    }

    LinkError full() {
        return LinkError.overLimit(store.label() + " is full at " + bounds() + "; send again later, or raise that");
    }

    /** Such as {@code its capacity of 10 events}. */
    String bounds() {
        StoreSettings settings = store.settings();
        String events = "its capacity of " + settings.capacity() + " events";
        String bytes = "its max-bytes of " + settings.maxBytes();
        return settings.maxBytes() == 0 ? events : settings.capacity() == 0 ? bytes : events + " or " + bytes;
    }

    /** The current value of a delta's key. */
    @Nullable
    Slot base(Offer delta) {
        Slot base = state.events.find(state.keys.newest(0, delta.values().get(0)));
        return base == null || state.hasExpired(base, store.nowMillis()) ? null : base;
    }

    /** Why a delta cannot be merged into the current value. */
    @Nullable
    LinkError mergeProblem(Offer delta) {
        Slot base = base(delta);
        if (base == null) {
            return noSnapshot(delta);
        }
        return store.settings().whenFull() == StoreSettings.WhenFull.REJECT && lacksRoom(delta)
                ? full()
                : sizeProblem(delta, base.size());
    }

    /** Why a delta is too large for a value of that size. */
    @Nullable
    LinkError sizeProblem(Offer delta, long valueBytes) {
        // A merge holds several copies of the value at once.
        long largest =
                Math.min(LARGEST_MERGED_BYTES, store.surroundings.memory().limitBytes() / 8);
        return valueBytes + delta.message().size() <= largest
                ? null
                : LinkError.overLimit(store.label() + " rejects the delta: it and the value of key '"
                        + delta.values().get(0) + "' may have " + largest
                        + " bytes together; send a smaller snapshot");
    }

    LinkError noSnapshot(Offer delta) {
        return LinkError.preconditionFailed(store.label() + " rejects the delta: there is no snapshot of key '"
                + delta.values().get(0) + "' before it; send the whole event first");
    }

    /** Uses the next id. Returns false, having done nothing, for a delta whose base is not at hand. */
    boolean apply(Offer offer, Caller publisher, Bases bases) {
        Message message = offer.message();
        if (offer.purpose() == Offer.Purpose.DELETE) {
            store.commits.apply(new StoreRecord.Delete(offer.values(), message.stamp()));
            return true;
        }
        Change change = null;
        if (offer.purpose() == Offer.Purpose.DELTA) {
            Slot base = base(offer);
            Message value = base == null ? null : bases.bodyOf(base);
            if (base == null || value == null) {
                return false;
            }
            change = new Change(message, base.id());
            message = DeltaMerger.merge(value, message, offer.removed());
            store.commits.holdCopy(message.size());
        }
        long now = store.nowMillis();
        store.commits.apply(new StoreRecord.Publish(
                message, now, message.expiresAtMillis(now), message.isDurable(), publisher.container(), change));
        store.readers.published(state.lastId(), publisher);
        store.showToTap(message);
        if (message.isDurable() && !store.settings().mayBeOnDisk()) {
            noteDurableInMemory();
        }
        return true;
    }

    private void noteDurableInMemory() {
        if (store.tally.durableInMemory++ == 0 && !store.settings().isTemporary()) {
            LOG.log(
                    Level.WARNING,
                    () -> store.label() + " is "
                            + StoreSettings.word(store.settings().type())
                            + ", so it keeps durable messages in memory alone, and a restart removes them; use the type mixed to keep them");
        }
    }
}
