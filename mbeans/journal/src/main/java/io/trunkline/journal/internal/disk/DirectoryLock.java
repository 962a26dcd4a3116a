package io.trunkline.journal.internal.disk;

import io.trunkline.base.spi.files.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a journal to one user at a time. The operating system frees it when the process dies. */
public final class DirectoryLock implements Closeable {
    public static final String NAME = "lock";

    /** Closing any channel on a file drops the whole process's lock on it, so a second one must never be opened. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    /** Channels opened all the same, because another class loader's copy of this class held the lock. */
    private static final Set<FileChannel> NEVER_CLOSED = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private DirectoryLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    public static DirectoryLock take(Path directory) throws IOException {
        Path file = directory.toRealPath().resolve(NAME);
        if (!HELD.add(file)) {
            throw inUse(directory, "this process");
        }
        FileChannel channel = null;
        try {
            channel = PrivateFiles.open(file);
            if (channel.tryLock() == null) {
                throw inUse(directory, "another process");
            }
            return new DirectoryLock(file, channel);
        } catch (OverlappingFileLockException e) {
            NEVER_CLOSED.add(channel);
            HELD.remove(file);
            throw inUse(directory, "this process");
        } catch (IOException e) {
            if (channel != null) {
                channel.close();
            }
            HELD.remove(file);
            throw e;
        }
    }

    private static IOException inUse(Path directory, String user) {
        return new IOException("the journal in " + directory + " is in use by " + user
                + "; stop the node that has it open, or choose another directory");
    }

    @Override
    public void close() throws IOException {
        try {
            channel.close();
        } finally {
            HELD.remove(file);
        }
    }
}
