package io.trunkline.messaging.spi.link;

import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** The event ids of one link's unsettled deliveries, by delivery number. */
public final class UnsettledEvents {
    public static final long NONE = 0;

    private long[] ring = new long[16];
    private long first;
    private long next;
    private int inRing;

    /** Old deliveries that were left unsettled, which would otherwise keep the ring growing. */
    private final NavigableMap<Long, Long> stragglers = new TreeMap<>();

    public void add(long eventId) {
        if (next - first == ring.length) {
            makeRoom();
        }
        ring[at(next++)] = eventId;
        inRing++;
    }

    private int at(long number) {
        return (int) number & (ring.length - 1);
    }

    private void makeRoom() {
        if (inRing < ring.length / 8) {
            for (long half = first + ring.length / 2; first < half; ) {
                stragglers.put(first, ring[at(first)]);
                takeFromRing(first);
            }
            return;
        }
        long[] larger = new long[2 * ring.length];
        for (long number = first; number < next; number++) {
            larger[(int) number & (larger.length - 1)] = ring[at(number)];
        }
        ring = larger;
    }

    /** Returns the delivery's event id, or {@link #NONE} if it is not unsettled. */
    public long settle(long number) {
        if (number >= first) {
            return number < next ? takeFromRing(number) : NONE;
        }
        return Objects.requireNonNullElse(stragglers.remove(number), NONE);
    }

    private long takeFromRing(long number) {
        long eventId = ring[at(number)];
        if (eventId != NONE) {
            ring[at(number)] = NONE;
            inRing--;
        }
        while (first < next && ring[at(first)] == NONE) {
            first++;
        }
        return eventId;
    }

    public int size() {
        return inRing + stragglers.size();
    }

    /** The event of the oldest delivery, or {@link #NONE}. */
    public long oldest() {
        if (!stragglers.isEmpty()) {
            return stragglers.firstEntry().getValue();
        }
        return first < next ? ring[at(first)] : NONE;
    }

    /** Rising, and in the order of {@link #eventIds()}. */
    public LongStream numbers() {
        return LongStream.concat(
                stragglers.keySet().stream().mapToLong(Long::longValue),
                LongStream.range(first, next).filter(number -> ring[at(number)] != NONE));
    }

    public LongStream eventIds() {
        return LongStream.concat(
                stragglers.values().stream().mapToLong(Long::longValue),
                LongStream.range(first, next).map(number -> ring[at(number)]).filter(id -> id != NONE));
    }
}
