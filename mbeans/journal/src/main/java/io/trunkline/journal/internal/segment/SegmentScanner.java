package io.trunkline.journal.internal.segment;

import io.trunkline.journal.spi.Damage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a segment from start to end, hands over its whole batches, and notes the stretches between them. */
public final class SegmentScanner {
    /** Takes the changes of the batches whose records can all be told apart. */
    public interface Sink {
        Sink NONE = (space, id, offset, size) -> {};

        void put(long space, long id, int offset, int size);

        default void remove(long space, long first, long last) {}
    }

    private enum State {
        INTACT,
        PLACEHOLDER,
        DAMAGED
    }

    private record Found(boolean isPut, long space, long first, long last, int offset, int size, State state) {
        String describe() {
            String what = isPut
                    ? "the put of entry " + first + " in space " + space
                    : "the removal of entries " + first + " to " + last + " in space " + space;
            return state != State.DAMAGED
                    ? what
                    : what + " (read from the damaged record, so the numbers may be wrong)";
        }
    }

    private static final int AHEAD = Integer.MAX_VALUE;

    private final SegmentInput input;
    private final Path file;
    private final int key;
    private final int length;
    private final int knownSynced;
    private final List<Found> batch = new ArrayList<>();

    public final List<Damage> damage = new ArrayList<>();

    /** These were handed over like other puts, and are not among the {@link #damage}. */
    public final List<DamagedPut> damagedPuts = new ArrayList<>();

    /** So were these, which stand for records that were damaged in an earlier segment. */
    public final List<DamagedPut> placeholders = new ArrayList<>();

    public int salt;

    /** 0 if the segment has no seal. */
    public int sealOffset;

    /** The most that any batch says had been synced before it. */
    public int synced;

    /** Reads the segment's first {@code length} bytes, of which the first {@code knownSynced} cannot be torn. */
    public SegmentScanner(SegmentInput input, Segment segment, int length, int knownSynced) {
        this.knownSynced = knownSynced;
        this.input = input;
        this.file = segment.file;
        this.key = segment.key;
        this.length = length;
    }

    public boolean isSealed() {
        return sealOffset != 0;
    }

    /** Scans a file that is known to be whole. */
    public void scanWhole(Sink sink) throws IOException {
        scan(sink, false);
        if (!damage.isEmpty()) {
            throw damage.get(0).refusal();
        }
        if (!damagedPuts.isEmpty()) {
            throw damagedPuts.get(0).refusal();
        }
    }

    /** Goes to the end in any case, but hands over what follows damage only if asked to. */
    public void scan(Sink sink, boolean pastDamage) throws IOException {
        if (length < JournalFormat.FILE_HEADER) {
            damage.add(new Damage(file, 0, "the file ends within its header"));
            return;
        }
        readFileHeader();
        int offset = JournalFormat.FILE_HEADER;
        while (offset < length) {
            if (isSealed()) {
                damage.add(new Damage(file, offset, (length - offset) + " bytes follow the end of the segment"));
                return;
            }
            if (!isBatchHeader(offset)) {
                offset = skip(offset, nextBatchHeader(offset + 1), "no batch starts here");
                continue;
            }
            ByteBuffer header = input.bytes(file, offset, JournalFormat.BATCH_HEADER, AHEAD);
            long end = (long) offset + JournalFormat.BATCH_HEADER + header.getInt(4);
            sealOffset = header.getInt(0) == JournalFormat.SEAL ? offset : 0;
            synced = Math.max(synced, header.getInt(8));
            if (end > length) {
                offset = skip(offset, length, "the file ends within a batch");
            } else if (!readRecords(offset + JournalFormat.BATCH_HEADER, (int) end)
                    && !(wasSynced((int) end)
                            && readAroundDamagedPuts(offset + JournalFormat.BATCH_HEADER, (int) end))) {
                offset = skip(offset, (int) end, "a batch fails its checksum");
            } else {
                deliver(pastDamage || damage.isEmpty() ? sink : Sink.NONE);
                offset = (int) end;
            }
        }
    }

    private void readFileHeader() throws IOException {
        ByteBuffer header = ByteBuffer.allocate(JournalFormat.FILE_HEADER);
        header.put(input.bytes(file, 0, JournalFormat.FILE_HEADER, AHEAD));
        salt = JournalFormat.salt(header);
        if (!JournalFormat.isFileHeader(file, header, key)) {
            damage.add(new Damage(file, 0, "the header is damaged, or is another file's"));
            if (length >= JournalFormat.FILE_HEADER + JournalFormat.BATCH_HEADER) {
                // The first batch gives the salt away.
                ByteBuffer first = input.bytes(file, JournalFormat.FILE_HEADER, JournalFormat.BATCH_HEADER, AHEAD);
                salt = JournalFormat.batchChecksum(
                        first.getInt(0), first.getInt(4), first.getInt(8), JournalFormat.FILE_HEADER, first.getInt(12));
            }
        }
    }

