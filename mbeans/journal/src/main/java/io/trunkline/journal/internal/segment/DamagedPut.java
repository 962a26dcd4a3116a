package io.trunkline.journal.internal.segment;

import io.trunkline.journal.internal.index.IndexSlice;
import io.trunkline.journal.spi.Damage;
import io.trunkline.journal.spi.DamagedJournalException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A put that fails its checksum, and whose entry and extent are known. It costs that entry alone. */
public record DamagedPut(Path file, int offset, int size, long space, long id) {
    /** CRC-32C's, with its bits reversed. */
    private static final int POLYNOMIAL = 0x82F63B78;

    public static DamagedPut of(Path file, IndexSlice slice, int i) {
        return new DamagedPut(file, Segment.offsetOf(slice.locations[i]), slice.sizes[i], slice.space, slice.ids[i]);
    }

    /** Takes these bytes for one damaged put, if its fields agree with that. */
    static @Nullable DamagedPut identify(SegmentInput input, Path file, int offset, int size) throws IOException {
        if (size < JournalFormat.EMPTY_PUT_BYTES) {
            return null;
        }
        ByteBuffer fields = ByteBuffer.allocate(JournalFormat.PUT_HEADER)
                .put(input.bytes(file, offset, JournalFormat.PUT_HEADER, 0));
        input.record(file, offset, size, size, piece -> {});
        correct(fields, input.mismatch(), size - JournalFormat.CHECKSUM);
        return JournalFormat.putSize(fields) == size && fields.getLong(6) >= 0 && fields.getLong(14) >= 0
                ? new DamagedPut(file, offset, size, fields.getLong(6), fields.getLong(14))
                : null;
    }

    /**
     * Corrects the fields if one byte of theirs is the damage, so that no other entry gets the blame. A CRC is linear: run
     * backwards from the mismatch, it has only the wrong bits left when it reaches the wrong byte.
     */
    private static void correct(ByteBuffer fields, int mismatch, int checkedBytes) {
        int state = mismatch;
        for (int at = checkedBytes - 1; at >= 0; at--) {
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                state = state < 0 ? (state ^ POLYNOMIAL) << 1 | 1 : state << 1;
            }
            if (at < JournalFormat.PUT_HEADER && state >>> Byte.SIZE == 0) {
                fields.put(at, (byte) (fields.get(at) ^ state));
                return;
            }
        }
    }

    /** False for the placeholder that reclaiming leaves, and for an entry that had no bytes of its own. */
    boolean hasContent() {
        return size > JournalFormat.EMPTY_PUT_BYTES;
    }

    public DamagedJournalException refusal() {
        return new Damage(file, offset, problem()).refusal();
    }

    public String problem() {
        return "entry " + id + " in space " + space + " fails its checksum";
    }
}
