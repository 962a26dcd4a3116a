package io.trunkline.broker.internal.state;

import org.jspecify.annotations.Nullable;

/** An event id and a link for each key of two longs, in one array. Nothing is ever removed. */
final class TokenTable {
    private static final int STRIDE = 4;
    private static final int FIRST_SLOTS = 16;

    private long[] cells = {};
    private int size;

    int size() {
        return size;
    }

    long heapBytes() {
        return (long) cells.length * Long.BYTES;
    }

    DeduplicationIndex.@Nullable FirstCopy get(long high, long low) {
        int at = size == 0 ? -1 : place(high, low);
        return at < 0 || cells[at + 2] == 0 ? null : new DeduplicationIndex.FirstCopy(cells[at + 2], cells[at + 3]);
    }

    void put(long high, long low, long eventId, long link) {
        if (5 * size >= 4 * (cells.length / STRIDE)) {
            grow();
        }
        int at = place(high, low);
        size += cells[at + 2] == 0 ? 1 : 0;
        cells[at] = high;
        cells[at + 1] = low;
        cells[at + 2] = eventId;
        cells[at + 3] = link;
    }

    /** The keys are hashes already. */
    private int place(long high, long low) {
        int mask = cells.length / STRIDE - 1;
        for (int slot = (int) low; ; slot++) {
            int at = (slot & mask) * STRIDE;
            if (cells[at + 2] == 0 || (cells[at] == high && cells[at + 1] == low)) {
                return at;
            }
        }
    }

    private void grow() {
        long[] old = cells;
        cells = new long[Math.max(FIRST_SLOTS * STRIDE, 2 * old.length)];
        size = 0;
        for (int at = 0; at < old.length; at += STRIDE) {
            if (old[at + 2] != 0) {
                put(old[at], old[at + 1], old[at + 2], old[at + 3]);
            }
        }
    }
}
