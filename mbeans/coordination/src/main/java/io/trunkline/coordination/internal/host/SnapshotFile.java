package io.trunkline.coordination.internal.host;

import io.trunkline.coordination.internal.format.CoordinationRecords;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** A snapshot on its way to or from the leader. The file is gone when it is closed, and on Unix also when the process is killed. */
final class SnapshotFile implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(SnapshotFile.class.getName());
    private static final int BUFFER_BYTES = 64 << 10;

    private final FileChannel file;
    private volatile @Nullable IOException writeFailure;

    SnapshotFile(Path directory) throws IOException {
        Files.createDirectories(directory);
        file = FileChannel.open(
                Files.createTempFile(directory, "trunkline-", ".snapshot"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    /** Appends. Closing it only flushes it. */
    OutputStream output() {
        return new BufferedOutputStream(
                new OutputStream() {
                    @Override
                    public void write(int value) throws IOException {
                        write(new byte[] {(byte) value});
                    }

                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        try {
                            Channels.newOutputStream(file).write(bytes, offset, length);
                        } catch (IOException e) {
                            writeFailure = e;
                            throw e;
                        }
                    }
                },
                BUFFER_BYTES);
    }

    boolean isWritten() {
        return writeFailure == null;
    }

    /** Throws if a write has failed, whatever the application made of that. */
    void requireWritten() throws IOException {
        IOException failure = writeFailure;
        if (failure != null) {
            throw failure;
        }
    }

    InputStream input() throws IOException {
        return new BufferedInputStream(Channels.newInputStream(file.position(0)), BUFFER_BYTES);
    }

    long size() throws IOException {
        return file.size();
    }

    byte[] chunk(int number) throws IOException {
        long start = (long) number * CoordinationRecords.CHUNK_BYTES;
        return Channels.newInputStream(file.position(start)).readNBytes(CoordinationRecords.CHUNK_BYTES);
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "a snapshot's file did not close", e);
        }
    }
}
