package io.trunkline.journal.internal.segment;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * The layout of a segment. Numbers are big-endian, checksums are CRC-32C, and sizes are in bytes.
 *
 * <pre>
 * file header   TRNKJRNL, version (4), key (4), random salt (4), checksum (4)
 * batch header  BATCH or SEAL (4), length of the records (4), length synced so far (4), checksum (4)
 * put           01, head length (1), body length (4), space (8), id (8), head, body, checksum (4)
 * removal       02, space (8), first id (8), last id (8), checksum (4)
 * </pre>
 *
 * The key is that of the {@link Segment}, or 0 in the {@link Checkpoint}. Reclaiming replaces a damaged put by a
 * placeholder, which is a put without head and body whose checksum is inverted. An unreadable end of the log is a torn
 * tail if nothing shows that it was synced, and otherwise damage.
 */
public final class JournalFormat {
    static final int VERSION = 1;

    /** Magic, version, the file's key, salt, checksum. Every later version must begin with the same five fields. */
    public static final int FILE_HEADER = 24;

    /** Kind, length of the records, how much of the file was synced when this was written, checksum. */
    public static final int BATCH_HEADER = 16;

    /** A batch of records. One without any is a mark, written only to say how much was synced. */
    public static final int BATCH = 0xB7_42_41_54;

    /** Ends a log segment, and promises that the next one exists. */
    public static final int SEAL = 0xB7_45_4E_44;

    public static final byte PUT = 1;
    static final byte REMOVE = 2;

    /** Type, length of the head, length of the body, space, id. The head, the body and a checksum follow. */
    public static final int PUT_HEADER = 22;

    public static final int CHECKSUM = 4;

    public static final int EMPTY_PUT_BYTES = PUT_HEADER + CHECKSUM;

    /** The bits in which the checksum of a placeholder differs from that of an empty put. */
    static final int PLACEHOLDER_MISMATCH = -1;

    /** Type, space, first id, last id, checksum. */
    public static final int REMOVE_BYTES = 29;

    /** Leaves room for a full segment before the batch, so that every offset fits an int. */
    public static final int MAX_BATCH_BYTES = 1536 << 20;

    public static final int MAX_SEGMENT_BYTES = 256 << 20;

    private static final long MAGIC = 0x54524E4B_4A524E4CL; // TRNKJRNL

    private JournalFormat() {}

    public static long putBytes(Changes.Put put) {
        return (long) PUT_HEADER + put.head.length + put.bodyBytes() + CHECKSUM;
    }

    /** The size of the put that begins with these fields, or -1 if none does. */
    public static long putSize(ByteBuffer fields) {
        int head = fields.get(1);
        int body = fields.getInt(2);
        return fields.get(0) == PUT && head >= 0 && head <= Journal.HEAD_BYTES && body >= 0
                ? (long) EMPTY_PUT_BYTES + head + body
                : -1;
    }

    public static ByteBuffer fileHeader(int key, int salt) {
        ByteBuffer header = ByteBuffer.allocate(FILE_HEADER);
        header.putLong(MAGIC).putInt(VERSION).putInt(key).putInt(salt);
        return header.putInt(checksum(header, FILE_HEADER - CHECKSUM)).flip();
    }

    /**
     * Whether these bytes are an undamaged header of the file with this key.
     *
     * @throws IOException if they are an undamaged header of another version
     */
    static boolean isFileHeader(Path file, ByteBuffer header, int key) throws IOException {
        if (header.getLong(0) != MAGIC || header.getInt(20) != checksum(header, FILE_HEADER - CHECKSUM)) {
            return false;
        }
        if (header.getInt(8) != VERSION) {
            throw new IOException(file + " has journal format version " + header.getInt(8)
                    + ", and this release reads only version " + VERSION + "; use the newer release that wrote it");
        }
        return header.getInt(12) == key;
    }

    public static int salt(ByteBuffer fileHeader) {
        return fileHeader.getInt(16);
    }

    /**
     * The checksum of a batch header. It depends on the place and on the file's random salt, so that a search for the
     * next batch is not misled by a message that itself holds a journal.
     */
    public static int batchChecksum(int kind, int length, int synced, int offset, int salt) {
        ByteBuffer fields = ByteBuffer.allocate(16);
        fields.putInt(kind).putInt(length).putInt(synced).putInt(offset);
        return checksum(fields, 16) ^ salt;
    }

    private static int checksum(ByteBuffer bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.slice(0, length));
        return (int) crc.getValue();
    }
}
