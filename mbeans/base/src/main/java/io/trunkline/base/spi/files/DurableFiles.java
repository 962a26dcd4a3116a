package io.trunkline.base.spi.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * Writes the files that a start depends on. After a crash such a file is whole, in its old form or its new one, and once
 * a call has returned it is the new one. Missing directories are made. Only the owner can read a file, except where a
 * method says otherwise.
 */
public final class DurableFiles {
    /** What is written to a file, piece by piece. */
    @FunctionalInterface
    public interface Content {
        /** Leaves the stream open. */
        void writeTo(OutputStream out) throws IOException;
    }

    private DurableFiles() {}

    public static void write(Path file, Content content) throws IOException {
        write(file, content, false);
    }

    public static void write(Path file, String text) throws IOException {
        write(file, text.getBytes(UTF_8));
    }

    public static void write(Path file, byte[] content) throws IOException {
        write(file, out -> out.write(content), false);
    }

    /** For what is no secret and is read by other accounts, such as a certificate. */
    public static void writeForAll(Path file, byte[] content) throws IOException {
        write(file, out -> out.write(content), true);
    }

    public static void copy(Path from, Path to) throws IOException {
        try (InputStream content = Files.newInputStream(from)) {
            write(to, content::transferTo, false);
        }
    }

    private static void write(Path file, Content content, boolean forAll) throws IOException {
        // A temporary file is its owner's alone from the start.
        Path partial = Files.createTempFile(createDirectories(parent(file)), ".", ".tmp");
        try {
            if (forAll && PrivateFiles.hasModes(partial)) {
                Files.setPosixFilePermissions(partial, PosixFilePermissions.fromString("rw-r--r--"));
            }
            try (var out = new FileOutputStream(partial.toFile())) {
                content.writeTo(out);
                out.getFD().sync();
            }
            rename(partial, file);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Gives a synced file another name in its directory, in place of any file that has that name. */
    public static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        syncDirectory(parent(to));
    }

    /** Returns the directory. */
    public static Path createDirectories(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Path parent = createDirectories(parent(directory));
            Files.createDirectories(directory);
            syncDirectory(parent);
        }
        return directory;
    }

    /** Makes a directory's entries survive a power cut, where the system can. */
    public static void syncDirectory(Path directory) throws IOException {
        // Windows cannot open a directory, and no system opens one that may be written but not listed.
        if (PrivateFiles.hasModes(directory) && (Files.isReadable(directory) || Files.notExists(directory))) {
            try (FileChannel channel = FileChannel.open(directory)) {
                channel.force(true);
            }
        }
    }

    /** Whether a file is what a crash leaves of one that was never synced: nothing, or only zeros. */
    public static boolean isBlank(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            int next;
            do {
                next = in.read();
            } while (next == 0);
            return next < 0;
        }
    }

    private static Path parent(Path file) {
        return requireNonNull(file.toAbsolutePath().getParent());
    }
}
