package io.trunkline.journal.spi;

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
 *
 * <p><b>A failing disk.</b> When a write or sync fails, the commits that were in flight fail, which means that their
 * outcome is unknown. The journal keeps every change that is not known to be synced, theirs included, and writes it again,
 * in order. It retries by itself for ever. Commits that are submitted meanwhile stay pending until it has recovered, {@link
 * #obstacle} says why, and reads still see every change submitted before them. So once a later commit succeeds, all earlier
 * changes are on disk; only a crash or a close before that loses any.
 *
 * <p><b>A damaged record</b> costs its own entry and no other. The entry stays, across a restart too, until it is removed
 * or replaced, and reading it fails with {@link DamagedJournalException}. The journal logs the damage, and copies the
 * record's bytes into a file that the exception names.
 */
public interface Journal extends Closeable {
    /** The longest head. */
    int HEAD_BYTES = 64;

    /** Takes an entry without its body. */
    interface Visitor {
        /** The head is valid only during the call. */
        void visit(long id, ByteBuffer head, int bodyBytes);

        /** Is called in place of {@link #visit} for a damaged record. Unless this is overridden, the scan fails. */
        default void damaged(long id, DamagedJournalException damage) throws IOException {
            throw damage;
        }
    }

    /** Figures for operators. */
    record Usage(long fileBytes, long liveBytes, int segments, long syncs, long reclaimedBytes) {}

    /** Completes once these changes, and all before them, are synced. A failure leaves their outcome unknown. */
    CompletableFuture<Void> commit(Changes changes);

    /** Writes changes at once, and syncs them within a second. For those whose loss only repeats a delivery. */
    void append(Changes changes);

    /**
     * Reads bodies as they are after every change submitted before this call. The list has one element for each id,
     * empty if there is no such entry; one that is removed by a later call may be empty too. It fails with {@link
     * DamagedJournalException} exactly when one of the records is damaged, and otherwise with a plain IOException.
     */
    CompletableFuture<List<Optional<byte[]>>> read(long space, long[] ids);

    /**
     * Visits a space's entries by rising id. It may be called at any time, while other spaces are written. Nobody may
     * change this space meanwhile, and a commit must have succeeded since its last change, or with it.
     */
    void scan(long space, Visitor visitor) throws IOException;

    /**
     * Why no more events should be put: the disk is nearly full, or there is a {@link #failure}. Cheap, and it clears by
     * itself. While the disk is nearly full every change is still made, in room kept for removals, small entries and
     * reclaiming.
     */
    Optional<String> obstacle();

    /** Why commits do not complete: a write or sync has failed and is being retried, or has hung for 5 s. Cheap. */
    default Optional<String> failure() {
        return Optional.empty();
    }

    Usage usage();

    /** Copies everything submitted so far into a new or empty directory, as a journal that opens. Writes go on. */
    void backup(Path directory) throws IOException;

    /** Syncs everything submitted, then frees the directory. If the disk is failing, it tries once more and throws. */
    @Override
    void close() throws IOException;
}
