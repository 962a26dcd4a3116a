package io.trunkline.amqpengine.spi.session;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** Turns a subscriber's delivery numbers into the broker's ids, which part ways where a delivery is dropped. */
public final class ReceivedDeliveryIds {
    private static final int MOST_RUNS = 1024;

    /** Gets the first and the last id of a run. */
    public interface Range {
        void accept(int first, int last);
    }

    /** From each number on, what to add to get the id. */
    private final NavigableMap<Long, Integer> offsets = new TreeMap<>();

    private int offset;
    private long count;
    private long settled;

    /** How many have been numbered. */
    public long count() {
        return count;
    }

    /** Numbers the next delivery. Returns false if there are too many gaps to remember. */
    public boolean add(int id) {
        if (offsets.isEmpty() || id != (int) count + offset) {
            if (settled >= count) {
                offsets.clear();
            }
            offset = id - (int) count;
            offsets.put(count, offset);
        }
        count++;
        return offsets.size() <= MOST_RUNS;
    }

    /** For the numbers from {@code first} up to {@code end}. */
    public void settle(long first, long end, Range range) {
        settled += Math.max(0, end - first);
        for (long from = first; from < end; ) {
            Map.Entry<Long, Integer> run = offsets.floorEntry(from);
            long to = Math.min(end, Objects.requireNonNullElse(offsets.higherKey(from), end));
            if (run != null) {
                range.accept((int) from + run.getValue(), (int) to - 1 + run.getValue());
            }
            from = to;
        }
    }
}
