package io.trunkline.kernel.internal.content;

import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.Objects;
import java.io.OutputStream;
import java.nio.file.Path;
import java.nio.charset.StandardCharsets;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Copies an archive, packed or exploded, into a folder that none of its entries can leave. */
final class Unpacker {
    static final int MAX_ENTRIES = 100_000;
    private static final long MAX_BYTES = 1L << 30;

    private final Path target;
    private final byte[] buffer = new byte[64 * 1024];
    private long written;

    private Unpacker(Path target) {
        this.target = target.toAbsolutePath().normalize();
    }

    static void unpack(Path archive, Path target) throws IOException {
        if (Files.isDirectory(archive)) {
            new Unpacker(target).copyFolder(archive.toRealPath());
        } else if (!Truncation.hasZipEnd(archive)) {
            throw new IOException("this is not a complete zip archive; copy it again, or build it with the jar tool");
        } else {
            new Unpacker(target).unzip(archive);
        }
    }

    static IOException tooManyEntries() {
        return new IOException("the archive has more than the limit of " + MAX_ENTRIES + " entries");
    }

    private void unzip(Path archive) throws IOException {
        // Names not marked as UTF-8 may be in any code page; they matter only where they are ASCII or marked.
        try (ZipFile zip = open(archive)) {
            if (zip.size() > MAX_ENTRIES) {
                throw tooManyEntries();
            }
            List<? extends ZipEntry> entries = zip.stream().toList();
            requireWithinLimit(entries.stream().mapToLong(ZipEntry::getSize).sum());
            for (ZipEntry entry : entries) {
                String name = entry.getName().replace('\\', '/');
                Path file = resolve(name);
                if (name.endsWith("/")) {
                    Files.createDirectories(file);
                    continue;
                }
                try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
                    write(in, file);
                    if (in.getChecksum().getValue() != entry.getCrc()) {
                        throw new IOException("entry '" + name + "' is damaged; copy the archive again");
                    }
                }
            }
        }
    }

    private static ZipFile open(Path archive) throws IOException {
        try {
            return new ZipFile(archive.toFile());
        } catch (ZipException notUtf8) {
            return new ZipFile(archive.toFile(), StandardCharsets.ISO_8859_1);
        }
    }

    private void copyFolder(Path folder) throws IOException {
        for (Path path : FileTrees.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            String name = folder.relativize(path).toString();
            if (!path.toRealPath().startsWith(folder)) {
                throw new IOException("'" + name + "' links to a place outside the archive; copy the file in instead");
            }
            if (Files.isRegularFile(path)) {
                try (InputStream in = Files.newInputStream(path)) {
                    write(in, resolve(name));
                }
            }
        }
    }

    private Path resolve(String entry) throws IOException {
        try {
            Path file = target.resolve(entry).normalize();
            if (!file.startsWith(target)) {
                throw new IOException("entry '" + entry + "' would land outside the archive's folder; rebuild the archive without it");
            }
            return file;
        } catch (InvalidPathException e) {
            throw new IOException("entry '" + entry + "' is not a valid file name here; rename it", e);
        }
    }

    private void write(InputStream in, Path file) throws IOException {
        Files.createDirectories(Objects.requireNonNull(file.getParent()));
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                written += count;
                requireWithinLimit(written);
                out.write(buffer, 0, count);
            }
        }
    }

    private static void requireWithinLimit(long bytes) throws IOException {
        if (bytes > MAX_BYTES) {
            throw new IOException("the archive unpacks to more than the limit of " + (MAX_BYTES >> 30) + " GiB");
        }
    }
}
