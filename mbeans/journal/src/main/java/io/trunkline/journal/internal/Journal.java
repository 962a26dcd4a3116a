package io.trunkline.journal.internal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Numbered entries on disk, in numbered spaces. Any thread may call, and only {@link #scan}, {@link #backup} and {@link
 * #close} block. Changes take effect in the order of the calls, and a crash keeps a prefix of them. Futures complete on
 * the journal's threads, so what depends on them must only hand off; a failure is an {@link IOException}.
 */
public interface Journal extends Closeable {
    /** The longest head. */
    int HEAD_BYTES = 64;

    /** Takes an entry without its body. */
    interface Visitor {
        /** The head is valid only during the call. */
        void visit(long id, ByteBuffer head, int bodyBytes);
    }

    /** Figures for operators. */
    record Usage(long fileBytes, long liveBytes, int segments, long syncs, long reclaimedBytes) {}

    /** Completes once these changes, and all before them, are synced. */
    CompletableFuture<Void> commit(Changes changes);

    /** Writes changes at once, and syncs them within a second. For those whose loss only repeats a delivery. */
    void append(Changes changes);

    /**
     * Reads bodies as they are after every change submitted before this call. The list has one element for each id,
     * empty if there is no such entry; one that is removed by a later call may be empty too.
     */
    CompletableFuture<List<Optional<byte[]>>> read(long space, long[] ids);

    /** Visits a space's entries by rising id. For start-up, before any change is submitted. */
    void scan(long space, Visitor visitor) throws IOException;

    /**
     * Why no more events should be put: the disk is nearly full, or a write or sync has failed. Cheap. While the disk is
     * nearly full every change is still made, in room kept for removals, small entries and reclaiming; after a failure
     * every commit fails until the journal is opened again, and reads go on.
     */
    Optional<String> obstacle();

    Usage usage();

    /** Copies everything submitted so far into a new or empty directory, as a journal that opens. Writes go on. */
    void backup(Path directory) throws IOException;

    /** Syncs everything submitted, then frees the directory. */
    @Override
    void close() throws IOException;
}
