package io.trunkline.coordination.internal.host;

import com.google.protobuf.UnsafeByteOperations;
import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogRequest;
import io.trunkline.coordination.internal.wire.CoordinationProto.SnapshotChunk;
import io.trunkline.coordination.internal.wire.CoordinationProto.StoredSnapshot;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends one snapshot to the leader, a chunk for each request. The host is paused only while its state is written to a file. */
final class SnapshotSender {
    private final long generation;
    private final Consumer<LogRequest.Builder> leader;
    private final Executor disk;
    private final Consumer<IOException> failed;

    // These belong to the disk's executor.
    private @Nullable SnapshotFile file;
    private long index;
    private boolean closed;

    /** The {@code disk} runs tasks in order. */
    SnapshotSender(long generation, Consumer<LogRequest.Builder> leader, Executor disk, Consumer<IOException> failed) {
        this.generation = generation;
        this.leader = leader;
        this.disk = disk;
        this.failed = failed;
    }

    /** Takes over the file, which has the state after this index. */
    void begin(SnapshotFile written, long coveredIndex) {
        disk.execute(() -> {
            file = written;
            index = coveredIndex;
            if (closed) {
                written.close();
            }
        });
        send(0);
    }

    void send(int number) {
        disk.execute(() -> {
            SnapshotFile source = file;
            if (closed || source == null) {
                return;
            }
            try {
                byte[] data = source.chunk(number);
                leader.accept(LogRequest.newBuilder()
                        .setUpload(LogRequest.Upload.newBuilder()
                                .setSnapshot(StoredSnapshot.newBuilder()
                                        .setGeneration(generation)
                                        .setIndex(index)
                                        .setBytes(source.size()))
                                .setChunk(SnapshotChunk.newBuilder()
                                        .setGeneration(generation)
                                        .setNumber(number)
                                        .setData(UnsafeByteOperations.unsafeWrap(data)))));
                if (data.length < CoordinationRecords.CHUNK_BYTES) {
                    close();
                }
            } catch (IOException e) {
                fail(e);
            }
        });
    }

    void fail(IOException cause) {
        failed.accept(cause);
        decline();
    }

    /** Lets the leader ask another host. */
    void decline() {
        leader.accept(LogRequest.newBuilder().setDecline(generation));
        close();
    }

    void close() {
        disk.execute(() -> {
            closed = true;
            Optional.ofNullable(file).ifPresent(SnapshotFile::close);
        });
    }
}
