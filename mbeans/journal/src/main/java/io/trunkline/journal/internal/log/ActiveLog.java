package io.trunkline.journal.internal.log;

import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.internal.segment.SegmentCatalog;
import io.trunkline.journal.internal.segment.SegmentOutput;
import io.trunkline.journal.spi.Changes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The end of the log, which belongs to the writer's thread. After a failure the caller {@linkplain #rewind rewinds} it and
 * repeats its calls since the last sync. That puts the same bytes in the same places, so the index stays right, and a crash
 * in between leaves at worst a torn tail.
 */
public final class ActiveLog implements Closeable {
    private static final int BUFFER_BYTES = 1 << 20;

    private final Disk disk;
    private final Path directory;
    private final int segmentBytes;
    private final SegmentCatalog catalog;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final AtomicLong syncs = new AtomicLong();
    private Segment segment;
    private SegmentOutput output;

    /** The next segment, from its creation until this one is sealed. */
    private @Nullable SegmentOutput following;

    private boolean markDue;

    /** Whether a mark follows what is synced. */
    private boolean marked;

    /** Continues the catalog's active segment, cutting off whatever lies beyond its length. */
    public ActiveLog(Disk disk, Path directory, int segmentBytes, SegmentCatalog catalog, int salt) throws IOException {
        this.disk = disk;
        this.directory = directory;
        this.segmentBytes = segmentBytes;
        this.catalog = catalog;
        segment = catalog.active();
        if (segment.length < JournalFormat.FILE_HEADER) {
            output = startSegment(disk, directory, segment, buffer);
        } else {
            output = SegmentOutput.resume(disk, segment.file, salt, segment.length, buffer);
        }
        catalog.synced = segment.location(segment.length);
    }

    /** Creates an empty log segment that survives a power cut. */
    public static SegmentOutput startSegment(Disk disk, Path directory, Segment segment, ByteBuffer buffer)
            throws IOException {
        SegmentOutput started = SegmentOutput.create(disk, segment.file, segment.key, buffer);
        try {
            started.sync();
            disk.syncDirectory(directory);
        } catch (IOException e) {
            started.close();
            throw e;
        }
        segment.length = started.length();
        return started;
    }

    Segment segment() {
        return segment;
    }

    /** Any thread may call. */
    long syncs() {
        return syncs.get();
    }

    boolean isEmpty() {
        return output.length() == JournalFormat.FILE_HEADER;
    }

    boolean hasRoomFor(int recordBytes) {
        return output.length() + JournalFormat.BATCH_HEADER + recordBytes <= segmentBytes;
    }

    boolean isMarkDue() {
        return markDue;
    }

    /** Returns the offset of the batch's first record. */
    int append(List<Changes.Change> changes, int recordBytes) throws IOException {
        markDue = false;
        output.header(JournalFormat.BATCH, recordBytes);
        int offset = output.length();
        for (Changes.Change change : changes) {
            if (change instanceof Changes.Put put) {
                output.put(put);
            } else if (change instanceof Changes.Remove remove) {
                output.remove(remove);
            }
        }
        return offset;
    }

    /** Records the last sync, if no batch has, so that damage to what it covered is not taken for a torn tail. */
    void mark() throws IOException {
        if (markDue) {
            markDue = false;
            marked = true;
            output.header(JournalFormat.BATCH, 0);
        }
    }

    /** Writes out what has been appended, and returns the segment's length. */
    int flush() throws IOException {
        output.flush();
        return output.length();
    }

    void sync() throws IOException {
        output.sync();
        syncs.incrementAndGet();
        catalog.synced = segment.location(output.length());
        marked = false;
        markDue = true;
    }

    /** Seals and syncs the segment, and begins the next. Due after a {@link #flush}, as the two share a buffer. */
    void roll() throws IOException {
        Segment next = Segment.log(directory, Math.incrementExact(segment.key));
        if (following == null) {
            following = startSegment(disk, directory, next, buffer);
        }
        output.header(JournalFormat.SEAL, 0);
        sync();
        markDue = false;
        next.length = JournalFormat.FILE_HEADER;
        synchronized (catalog) {
            segment.length = output.length();
            catalog.add(next);
            catalog.synced = next.location(next.length);
        }
        SegmentOutput sealed = output;
        output = following;
        following = null;
        segment = next;
        sealed.closeSynced();
    }

    /** Goes back to the last sync. Syncing again would not do: Linux counts the pages of a failed sync as written. */
    void rewind() throws IOException {
        output.rewind();
        markDue = marked;
        mark();
    }

    @Override
    public void close() throws IOException {
        try {
            output.close();
        } finally {
            if (following != null) {
                following.close();
            }
        }
    }
}
