package io.trunkline.raft.internal.log;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.DamagedJournalException;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;

/**
 * How far a replica's journal has followed the log. It lies in space 5, and is written with each batch. Its bytes are the
 * version (1), the group's id (16), and the four fields (8 each).
 *
 * @param next the number of the epoch's next entry
 */
public record AppliedPosition(long term, long index, long epoch, long next) {
    public static final AppliedPosition NONE = new AppliedPosition(0, RaftLog.INVALID_LOG_INDEX, 0, 0);
    private static final long SPACE = 5;
    private static final int VERSION = 1;
    private static final int BYTES = 1 + 6 * Long.BYTES;

    public TermIndex termIndex() {
        return TermIndex.valueOf(term, index);
    }

    public Changes addTo(Changes changes, UUID group) {
        ByteBuffer body = ByteBuffer.allocate(BYTES)
                .put((byte) VERSION)
                .putLong(group.getMostSignificantBits())
                .putLong(group.getLeastSignificantBits());
        return changes.put(
                SPACE,
                0,
                new byte[0],
                body.putLong(term).putLong(index).putLong(epoch).putLong(next).array());
    }

    /** It waits until the journal shows all that it has been given. */
    public static AppliedPosition of(Journal journal, UUID group) throws IOException {
        Optional<byte[]> stored;
        try {
            stored = journal.read(SPACE, new long[] {0}).join().get(0);
        } catch (CompletionException e) {
            throw e.getCause() instanceof DamagedJournalException damage
                    ? damage
                    : new IOException("the replica's journal cannot be read: " + e.getMessage(), e);
        }
        if (stored.isEmpty()) {
            return NONE;
        }
        var body = ByteBuffer.wrap(stored.get());
        if (body.get() != VERSION) {
            throw new IOException("the replica's journal has format version " + body.get(0)
                    + ", and this release reads version " + VERSION + "; use the release that wrote it");
        }
        var owner = new UUID(body.getLong(), body.getLong());
        if (!owner.equals(group)) {
            throw new IOException(
                    "the replica's journal belongs to the group " + owner + ", and not to " + group + "; move it away");
        }
        return new AppliedPosition(body.getLong(), body.getLong(), body.getLong(), body.getLong());
    }
}
