package io.trunkline.raft.internal.log;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.raft.internal.log.LogSegmentFile.Name;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Syncs the directory of Ratis's log, which Ratis never does. A power cut could take a new segment, or a vote, with it. */
public final class LogDirectory implements Closeable {
    /** The channel keeps the system from giving the file's key to another file. */
    private record Synced(Path file, @Nullable Object key, FileChannel channel) {}

    private final ReplicaFiles files;
    private @Nullable Synced segment;

    public LogDirectory(ReplicaFiles files) {
        this.files = files;
    }

    public void sync() throws IOException {
        DurableFiles.syncDirectory(files.log());
    }

    /** Due once Ratis has made its directories. */
    public void syncWithParents() throws IOException {
        for (Path each = files.log(); each != null && each.startsWith(files.directory()); each = each.getParent()) {
            DurableFiles.syncDirectory(each);
        }
    }

    /** Due before each sync of the log. It costs one look at a file, unless Ratis has begun another segment. */
    public synchronized void syncIfSegmentIsNew() throws IOException {
        if (segment != null && isStillThere(segment)) {
            return;
        }
        close();
        sync();
        List<Name> names = Name.list(files.log());
        if (!names.isEmpty() && names.get(names.size() - 1).isOpen()) {
            Path file = names.get(names.size() - 1).file();
            segment = new Synced(file, keyOf(file), FileChannel.open(file));
        }
    }

    private static boolean isStillThere(Synced known) throws IOException {
        try {
            return Objects.equals(known.key(), keyOf(known.file()));
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    private static @Nullable Object keyOf(Path file) throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }

    @Override
    public synchronized void close() throws IOException {
        Synced closing = segment;
        segment = null;
        if (closing != null) {
            closing.channel().close();
        }
    }
}
