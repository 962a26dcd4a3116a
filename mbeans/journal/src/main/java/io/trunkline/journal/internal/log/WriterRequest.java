package io.trunkline.journal.internal.log;

import io.trunkline.journal.internal.index.IndexSlice;
import io.trunkline.journal.spi.Changes;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the {@link JournalWriter} is asked to do. */
public sealed interface WriterRequest {
    /** Null if nobody waits for it. */
    @Nullable
    CompletableFuture<?> answer();

    /** A batch of changes. */
    final class Write implements WriterRequest {
        final List<Changes.Change> changes;
        final int recordBytes;
        private final @Nullable CompletableFuture<Void> synced;

        /** Of its first record, once it is in the log. */
        int offset;

        public Write(List<Changes.Change> changes, int recordBytes, @Nullable CompletableFuture<Void> synced) {
            this.changes = changes;
            this.recordBytes = recordBytes;
            this.synced = synced;
        }

        @Override
        public @Nullable CompletableFuture<Void> answer() {
            return synced;
        }
    }

    /** Passes through the writer so that it sees exactly the changes before it. */
    record Read(IndexSlice slice, CompletableFuture<List<Optional<byte[]>>> answer) implements WriterRequest {}

    /** Syncs everything before it, and may end the segment. Unlike a commit, it does not wait for a failing disk. */
    record Sync(boolean rolls, CompletableFuture<Void> answer) implements WriterRequest {}
}
