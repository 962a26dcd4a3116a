package io.trunkline.journal.internal.segment;

import io.trunkline.journal.internal.index.EntryIndex;
import io.trunkline.journal.internal.index.IndexSlice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The index and the segments it points into. Its monitor guards both, and is never held across a call to the disk. */
public final class SegmentCatalog {
    private final EntryIndex index = new EntryIndex(this::dropped);
    private final Map<Integer, Segment> segments = new HashMap<>();
    private @Nullable Segment recent;
    private int newestLog;

    /** The location up to which the log is synced. Kept segments lie before any such location. */
    public volatile long synced;

    public synchronized void add(Segment segment) {
        segments.put(segment.key, segment);
        newestLog = Math.max(newestLog, segment.key);
    }

    public synchronized void forget(Segment segment) {
        if (segment.liveEntries != 0) {
            throw new IllegalStateException(segment.file + " still has " + segment.liveEntries + " live entries");
        }
        segments.remove(segment.key);
    }

    public synchronized Segment segment(int key) {
        Segment segment = recent;
        if (segment == null || segment.key != key) {
            segment = segments.get(key);
            if (segment == null) {
                throw new IllegalStateException("the journal has no segment " + key);
            }
            recent = segment;
        }
        return segment;
    }

    /** The segment being written. Every change in the others is in the index. */
    public synchronized Segment active() {
        return segment(newestLog);
    }

    public synchronized List<Segment> segments() {
        return new ArrayList<>(segments.values());
    }

    public synchronized void put(long space, long id, Segment segment, int offset, int size) {
        index.put(space, id, segment.location(offset), size);
        segment.liveBytes += size;
        segment.liveEntries++;
    }

    synchronized void expect(long space, long id) {
        index.put(space, id, EntryIndex.AWAITED, 0);
    }

    public synchronized void remove(long space, long first, long last) {
        index.remove(space, first, last);
    }

    public synchronized long locate(long space, long id) {
        return index.locate(space, id);
    }

    public synchronized void locate(IndexSlice slice) {
        index.locate(slice);
    }

    public synchronized boolean advance(IndexSlice slice) {
        return index.advance(slice);
    }

    private void dropped(long location, int size) {
        if (location != EntryIndex.AWAITED) {
            Segment segment = segment(Segment.keyOf(location));
            segment.liveBytes -= size;
            segment.liveEntries--;
        }
    }
}
