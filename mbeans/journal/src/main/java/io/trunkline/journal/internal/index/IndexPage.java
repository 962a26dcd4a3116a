package io.trunkline.journal.internal.index;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Up to {@link #CAPACITY} neighbouring entries of one space, by rising id. While their ids are consecutive they are not
 * stored, and an entry takes 12 bytes; otherwise it takes 20. A removal leaves a hole until the page is packed.
 */
public final class IndexPage implements Comparable<IndexPage> {
    public static final int CAPACITY = 512;

    private static final long[] NO_LOCATIONS = {};
    private static final int[] NO_SIZES = {};

    final long space;

    /** Ids from here up to the next page's belong to this page. */
    final long low;

    /** 0 marks a hole. */
    long[] locations = NO_LOCATIONS;

    int[] sizes = NO_SIZES;
    int slots;
    int live;

    private long firstId;
    private long @Nullable [] ids;

    IndexPage(long space, long low) {
        this.space = space;
        this.low = low;
    }

    long id(int slot) {
        return ids == null ? firstId + slot : ids[slot];
    }

    /** The first slot whose id is at least this one; {@link #slots} if there is none. */
    int ceiling(long id) {
        if (ids == null) {
            return (int) Math.max(0, Math.min(slots, id - firstId));
        }
        int slot = Arrays.binarySearch(ids, 0, slots, id);
        return slot < 0 ? -slot - 1 : slot;
    }

    boolean holds(int slot, long id) {
        return slot < slots && id(slot) == id;
    }

    void insert(int slot, long id, long location, int size) {
        if (slots == locations.length) {
            resize(Math.min(CAPACITY, slots + slots / 4 + 1 + Math.min(slots, 8)));
        }
        if (slots == 0) {
            firstId = id;
        } else if (ids == null && (slot < slots || id != firstId + slots)) {
            long[] spelled = new long[locations.length];
            Arrays.setAll(spelled, each -> firstId + each);
            ids = spelled;
        }
        if (ids != null) {
            System.arraycopy(ids, slot, ids, slot + 1, slots - slot);
            ids[slot] = id;
        }
        if (slot < slots) {
            System.arraycopy(locations, slot, locations, slot + 1, slots - slot);
            System.arraycopy(sizes, slot, sizes, slot + 1, slots - slot);
        }
        locations[slot] = location;
        sizes[slot] = size;
        slots++;
        live++;
    }

    /** Appends the live entries in a range of another page's slots. Their ids are above all of this page's. */
    IndexPage take(IndexPage source, int from, int to) {
        resize(slots + Math.min(source.live, to - from));
        for (int slot = from; slot < to; slot++) {
            if (source.locations[slot] != 0) {
                insert(slots, source.id(slot), source.locations[slot], source.sizes[slot]);
            }
        }
        return this;
    }

    /** Whether the live entries would take less room even with their ids stored. */
    boolean isWasteful() {
        return live * 5 < slots * 3;
    }

    private void resize(int capacity) {
        locations = Arrays.copyOf(locations, capacity);
        sizes = Arrays.copyOf(sizes, capacity);
        if (ids != null) {
            ids = Arrays.copyOf(ids, capacity);
        }
    }

    @Override
    public int compareTo(IndexPage other) {
        return space != other.space ? Long.compare(space, other.space) : Long.compare(low, other.low);
    }
}
