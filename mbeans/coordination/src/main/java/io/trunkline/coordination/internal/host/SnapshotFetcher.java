package io.trunkline.coordination.internal.host;

import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogRequest;
import io.trunkline.coordination.internal.wire.CoordinationProto.SnapshotChunk;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Copies one snapshot from the leader into a file. It pulls, so one chunk is in memory. After a failure of the disk it begins again. */
final class SnapshotFetcher {
    private static final long RETRY_SECONDS = 1;

    private final long generation;
    private final Path spool;
    private final Consumer<LogRequest.Builder> leader;
    private final Executor disk;
    private final Consumer<IOException> failed;
    private final BiConsumer<SnapshotFetcher, SnapshotFile> fetched;

    // These belong to the disk's executor.
    private @Nullable SnapshotFile file;
    private boolean closed;

    /** The {@code disk} runs tasks in order. The whole file is handed over to {@code fetched}. */
    SnapshotFetcher(
            long generation,
            Path spool,
            Consumer<LogRequest.Builder> leader,
            Executor disk,
            Consumer<IOException> failed,
            BiConsumer<SnapshotFetcher, SnapshotFile> fetched) {
        this.generation = generation;
        this.spool = spool;
        this.leader = leader;
        this.disk = disk;
        this.failed = failed;
        this.fetched = fetched;
    }

    void begin() {
        disk.execute(() -> ask(0));
    }

    private void ask(int number) {
        if (!closed) {
            leader.accept(LogRequest.newBuilder()
                    .setFetch(
                            SnapshotChunk.newBuilder().setGeneration(generation).setNumber(number)));
        }
    }

    void take(SnapshotChunk chunk) {
        disk.execute(() -> {
            try {
                if (!closed && chunk.getGeneration() == generation) {
                    store(chunk);
                }
            } catch (IOException e) {
                failed.accept(e);
                discard();
                CompletableFuture.delayedExecutor(RETRY_SECONDS, TimeUnit.SECONDS, disk)
                        .execute(() -> ask(0));
            }
        });
    }

    private void store(SnapshotChunk chunk) throws IOException {
        SnapshotFile target = file == null ? new SnapshotFile(spool) : file;
        file = target;
        try (OutputStream out = target.output()) {
            chunk.getData().writeTo(out);
        }
        if (chunk.getData().size() == CoordinationRecords.CHUNK_BYTES) {
            ask(chunk.getNumber() + 1);
        } else {
            file = null;
            fetched.accept(this, target);
        }
    }

    private void discard() {
        Optional.ofNullable(file).ifPresent(SnapshotFile::close);
        file = null;
    }

    void close() {
        disk.execute(() -> {
            closed = true;
            discard();
        });
    }
}
