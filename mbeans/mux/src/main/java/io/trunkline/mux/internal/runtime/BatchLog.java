package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.FrameCodec;
import io.trunkline.mux.internal.wire.StreamId;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** Batches in order: the first few in memory, the rest in a spool file. One thread at a time. */
final class BatchLog implements AutoCloseable {
    private static final long MEMORY_BYTES = 1 << 20;

    private final Path directory;
    private final List<Frame.Data> inMemory = new ArrayList<>();
    private @Nullable SpoolFile file;
    private long onDisk;
    private long bytes;

    BatchLog(Path directory) {
        this.directory = directory;
    }

    long bytes() {
        return bytes;
    }

    /** After a failure the log is as it was, but takes no more. */
    void append(StreamId stream, Batch batch) throws IOException {
        var entry = new Frame.Data(stream, 0, batch);
        if (file == null && bytes + batch.weight() <= MEMORY_BYTES) {
            inMemory.add(entry);
        } else {
            if (file == null) {
                file = new SpoolFile(directory);
            }
            ByteArray encoded = FrameCodec.encode(entry);
            byte[] record = ByteBuffer.allocate(Integer.BYTES + encoded.getLength())
                    .putInt(encoded.getLength())
                    .put(encoded.getArray(), encoded.getOffset(), encoded.getLength())
                    .array();
            file.write(file.size(), record, 0, record.length);
            onDisk++;
        }
        bytes += batch.weight();
    }

    void replay(BiConsumer<StreamId, Batch> reader) throws IOException {
        inMemory.forEach(entry -> reader.accept(entry.stream(), entry.batch()));
        if (file != null) {
            var in = new DataInputStream(file.input());
            for (long i = 0; i < onDisk; i++) {
                byte[] record = new byte[in.readInt()];
                in.readFully(record);
                var entry = (Frame.Data) FrameCodec.decode(new ByteArray(record));
                reader.accept(entry.stream(), entry.batch());
            }
        }
    }

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }
}
