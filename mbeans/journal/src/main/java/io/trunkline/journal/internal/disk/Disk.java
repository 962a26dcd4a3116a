package io.trunkline.journal.internal.disk;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.files.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Every call that changes the disk, so that tests can fill it, break it or stop at any step. */
public class Disk {
    public FileChannel open(Path file) throws IOException {
        return PrivateFiles.open(file);
    }

    public void write(Path file, FileChannel channel, ByteBuffer bytes, long offset) throws IOException {
        long next = offset;
        while (bytes.hasRemaining()) {
            next += channel.write(bytes, next);
        }
    }

    public void sync(Path file, FileChannel channel) throws IOException {
        channel.force(false);
    }

    public void syncDirectory(Path directory) throws IOException {
        DurableFiles.syncDirectory(directory);
    }

    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    public void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    public long usableBytes(Path directory) throws IOException {
        return directory.toFile().getUsableSpace();
    }

    /** The clock by which a call counts as hung. */
    public long nanoTime() {
        return System.nanoTime();
    }

    /** Syncs a file that is not open. */
    public final void sync(Path file) throws IOException {
        try (FileChannel channel = open(file)) {
            sync(file, channel);
        }
    }

    /** Makes a file a synced copy of part of another. Returns its length, which is less if the original ends first. */
    public final long copy(FileChannel from, long offset, long length, Path file, ByteBuffer buffer)
            throws IOException {
        try (FileChannel to = open(file)) {
            to.truncate(0);
            long done = 0;
            for (; done < length; done += buffer.limit()) {
                buffer.clear().limit((int) Math.min(buffer.capacity(), length - done));
                if (from.read(buffer, offset + done) < 0) {
                    break;
                }
                write(file, to, buffer.flip(), done);
            }
            sync(file, to);
            return done;
        }
    }

    /** Creates a directory and its missing parents so that they survive a power cut, and closes it to other accounts. */
    public final void createDirectories(Path directory) throws IOException {
        createMissing(directory);
        PrivateFiles.restrict(directory);
    }

    private void createMissing(Path directory) throws IOException {
        Path parent = directory.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            if (Files.exists(directory)) {
                throw new IOException(directory + " is a file, where the journal needs a directory");
            }
            createMissing(parent);
            Files.createDirectories(directory);
            syncDirectory(parent);
        }
    }
}
