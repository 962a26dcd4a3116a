package io.trunkline.journal.internal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** Holds a little of the disk back from other programs, so that consumers can go on when they have filled it. */
public record ReserveFile(Disk disk, Path directory, int bytes) {
    public static final String NAME = "reserve";

    /** Writes the file, unless it is there. */
    void fill() throws IOException {
        Path file = directory.resolve(NAME);
        if (file.toFile().length() < bytes) {
            // Zeros would take no room on a file system that compresses.
            byte[] noise = new byte[Math.min(bytes, 256 << 10)];
            ThreadLocalRandom.current().nextBytes(noise);
            try (FileChannel channel = disk.open(file)) {
                for (int offset = 0; offset < bytes; offset += noise.length) {
                    disk.write(file, channel, ByteBuffer.wrap(noise), offset);
                }
            }
        }
    }

    public void releaseIfDiskIsFull() throws IOException {
        if (disk.usableBytes(directory) < bytes) {
            disk.delete(directory.resolve(NAME));
        }
    }
}
