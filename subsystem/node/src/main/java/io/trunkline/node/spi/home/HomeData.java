package io.trunkline.node.spi.home;

import static java.nio.file.StandardOpenOption.WRITE;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.files.PrivateFiles;
import io.trunkline.mux.spi.SavedStates;
import io.trunkline.node.spi.NodeException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What commands do with a home's stored data. */
public final class HomeData {
    /** Has the running broker copy its journal. */
    public interface JournalCopy {
        void into(Path dataDirectory) throws IOException;
    }

    private HomeData() {}

    /** Keeps a node from starting in the home until the result is closed. A backup has no lock, and may be read-only. */
    public static Closeable lockIdle(Home home) throws IOException {
        Path file = home.lockFile();
        if (!Files.isWritable(file)) {
            return () -> {};
        }
        FileChannel lock = FileChannel.open(file, WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw new NodeException("the home " + home.directory()
                    + " is in use; stop its node first, or work on a copy from 'trunkline backup'");
        }
        return lock;
    }

    /** Makes a second home, with the configuration, the deployments, the libraries, the saved states and the stores of a running one. */
    public static void backup(Home home, Home copy, JournalCopy journal) throws IOException {
        Path target = copy.directory();
        List<Path> folders = Stream.concat(
                        Stream.of(home.directory().resolve("conf"), home.deployments()),
                        Stream.of(home.lib()).filter(Files::isDirectory))
                .toList();
        requireUnused(target, folders);
        PrivateFiles.directory(target);
        try {
            DurableFiles.write(copy.unfinishedBackupFile(), "");
            journal.into(PrivateFiles.directory(copy.data()));
            for (Path folder : folders) {
                for (Path file : Home.filesIn(folder)) {
                    DurableFiles.copy(file, target.resolve(home.directory().relativize(file)));
                }
            }
            for (SavedStates.Entry state : new SavedStates(home.states()).list()) {
                DurableFiles.copy(
                        state.file(), copy.states().resolve(state.file().getFileName()));
            }
            DurableFiles.copy(home.formatFile(), copy.formatFile());
            Files.delete(copy.unfinishedBackupFile());
            DurableFiles.syncDirectory(target);
        } catch (IOException e) {
            throw new NodeException(NodeException.describe(e) + "\n" + target + " is not a whole backup; delete it", e);
        }
    }

    private static void requireUnused(Path target, List<Path> copied) throws IOException {
        Path existing = target;
        while (Files.notExists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        for (Path folder : copied) {
            if (existing.toRealPath().startsWith(folder.toRealPath())) {
                throw new NodeException("cannot back up into " + target + ", since " + folder
                        + " is itself copied; choose another place");
            }
        }
        if (existing.equals(target)) {
            try (Stream<Path> files = Files.isDirectory(target) ? Files.list(target) : Stream.of(target)) {
                if (files.findAny().isPresent()) {
                    throw new NodeException(
                            "cannot back up into " + target + ", which is not an empty directory; name a new one");
                }
            }
        }
    }
}
