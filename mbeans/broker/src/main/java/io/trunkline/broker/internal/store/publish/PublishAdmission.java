package io.trunkline.broker.internal.store.publish;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.MergedDelta;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.keys.MergeBaseLoader;
import io.trunkline.broker.internal.store.runtime.StoreCounters;
import io.trunkline.broker.internal.store.runtime.StoreMemory;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.messaging.spi.message.DeltaMerger;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a store takes an offer now, later or never, and turns it into a record. */
public record PublishAdmission(
        StoreState state,
        StoreTurns turns,
        CommitBatcher commits,
        StoreCapacity capacity,
        StoreMemory memory,
        StoreCounters counters,
        BiConsumer<Message, Caller> onPublished) {
    private static final System.Logger LOG = System.getLogger(PublishAdmission.class.getName());

    /** Deltas that only add fields would otherwise grow a value without end. */
    private static final int LARGEST_MERGED_BYTES = 16 << 20;

    public boolean mayWrite(OfferedMessage offer) {
        return state.mayWrite(offer.message().isDurable() || offer.purpose() == OfferedMessage.Purpose.DELTA);
    }

    /** What keeps it out, whatever is stored. */
    public @Nullable LinkError rejection(OfferedMessage offer, Optional<String> diskProblem) {
        if (offer.rejection() != null) {
            return offer.rejection();
        }
        if (commits.doubt() != null) {
            return cannotStore(commits.doubt());
        }
        long maxBytes = state.settings().maxBytes();
        if (maxBytes != 0 && offer.message().size() > maxBytes) {
            return cannotStore("it has " + offer.message().size() + " bytes, and the store may hold " + maxBytes
                    + "; raise its max-bytes");
        }
        boolean blocked =
                diskProblem.isPresent() && offer.purpose() != OfferedMessage.Purpose.DELETE && mayWrite(offer);
        return blocked ? cannotStore(diskProblem.orElseThrow()) : null;
    }

    public LinkError cannotStore(String problem) {
        return LinkError.overLimit(state.label() + " cannot store the event: " + problem);
    }

    /** The current value of a delta's key. */
    public @Nullable EventSlot base(OfferedMessage delta) {
        EventSlot base = state.events.find(state.keys.newest(0, delta.values().get(0)));
        return base == null || state.hasExpired(base, turns.nowMillis()) ? null : base;
    }

    /** The current values of the keys of those that are deltas. */
    public List<EventSlot> basesOf(Stream<OfferedMessage> offers) {
        return offers.filter(offer -> offer.purpose() == OfferedMessage.Purpose.DELTA)
                .flatMap(delta -> Stream.ofNullable(base(delta)))
                .toList();
    }

    /** Why a delta cannot be merged into the current value. */
    public @Nullable LinkError mergeProblem(OfferedMessage delta) {
        EventSlot base = base(delta);
        if (base == null) {
            return noSnapshot(delta);
        }
        return capacity.rejects(delta) ? capacity.full() : sizeProblem(delta, base.size());
    }

    /** Why a delta is too large for a value of that size. */
    public @Nullable LinkError sizeProblem(OfferedMessage delta, long valueBytes) {
        // A merge holds several copies of the value at once.
        long largest = Math.min(LARGEST_MERGED_BYTES, memory.budget().limitBytes() / 8);
        return valueBytes + delta.message().size() <= largest
                ? null
                : LinkError.overLimit(state.label() + " rejects the delta: it and the value of key '"
                        + delta.values().get(0) + "' may have " + largest
                        + " bytes together; send a smaller snapshot");
    }

    public LinkError noSnapshot(OfferedMessage delta) {
        return LinkError.preconditionFailed(state.label() + " rejects the delta: there is no snapshot of key '"
                + delta.values().get(0) + "' before it; send the whole event first");
    }

    /** Uses the next id. Returns false, having done nothing, for a delta whose base is not at hand. */
    public boolean apply(OfferedMessage offer, Caller publisher, MergeBaseLoader bases) {
        Message message = offer.message();
        if (offer.purpose() == OfferedMessage.Purpose.DELETE) {
            commits.apply(new StoreRecord.Delete(offer.values(), message.stamp()));
            return true;
        }
        MergedDelta change = null;
        if (offer.purpose() == OfferedMessage.Purpose.DELTA) {
            EventSlot base = base(offer);
            Message value = base == null ? null : bases.bodyOf(base);
            if (base == null || value == null) {
                return false;
            }
            change = new MergedDelta(message, base.id());
            message = DeltaMerger.merge(value, message, offer.removed());
            commits.holdCopy(message.size());
        }
        long now = turns.nowMillis();
        commits.apply(new StoreRecord.Publish(
                message, now, message.expiresAtMillis(now), message.isDurable(), publisher.container(), change));
        onPublished.accept(message, publisher);
        if (message.isDurable() && !state.settings().mayBeOnDisk()) {
            noteDurableInMemory();
        }
        return true;
    }

    private void noteDurableInMemory() {
        if (counters.durableInMemory++ == 0 && !state.settings().isTemporary()) {
            LOG.log(
                    Level.WARNING,
                    () -> state.label() + " is "
                            + StoreSettings.word(state.settings().type())
                            + ", so it keeps durable messages in memory alone, and a restart removes them; use the type mixed to keep them");
        }
    }
}