    private void deliver(Sink sink) {
        for (Found found : batch) {
            if (found.isPut) {
                sink.put(found.space, found.first, found.offset, found.size);
                if (found.state != State.INTACT) {
                    (found.state == State.DAMAGED ? damagedPuts : placeholders)
                            .add(new DamagedPut(file, found.offset, found.size, found.space, found.first));
                }
            } else {
                sink.remove(found.space, found.first, found.last);
            }
        }
    }

    private int skip(int from, int to, String problem) throws IOException {
        int start = (int) Math.min(to, (long) from + JournalFormat.BATCH_HEADER);
        readRecords(start, to);
        List<String> losses = new ArrayList<>();
        for (Found found : batch) {
            losses.add(found.describe());
            start += found.size;
        }
        if (start < to) {
            losses.add("whatever changes were in the " + (to - start) + " unreadable bytes from offset " + start);
        }
        damage.add(new Damage(file, from, problem + " (" + (to - from) + " bytes)", losses));
        return to;
    }

    private boolean isBatchHeader(int offset) throws IOException {
        if (length - offset < JournalFormat.BATCH_HEADER) {
            return false;
        }
        ByteBuffer header = input.bytes(file, offset, JournalFormat.BATCH_HEADER, AHEAD);
        int kind = header.getInt(0);
        return (kind == JournalFormat.BATCH || kind == JournalFormat.SEAL)
                && header.getInt(4) >= 0
                && header.getInt(12)
                        == JournalFormat.batchChecksum(kind, header.getInt(4), header.getInt(8), offset, salt);
    }

    private int nextBatchHeader(int from) throws IOException {
        int offset = from;
        while (offset < length && !isBatchHeader(offset)) {
            offset++;
        }
        return offset;
    }

    /** Whether the file is known to have been synced up to the end of a batch, which then cannot be torn. */
    private boolean wasSynced(int end) throws IOException {
        int proven = knownSynced;
        for (long offset = end; proven < end && offset < length && isBatchHeader((int) offset); ) {
            ByteBuffer header = input.bytes(file, (int) offset, JournalFormat.BATCH_HEADER, AHEAD);
            proven = header.getInt(8);
            offset += (long) JournalFormat.BATCH_HEADER + header.getInt(4);
        }
        return proven >= end;
    }

    /** Collects as many records as can be told apart. True if they are intact and fill the range. */
    private boolean readRecords(int from, int to) throws IOException {
        batch.clear();
        boolean whole = true;
        for (int offset = from; offset < to; ) {
            Found found = recordAt(offset, to);
            if (found == null) {
                return false;
            }
            batch.add(found);
            whole &= found.state != State.DAMAGED;
            offset += found.size;
        }
        return whole;
    }

    /** True if the range holds only intact records and damaged puts whose entries are known. */
    private boolean readAroundDamagedPuts(int from, int to) throws IOException {
        batch.clear();
        for (int offset = from; offset < to; ) {
            Found found = recordAt(offset, to);
            if (found == null || found.state == State.DAMAGED) {
                // Its own lengths come second, since a wrong one could take in the records that follow.
                DamagedPut put = DamagedPut.identify(input, file, offset, nextRecord(offset + 1, to) - offset);
                put = put == null && found != null ? DamagedPut.identify(input, file, offset, found.size) : put;
                if (put == null) {
                    return false;
                }
                found = new Found(true, put.space(), put.id(), put.id(), offset, put.size(), State.DAMAGED);
            }
            batch.add(found);
            offset += found.size;
        }
        return true;
    }

    private int nextRecord(int from, int to) throws IOException {
        for (int offset = from; offset < to; offset++) {
            Found found = recordAt(offset, to);
            if (found != null && found.state != State.DAMAGED) {
                return offset;
            }
        }
        return to;
    }

    /** Null if the fields here are not those of a record that ends within the range. */
    private @Nullable Found recordAt(int offset, int to) throws IOException {
        if (to - offset < JournalFormat.EMPTY_PUT_BYTES) {
            return null;
        }
        ByteBuffer fields = input.bytes(file, offset, JournalFormat.EMPTY_PUT_BYTES, AHEAD);
        boolean isPut = fields.get(0) != JournalFormat.REMOVE;
        long size = isPut ? JournalFormat.putSize(fields) : JournalFormat.REMOVE_BYTES;
        if (size < 0 || size > to - offset) {
            return null;
        }
        long space = fields.getLong(isPut ? 6 : 1);
        long first = fields.getLong(isPut ? 14 : 9);
        long last = isPut ? first : fields.getLong(17);
        State state = input.record(file, offset, (int) size, AHEAD, piece -> {})
                ? State.INTACT
                : size == JournalFormat.EMPTY_PUT_BYTES && input.mismatch() == JournalFormat.PLACEHOLDER_MISMATCH
                        ? State.PLACEHOLDER
                        : State.DAMAGED;
        return new Found(isPut, space, first, last, offset, (int) size, space < 0 || first < 0 ? State.DAMAGED : state);
    }
}
