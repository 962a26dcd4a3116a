package io.trunkline.base.spi.files;

import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps files from other accounts, whatever the umask. On a file system without modes it changes nothing. */
public final class PrivateFiles {
    private static final Set<PosixFilePermission> OWNER = Set.of(OWNER_READ, OWNER_WRITE, OWNER_EXECUTE);

    private PrivateFiles() {}

    static boolean hasModes(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    /** Creates a directory if need be, closes it to other accounts, and returns it. */
    public static Path directory(Path directory) throws IOException {
        restrict(DurableFiles.createDirectories(directory));
        return directory;
    }

    /** Opens a file for writing. If that creates it, it is its owner's alone from the start. */
    public static FileChannel open(Path file) throws IOException {
        Set<StandardOpenOption> options = Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        return hasModes(file)
                ? FileChannel.open(file, options, PosixFilePermissions.asFileAttribute(Set.of(OWNER_READ, OWNER_WRITE)))
                : FileChannel.open(file, options);
    }

    /**
     * Takes away the rights of the group and of others, from a file or from a directory and all that is in it. A directory
     * that is closed already is not searched. What this account may not change, such as a mounted volume, stays as it is.
     */
    public static void restrict(Path path) throws IOException {
        if (!hasModes(path)) {
            return;
        }
        try {
            Set<PosixFilePermission> mode = Files.getPosixFilePermissions(path);
            if (mode.retainAll(OWNER)) {
                change(path, mode);
                for (Path entry : entries(path)) {
                    restrict(entry);
                }
            }
        } catch (NoSuchFileException e) {
            log().log(Level.TRACE, "{0} is not there", path);
        }
    }

    private static void change(Path path, Set<PosixFilePermission> mode) throws IOException {
        try {
            Files.setPosixFilePermissions(path, mode);
        } catch (FileSystemException e) {
            log().log(
                            isReadableByAll(path) ? Level.WARNING : Level.DEBUG,
                            "Other accounts can read {0}, and this one cannot change that; run chmod go= on it",
                            path);
        }
    }

    /** Links are left out: what they lead to may be another program's. */
    private static List<Path> entries(Path path) throws IOException {
        if (!Files.isDirectory(path) || !Files.isReadable(path)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(path)) {
            return entries.filter(entry -> !Files.isSymbolicLink(entry)).toList();
        }
    }

    public static boolean isReadableByAll(Path path) throws IOException {
        return hasModes(path) && Files.getPosixFilePermissions(path).contains(OTHERS_READ);
    }

    private static System.Logger log() {
        return System.getLogger(PrivateFiles.class.getName());
    }
}
