package io.trunkline.journal.internal.segment;

import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.internal.index.IndexPage;
import io.trunkline.journal.internal.index.IndexSlice;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Says which files make up the journal before a point in the log, and which ids are live. Replay takes from those files
 * only the puts of listed ids, so their removals are never needed again and reclaiming need not carry them along.
 *
 * <p>The ids are listed while writes go on, at some time after the log passed that point. That is sound because every
 * change which the list reflects is synced before the checkpoint is published, and is replayed over it.
 *
 * <p>The file has a {@linkplain JournalFormat file header}, groups of live ids, a zero byte, {@code firstLog} (4 bytes),
 * {@code synced} (8), the count of older segments (4), each one's key, position and length (4 each), and a checksum (4)
 * of all after the header. A group is unsigned LEB128 numbers: the count of runs, the space, and for each run its
 * distance from the end of the one before, or from 0, and its length.
 *
 * @param firstLog the log segment from which everything is replayed
 * @param synced the {@linkplain Segment#location location} up to which the log is known to be synced
 * @param older the segments before {@code firstLog}, with their lengths
 */
public record Checkpoint(int firstLog, long synced, List<Segment> older) {
    public static final String NAME = "checkpoint";
    public static final String DRAFT_NAME = "checkpoint.new";

    /** Takes consecutive ids. */
    private interface Runs {
        void take(long space, long first, long count);
    }

    /** Reads the checkpoint, and makes the catalog await the live ids. Returns null, touching nothing, if damaged. */
    public static @Nullable Checkpoint read(Path directory, SegmentInput input, SegmentCatalog catalog)
            throws IOException {
        Path file = directory.resolve(NAME);
        long size = Files.size(file);
        if (size < JournalFormat.FILE_HEADER + JournalFormat.CHECKSUM || size > Integer.MAX_VALUE) {
            return null;
        }
        ByteBuffer header =
                ByteBuffer.allocate(JournalFormat.FILE_HEADER).put(input.bytes(file, 0, JournalFormat.FILE_HEADER, 0));
        int rest = (int) size - JournalFormat.FILE_HEADER;
        if (!JournalFormat.isFileHeader(file, header, 0)
                || !input.record(file, JournalFormat.FILE_HEADER, rest, rest, piece -> {})) {
            return null;
        }
        // A checksum does not prove that the numbers make sense, so the catalog hears only a second reading.
        return parse(directory, (space, first, count) -> {}) == null
                ? null
                : parse(directory, (space, first, count) -> LongStream.range(0, count)
                        .forEach(step -> catalog.expect(space, first + step)));
    }

    private static @Nullable Checkpoint parse(Path directory, Runs runs) throws IOException {
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(directory.resolve(NAME))))) {
            in.skipNBytes(JournalFormat.FILE_HEADER);
            if (!readIds(in, runs)) {
                return null;
            }
            int firstLog = in.readInt();
            long synced = in.readLong();
            List<Segment> older = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                Segment segment = new Segment(directory, in.readInt(), in.readInt());
                segment.length = in.readInt();
                older.add(segment);
            }
            older.sort(Segment.REPLAY_ORDER);
            Checkpoint checkpoint = new Checkpoint(firstLog, synced, older);
            return checkpoint.isPossible() ? checkpoint : null;
        } catch (EOFException e) {
            return null;
        }
    }

    /** False if they are not what {@link Draft#listIds} writes: groups of at most a page of natural numbers. */
    private static boolean readIds(DataInputStream in, Runs runs) throws IOException {
        for (long left = readNumber(in); left > 0; left = readNumber(in)) {
            long space = readNumber(in);
            long next = 0;
            for (long room = IndexPage.CAPACITY; left > 0; left--) {
                long first = next + readNumber(in);
                long count = readNumber(in);
                if (space < 0 || first < 0 || count < 1 || count > room || first + (count - 1) < 0) {
                    return false;
                }
                runs.take(space, first, count);
                room -= count;
                next = first + count;
            }
        }
        return true;
    }

    private boolean isPossible() {
        return firstLog > 0
                && Math.max(firstLog, Segment.keyOf(synced)) < Integer.MAX_VALUE
                && older.stream().allMatch(segment -> segment.key < firstLog)
                && older.stream().map(segment -> segment.key).distinct().count() == older.size();
    }

    private static long readNumber(DataInputStream in) throws IOException {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            int part = in.readUnsignedByte();
            number |= (long) (part & 0x7F) << shift;
            if (part < 0x80) {
                return number;
            }
        }
    }

    /** Replaces the checkpoint by the finished draft. */
    public static void publish(Disk disk, Path directory) throws IOException {
        disk.rename(directory.resolve(DRAFT_NAME), directory.resolve(NAME));
        disk.syncDirectory(directory);
    }

    /** The next checkpoint, while it is written: first the ids, then the rest. */
    public static final class Draft implements Closeable {
        private final SegmentOutput output;
        private final CRC32C crc = new CRC32C();
        private final ByteBuffer fields = ByteBuffer.allocate(32 + 12 * IndexPage.CAPACITY);

        public Draft(Disk disk, Path directory, ByteBuffer buffer) throws IOException {
            output = SegmentOutput.create(disk, directory.resolve(DRAFT_NAME), 0, buffer);
        }

        public void listIds(SegmentCatalog catalog) throws IOException {
            for (IndexSlice slice = new IndexSlice(); catalog.advance(slice); ) {
                long[] ids = slice.ids;
                int runs = 1;
                for (int i = 1; i < slice.count; i++) {
                    runs += ids[i] == ids[i - 1] + 1 ? 0 : 1;
                }
                putNumber(runs);
                putNumber(slice.space);
                long next = 0;
                for (int start = 0, end = 1; end <= slice.count; end++) {
                    if (end == slice.count || ids[end] != ids[end - 1] + 1) {
                        putNumber(ids[start] - next);
                        putNumber(end - start);
                        next = ids[end - 1] + 1;
                        start = end;
                    }
                }
                emit();
            }
        }

        public void finish(Checkpoint checkpoint) throws IOException {
            putNumber(0);
            fields.putInt(checkpoint.firstLog).putLong(checkpoint.synced).putInt(checkpoint.older.size());
            emit();
            for (Segment segment : checkpoint.older) {
                fields.putInt(segment.key).putInt(segment.position).putInt(segment.length);
                emit();
            }
            output.bytes(fields.putInt((int) crc.getValue()).flip());
            output.sync();
        }

        private void putNumber(long number) {
            long rest = number;
            for (; rest >= 0x80; rest >>>= 7) {
                fields.put((byte) (rest | 0x80));
            }
            fields.put((byte) rest);
        }

        private void emit() throws IOException {
            crc.update(fields.array(), 0, fields.position());
            output.bytes(fields.flip());
            fields.clear();
        }

        @Override
        public void close() throws IOException {
            output.close();
        }
    }
}
