package io.trunkline.coordination.internal.format;

import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;

/**
 * How coordination lies in the voters' journal. The head of every record begins with the version.
 *
 * <p>Space 7 has the {@code LeaseTerms} of each session that may hold leases, and space 8 each log's {@code LogDefinition}, both under
 * their ids. Space 9 has the highest token that may have been given out, as the id of its last record. Each log has two spaces above
 * 2^61. The first has its entries by index, each with its sender and sequence in the head. The second has the chunks of its snapshots.
 */
public final class CoordinationRecords {
    public static final long SESSIONS = 7;
    public static final long LOGS = 8;
    public static final long TOKENS = 9;

    /** Ids of logs are above 0 and below this. */
    public static final long LOG_ID_BOUND = 1L << 59;

    /** Of every chunk of a snapshot but the last, which is shorter and may be empty. */
    public static final int CHUNK_BYTES = 512 << 10;

    private static final byte VERSION = 1;
    private static final int CHUNK_BITS = 24;

    /** What a record stands for in memory and in the time of a replay, besides its bytes. */
    private static final int ENTRY_OVERHEAD_BYTES = 1 << 10;

    private CoordinationRecords() {}

    public static long entrySpace(long logId) {
        return (1L << 61) + 2 * logId;
    }

    public static long chunkSpace(long logId) {
        return entrySpace(logId) + 1;
    }

    public static long chunkId(long generation, int number) {
        return (generation << CHUNK_BITS) + number;
    }

    /** What an entry counts for, in windows and in the length of a log. */
    public static long weight(int bodyBytes) {
        return (long) bodyBytes + ENTRY_OVERHEAD_BYTES;
    }

    public static byte[] head() {
        return new byte[] {VERSION};
    }

    public static byte[] entryHead(long sender, long sequence) {
        return ByteBuffer.allocate(1 + 2 * Long.BYTES)
                .put(VERSION)
                .putLong(sender)
                .putLong(sequence)
                .array();
    }

    /** Moves past the version of a head, and throws an unchecked {@link ProtocolException} if it is another. */
    public static ByteBuffer checkVersion(ByteBuffer head) {
        byte version = head.get();
        if (version != VERSION) {
            throw new UncheckedIOException(
                    new ProtocolException("the voters' journal has coordination records of version " + version
                            + ", and this release reads version " + VERSION + "; run the release that wrote them"));
        }
        return head;
    }

    public static List<Long> ids(Journal journal, long space) throws IOException {
        List<Long> ids = new ArrayList<>();
        journal.scan(space, (id, head, bodyBytes) -> {
            checkVersion(head);
            ids.add(id);
        });
        return ids;
    }

    /** The bodies of a whole space, by id. It blocks. */
    public static Map<Long, byte[]> readAll(Journal journal, long space) throws IOException {
        long[] ids = ids(journal, space).stream().mapToLong(Long::longValue).toArray();
        List<Optional<byte[]>> bodies;
        try {
            bodies = journal.read(space, ids).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
        Map<Long, byte[]> all = new LinkedHashMap<>();
        for (int i = 0; i < ids.length; i++) {
            all.put(ids[i], bodies.get(i).orElseThrow());
        }
        return all;
    }
}
