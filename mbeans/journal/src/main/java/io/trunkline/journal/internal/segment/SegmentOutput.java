package io.trunkline.journal.internal.segment;

import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.FileBody;
import io.trunkline.journal.spi.Journal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32C;

/** Appends to one file through a buffer, which is all the memory that a value of any size needs. */
public final class SegmentOutput implements Closeable {
    private final Disk disk;
    private final Path file;
    private final FileChannel channel;
    private final ByteBuffer buffer;
    private final int salt;
    private final CRC32C crc = new CRC32C();
    private final ByteBuffer fields = ByteBuffer.allocate(JournalFormat.PUT_HEADER + Journal.HEAD_BYTES);
    private int written;
    private int synced;

    private SegmentOutput(Disk disk, Path file, ByteBuffer buffer, int salt, int length) throws IOException {
        this.disk = disk;
        this.file = file;
        this.buffer = buffer;
        this.salt = salt;
        this.written = length;
        this.channel = disk.open(file);
    }

    /** Starts a file with its header. The buffer is empty again on return. */
    public static SegmentOutput create(Disk disk, Path file, int key, ByteBuffer buffer) throws IOException {
        int salt = ThreadLocalRandom.current().nextInt();
        SegmentOutput output = new SegmentOutput(disk, file, buffer.clear(), salt, 0);
        try {
            output.channel.truncate(0);
            output.bytes(JournalFormat.fileHeader(key, salt));
            output.flush();
            return output;
        } catch (IOException e) {
            output.close();
            throw e;
        }
    }

    /** Continues a file after its first bytes, which it syncs, having cut off the rest. */
    public static SegmentOutput resume(Disk disk, Path file, int salt, int length, ByteBuffer buffer)
            throws IOException {
        SegmentOutput output = new SegmentOutput(disk, file, buffer.clear(), salt, length);
        try {
            output.channel.truncate(length);
            output.sync();
            return output;
        } catch (IOException e) {
            output.close();
            throw e;
        }
    }

    public int length() {
        return written + buffer.position();
    }

    public void header(int kind, int recordBytes) throws IOException {
        int checksum = JournalFormat.batchChecksum(kind, recordBytes, synced, length(), salt);
        room(JournalFormat.BATCH_HEADER)
                .putInt(kind)
                .putInt(recordBytes)
                .putInt(synced)
                .putInt(checksum);
    }

    public void put(Changes.Put put) throws IOException {
        fields.clear().put(JournalFormat.PUT).put((byte) put.head.length).putInt(put.bodyBytes());
        fields.putLong(put.space).putLong(put.id).put(put.head);
        startRecord();
        crc.update(put.body, 0, put.body.length);
        for (int done = 0; done < put.body.length; ) {
            int part = Math.min(room(1).remaining(), put.body.length - done);
            buffer.put(put.body, done, part);
            done += part;
        }
        if (put.file != null) {
            copy(put.file);
        }
        checksum((int) crc.getValue());
    }

    private void copy(FileBody body) throws IOException {
        for (int done = 0; done < body.length(); ) {
            int length = Math.min(room(1).remaining(), body.length() - done);
            ByteBuffer part = buffer.slice(buffer.position(), length);
            body.read(done, part);
            crc.update(part.flip());
            buffer.position(buffer.position() + length);
            done += length;
        }
    }

    /** Writes a put that says only that the entry is damaged: it is empty, and its checksum is inverted. */
    public void placeholder(long space, long id) throws IOException {
        fields.clear()
                .put(JournalFormat.PUT)
                .put((byte) 0)
                .putInt(0)
                .putLong(space)
                .putLong(id);
        startRecord();
        checksum((int) crc.getValue() ^ JournalFormat.PLACEHOLDER_MISMATCH);
    }

    public void remove(Changes.Remove remove) throws IOException {
        fields.clear().put(JournalFormat.REMOVE).putLong(remove.space());
        fields.putLong(remove.first()).putLong(remove.last());
        startRecord();
        checksum((int) crc.getValue());
    }

    private void startRecord() throws IOException {
        crc.reset();
        crc.update(fields.array(), 0, fields.position());
        room(fields.position()).put(fields.array(), 0, fields.position());
    }

    /** Ends a record. */
    public void checksum(int value) throws IOException {
        room(JournalFormat.CHECKSUM).putInt(value);
    }

    public void bytes(ByteBuffer source) throws IOException {
        while (source.hasRemaining()) {
            int part = Math.min(room(1).remaining(), source.remaining());
            buffer.put(source.slice(source.position(), part));
            source.position(source.position() + part);
        }
    }

    private ByteBuffer room(int bytes) throws IOException {
        if (buffer.remaining() < bytes) {
            flush();
        }
        return buffer;
    }

    public void flush() throws IOException {
        int bytes = buffer.position();
        if (bytes > 0) {
            disk.write(file, channel, buffer.flip(), written);
            written += bytes;
            buffer.clear();
        }
    }

    public void sync() throws IOException {
        flush();
        disk.sync(file, channel);
        synced = written;
    }

    /** Forgets what followed the last sync, so that the next bytes overwrite it. */
    public void rewind() {
        buffer.clear();
        written = synced;
    }

    /** A failure to close a file that is synced loses nothing. */
    public void closeSynced() {
        try {
            close();
        } catch (IOException e) {
            System.getLogger("io.trunkline.journal").log(System.Logger.Level.WARNING, "cannot close " + file, e);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
