package io.trunkline.broker.internal.state;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.message.Message;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The latest removals of keys, numbered from 0, for the subscribers who keep a copy of a channel. */
public final class Tombstones {
    /** These are kept for those who come back later. */
    private static final int USUAL_COUNT = 10_000;

    private static final long MOST_BYTES = 32 << 20;
    private static final int OVERHEAD_BYTES = 140;

    /**
     * One removal, which came after the event {@code afterId}.
     *
     * @param throughId one more than that if a client published it, which uses an id; else the same
     */
    public record Tombstone(long afterId, long throughId, Message message) {}

    private List<@Nullable Tombstone> kept = new ArrayList<>();

    /** The number of the list's first element. Those before {@link #first} are null. */
    private long base;

    private long first;
    private long heapBytes;
    private long forgottenAfterId;

    void add(Tombstone tombstone) {
        kept.add(tombstone);
        heapBytes += OVERHEAD_BYTES + tombstone.message().size();
        while (heapBytes > MOST_BYTES) {
            dropFirst();
        }
    }

    /** Lets go of those that are not among the latest, up to a number. */
    public void trim(long neededFrom) {
        while (first < Math.min(neededFrom, next() - USUAL_COUNT)) {
            dropFirst();
        }
    }

    public boolean canTrim() {
        return next() - first > USUAL_COUNT;
    }

    /** Something has changed after this event that no tombstone can tell, so that whoever is before it must reset. */
    void forgetAll(long afterId) {
        first = next() + 1;
        base = first;
        kept = new ArrayList<>();
        heapBytes = 0;
        forgottenAfterId = afterId;
    }

    private void dropFirst() {
        Tombstone dropped = requireNonNull(kept.set((int) (first++ - base), null));
        heapBytes -= OVERHEAD_BYTES + dropped.message().size();
        forgottenAfterId = dropped.afterId();
        if (first - base > kept.size() / 2) {
            kept = new ArrayList<>(kept.subList((int) (first - base), kept.size()));
            base = first;
        }
    }

    public long first() {
        return first;
    }

    /** The number that the next will get. */
    public long next() {
        return base + kept.size();
    }

    public Tombstone get(long number) {
        return requireNonNull(kept.get((int) (number - base)));
    }

    /** Whether it has every removal since this event. */
    public boolean reachesBackTo(long eventId) {
        return eventId > forgottenAfterId;
    }

    /** The number of the first removal since this event. */
    public long since(long eventId) {
        long number = next();
        while (number > first && get(number - 1).afterId() >= eventId) {
            number--;
        }
        return number;
    }

    long heapBytes() {
        return heapBytes;
    }
}
