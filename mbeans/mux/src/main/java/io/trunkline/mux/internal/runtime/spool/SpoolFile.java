package io.trunkline.mux.internal.runtime.spool;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jgroups.util.Util;

/** A scratch file that is gone when closed, and on Unix also when the process is killed. */
public final class SpoolFile implements Closeable {
    private static final int BUFFER_BYTES = 64 << 10;

    private final FileChannel file;
    private volatile long size;

    public SpoolFile(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory);
        }
        file = FileChannel.open(
                Files.createTempFile(directory, "trunkline-", ".spool"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    /** Reads a lasting file in the same way, as if it ended at {@code size}. */
    public SpoolFile(Path existing, long size) throws IOException {
        file = FileChannel.open(existing);
        this.size = size;
    }

    public long size() {
        return size;
    }

    /** One writer at a time. Small slices keep the JDK's per-thread direct buffer small. */
    public void write(long offset, byte[] bytes, int from, int length) throws IOException {
        for (int done = 0; done < length; ) {
            done += file.write(
                    ByteBuffer.wrap(bytes, from + done, Math.min(BUFFER_BYTES, length - done)), offset + done);
        }
        size = Math.max(size, offset + length);
    }

    public byte[] read(long offset, int length) throws IOException {
        return unbuffered(offset).readNBytes(length);
    }

    /** Closing the stream leaves the file open. */
    public InputStream input(long start) {
        return new BufferedInputStream(unbuffered(start), BUFFER_BYTES);
    }

    private InputStream unbuffered(long start) {
        return new InputStream() {
            private long offset = start;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] into, int from, int length) throws IOException {
                if (length > 0 && available() == 0) {
                    return -1;
                }
                int count = file.read(
                        ByteBuffer.wrap(into, from, Math.min(Math.min(BUFFER_BYTES, length), available())), offset);
                offset += Math.max(count, 0);
                return count;
            }

            @Override
            public int available() {
                return (int) Math.min(Integer.MAX_VALUE, Math.max(0, size - offset));
            }
        };
    }

    /** Appends. Closing the stream flushes it and leaves the file open. */
    public OutputStream output() {
        return new BufferedOutputStream(unbufferedOutput(), BUFFER_BYTES);
    }

    OutputStream unbufferedOutput() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                SpoolFile.this.write(size, bytes, from, length);
            }
        };
    }

    @Override
    public void close() {
        Util.close(file);
    }
}
