package io.trunkline.kernel.spi.content;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Small operations on files and folders. */
public final class FileTrees {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    private FileTrees() {}

    /** Deletes a file or a whole folder, if it exists. Links are deleted, never followed. */
    public static void delete(Path root) throws IOException {
        if (!Files.exists(root, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        try (Stream<Path> tree = Files.walk(root)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    public static void deleteOrWarn(Path root) {
        try {
            delete(root);
        } catch (IOException e) {
            LOG.warnf("Cannot delete %s: %s", root, describe(e));
        }
    }

    /** A file or a folder with all it holds, sorted, so that a folder precedes its content. */
    public static List<Path> walk(Path root, FileVisitOption... options) throws IOException {
        try (Stream<Path> paths = Files.walk(root, options)) {
            List<Path> found = paths.limit(Unpacker.MAX_ENTRIES + 2L).sorted().toList();
            // The root is no entry.
            if (found.size() - 1 > Unpacker.MAX_ENTRIES) {
                throw Unpacker.tooManyEntries();
            }
            return found;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Puts a failure in words; the messages of the JDK's file exceptions are often a bare path. */
    public static String describe(IOException failure) {
        if (failure instanceof AccessDeniedException) {
            return "permission denied for " + failure.getMessage();
        }
        if (failure instanceof NoSuchFileException) {
            return "no such file: " + failure.getMessage();
        }
        return failure.getClass() == IOException.class ? String.valueOf(failure.getMessage()) : failure.toString();
    }
}
