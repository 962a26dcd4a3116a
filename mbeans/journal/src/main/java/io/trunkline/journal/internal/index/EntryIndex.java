package io.trunkline.journal.internal.index;

import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Where each live entry's record is, and how long. Not thread-safe. */
public final class EntryIndex {
    /** The location of an entry that the checkpoint lists, until replay finds its record. */
    public static final long AWAITED = 1;

    /** Hears of each record that is no longer an entry's value. */
    public interface Drops {
        void dropped(long location, int size);
    }

    private final NavigableSet<IndexPage> pages = new TreeSet<>();
    private final Drops drops;

    public EntryIndex(Drops drops) {
        this.drops = drops;
    }

    public void put(long space, long id, long location, int size) {
        IndexPage page = pageOf(space, id);
        if (page == null) {
            page = new IndexPage(space, 0);
            pages.add(page);
        }
        int slot = page.ceiling(id);
        if (page.holds(slot, id)) {
            if (page.locations[slot] == 0) {
                page.live++;
            } else {
                drops.dropped(page.locations[slot], page.sizes[slot]);
            }
            page.locations[slot] = location;
            page.sizes[slot] = size;
        } else if (page.slots < IndexPage.CAPACITY) {
            page.insert(slot, id, location, size);
        } else if (slot == IndexPage.CAPACITY) {
            IndexPage next = new IndexPage(space, page.id(slot - 1) + 1);
            next.insert(0, id, location, size);
            pages.add(next);
        } else {
            // Neither half is empty, as a page with that many holes would have been packed.
            int half = IndexPage.CAPACITY / 2;
            pages.remove(page);
            pages.add(new IndexPage(space, page.low).take(page, 0, half));
            pages.add(new IndexPage(space, page.id(half)).take(page, half, IndexPage.CAPACITY));
            put(space, id, location, size);
        }
    }

    public void remove(long space, long first, long last) {
        // Downwards, since tidying a page may merge it into the one above, which is then already done.
        IndexPage page = first <= last ? pageOf(space, last) : null;
        while (page != null) {
            for (int slot = page.ceiling(first); slot < page.slots && page.id(slot) <= last; slot++) {
                if (page.locations[slot] != 0) {
                    drops.dropped(page.locations[slot], page.sizes[slot]);
                    page.locations[slot] = 0;
                    page.live--;
                }
            }
            if (page.isWasteful()) {
                tidy(page, page.low <= first);
            }
            page = page.low > first ? pageOf(space, page.low - 1) : null;
        }
    }

    /** Replaces a page by one without holes, which also takes in small neighbours. */
    private void tidy(IndexPage page, boolean mayMergeDown) {
        pages.remove(page);
        if (page.live == 0) {
            return;
        }
        IndexPage below = mayMergeDown ? pages.lower(page) : null;
        IndexPage packed;
        if (below != null && fitTogether(below, page)) {
            pages.remove(below);
            packed = new IndexPage(page.space, below.low).take(below, 0, below.slots);
        } else {
            packed = new IndexPage(page.space, page.low);
        }
        packed.take(page, 0, page.slots);
        IndexPage above = pages.higher(page);
        if (above != null && fitTogether(packed, above)) {
            pages.remove(above);
            packed.take(above, 0, above.slots);
        }
        pages.add(packed);
    }

    private static boolean fitTogether(IndexPage one, IndexPage other) {
        return one.space == other.space && one.live + other.live <= IndexPage.CAPACITY / 4;
    }

    /** The entry's location, or 0. */
    public long locate(long space, long id) {
        IndexPage page = pageOf(space, id);
        if (page == null) {
            return 0;
        }
        int slot = page.ceiling(id);
        return page.holds(slot, id) ? page.locations[slot] : 0;
    }

    /** Fills in the locations and sizes of a slice's ids, leaving 0 for those that have no entry. */
    public void locate(IndexSlice slice) {
        slice.count = slice.ids.length;
        IndexPage page = null;
        for (int i = 0; i < slice.count; i++) {
            long id = slice.ids[i];
            if (page == null || id < page.low || id > page.id(page.slots - 1)) {
                page = pageOf(slice.space, id);
            }
            if (page != null) {
                int slot = page.ceiling(id);
                if (page.holds(slot, id)) {
                    slice.locations[i] = page.locations[slot];
                    slice.sizes[i] = page.sizes[slot];
                }
            }
        }
    }

    /** Fills a slice with the next entries, in its space or else in a later one. False at the end. */
    public boolean advance(IndexSlice slice) {
        slice.count = 0;
        IndexPage probe = new IndexPage(slice.space, slice.after);
        IndexPage page = pageOf(slice.space, slice.after);
        for (page = page == null ? pages.higher(probe) : page; page != null; page = pages.higher(page)) {
            long after = page.space == slice.space ? slice.after : -1;
            int slot = after == Long.MAX_VALUE ? page.slots : page.ceiling(after + 1);
            for (; slot < page.slots && slice.count < slice.ids.length; slot++) {
                if (page.locations[slot] != 0) {
                    slice.ids[slice.count] = page.id(slot);
                    slice.locations[slice.count] = page.locations[slot];
                    slice.sizes[slice.count++] = page.sizes[slot];
                }
            }
            if (slice.count > 0) {
                slice.space = page.space;
                slice.after = slice.ids[slice.count - 1];
                return true;
            }
        }
        return false;
    }

    private @Nullable IndexPage pageOf(long space, long id) {
        IndexPage page = pages.floor(new IndexPage(space, id));
        return page != null && page.space == space ? page : null;
    }
}
