package io.trunkline.raft.internal.state;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.FileBody;
import io.trunkline.raft.spi.RatisSettings;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the {@link BatchEntry entries} of one batch. A replica can neither refuse a batch nor wait for memory that its node's
 * clients hold, so a large batch goes to a temporary file, from which the journal copies the bodies.
 */
final class BatchBuffer implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(BatchBuffer.class.getName());

    private final Path directory;

    private ByteString inMemory = ByteString.EMPTY;
    private @Nullable FileChannel file;
    private long size;

    BatchBuffer(Path directory) {
        this.directory = directory;
    }

    void add(ByteString payload) throws IOException {
        size += payload.size();
        inMemory = inMemory.concat(payload);
        if (size > RatisSettings.BUFFER_BYTES) {
            if (file == null) {
                Path path = directory.resolve("batch-" + UUID.randomUUID());
                file = FileChannel.open(path, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
            }
            inMemory.writeTo(Channels.newOutputStream(file));
            inMemory = ByteString.EMPTY;
        }
    }

    long size() {
        return size;
    }

    /** Then it must stay open until the journal has synced its changes. */
    boolean isInFile() {
        return file != null;
    }

    Changes changes() throws IOException {
        FileChannel source = file;
        if (source == null) {
            return BatchEntry.read(inMemory.asReadOnlyByteBuffer());
        }
        var changes = new Changes();
        var fields = ByteBuffer.allocate(BatchEntry.MOST_FIELD_BYTES);
        for (long next = 0; next < size; ) {
            long start = next;
            int length = (int) Math.min(fields.capacity(), size - start);
            new FileBody(source, start, length).read(0, fields.clear().limit(length));
            int bodyBytes = BatchEntry.readChange(
                    fields.flip(),
                    changes,
                    (space, id, head, bytes) ->
                            changes.put(space, id, head, new FileBody(source, start + fields.position(), bytes)));
            next = start + fields.position() + bodyBytes;
        }
        return changes;
    }

    /** Deletes the file. It may be called again. */
    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "a temporary file in " + directory + " did not close", e);
        }
    }
}
