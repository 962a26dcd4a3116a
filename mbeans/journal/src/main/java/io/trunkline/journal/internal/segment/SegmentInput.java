package io.trunkline.journal.internal.segment;

import io.trunkline.journal.internal.index.IndexSlice;
import io.trunkline.journal.spi.Damage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** One thread's window on the journal's files, of which it keeps a few open. */
public final class SegmentInput implements Closeable {
    public static final int WINDOW_BYTES = 256 << 10;
    private static final int OPEN_FILES = 64;

    /** Reading over a gap this long costs about as much as another call. */
    private static final int GAP_BYTES = 8 << 10;

    /** Takes a record piece by piece. */
    public interface Pieces {
        void take(ByteBuffer piece) throws IOException;
    }

    private final ByteBuffer window = ByteBuffer.allocateDirect(WINDOW_BYTES).limit(0);
    private final Map<Path, FileChannel> channels = new LinkedHashMap<>(16, 0.75f, true);
    private final CRC32C crc = new CRC32C();
    private @Nullable Path windowFile;
    private int windowOffset;
    private int mismatch;

    /**
     * Some bytes of a file, valid until the next call.
     *
     * @param wanted how much to read from the offset on, if the disk must be asked
     */
    public ByteBuffer bytes(Path file, int offset, int length, int wanted) throws IOException {
        if (!Objects.equals(file, windowFile)
                || offset < windowOffset
                || offset - windowOffset > window.limit() - length) {
            FileChannel channel = channel(file);
            windowFile = null;
            window.clear().limit(Math.min(WINDOW_BYTES, Math.max(length, wanted)));
            while (window.position() < length) {
                if (channel.read(window, (long) offset + window.position()) < 0) {
                    throw new Damage(file, offset, "the file ends too early").refusal();
                }
            }
            window.flip();
            windowFile = file;
            windowOffset = offset;
        }
        return window.slice(offset - windowOffset, length);
    }

    /** Hands over a record without its checksum, and tells whether that matched. */
    boolean record(Path file, int offset, int size, int wanted, Pieces pieces) throws IOException {
        crc.reset();
        int content = size - JournalFormat.CHECKSUM;
        for (int done = 0; ; ) {
            int part = Math.min(content - done, WINDOW_BYTES - JournalFormat.CHECKSUM);
            ByteBuffer piece = bytes(file, offset + done, part + JournalFormat.CHECKSUM, wanted - done);
            int stored = piece.getInt(part);
            crc.update(piece.limit(part));
            pieces.take(piece.rewind());
            done += part;
            if (done == content) {
                mismatch = stored ^ checksum();
                return mismatch == 0;
            }
        }
    }

    /** The same for an entry of a slice, which must match. */
    public void checked(Path file, IndexSlice slice, int i, int wanted, Pieces pieces) throws IOException {
        if (!record(file, Segment.offsetOf(slice.locations[i]), slice.sizes[i], wanted, pieces)) {
            throw DamagedPut.of(file, slice, i).refusal();
        }
    }

    /** Of the last record. */
    public int checksum() {
        return (int) crc.getValue();
    }

    /** The bits in which the last record's stored checksum is wrong. */
    int mismatch() {
        return mismatch;
    }

    /** The last of a slice's entries that is worth reading in one call with this one. */
    public static int lastNeighbour(IndexSlice slice, int first) {
        int last = first;
        for (int next = first + 1; next < slice.count; next++) {
            long gap = slice.locations[next] - slice.locations[last] - slice.sizes[last];
            if (Segment.keyOf(slice.locations[next]) != Segment.keyOf(slice.locations[first])
                    || gap < 0
                    || gap > GAP_BYTES
                    || span(slice, first, next) > WINDOW_BYTES) {
                break;
            }
            last = next;
        }
        return last;
    }

    public static int span(IndexSlice slice, int first, int last) {
        return (int) (slice.locations[last] - slice.locations[first]) + slice.sizes[last];
    }

    private FileChannel channel(Path file) throws IOException {
        FileChannel channel = channels.get(file);
        if (channel == null) {
            if (channels.size() == OPEN_FILES) {
                release(channels.keySet().iterator().next());
            }
            channel = FileChannel.open(file);
            channels.put(file, channel);
        }
        return channel;
    }

    /** Closes a file, without which deleting it would free no space. */
    public void release(Path file) throws IOException {
        windowFile = null;
        FileChannel channel = channels.remove(file);
        if (channel != null) {
            channel.close();
        }
    }

    /** Closes every file. The input can be used again. */
    @Override
    public void close() throws IOException {
        for (Path file : List.copyOf(channels.keySet())) {
            release(file);
        }
    }
}
