package io.trunkline.kernel.spi.content;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** Copies an archive, packed or exploded, into a folder that none of its entries can leave. */
final class Unpacker {
    static final int MAX_ENTRIES = 100_000;
    private static final long MAX_BYTES = 1L << 30;
    private static final int MAX_DEPTH = 100;

    private final Path target;
    private final byte[] buffer = new byte[64 * 1024];
    private final Set<Path> admitted = new HashSet<>();
    private long admittedBytes;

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
        try (ZipFile zip = open(archive)) {
            if (zip.size() > MAX_ENTRIES) {
                throw tooManyEntries();
            }
            // Every entry is admitted before the first is written, so a refusal costs no time and no disk.
            List<? extends ZipEntry> entries = zip.stream().toList();
            for (ZipEntry entry : entries) {
                admit(nameOf(entry), entry.getSize());
            }
            for (ZipEntry entry : entries) {
                extract(zip, entry);
            }
        }
    }

    private void extract(ZipFile zip, ZipEntry entry) throws IOException {
        String name = nameOf(entry);
        if (name.endsWith("/")) {
            Files.createDirectories(resolve(name));
            return;
        }
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            if (!write(in, resolve(name), entry.getSize()) || in.getChecksum().getValue() != entry.getCrc()) {
                throw new IOException("entry '" + name + "' is damaged; copy the archive again");
            }
        } catch (ZipException | EOFException e) {
            throw new IOException(
                    "entry '" + name + "' is damaged (" + e.getMessage() + "); copy the archive again", e);
        }
    }

    private static String nameOf(ZipEntry entry) {
        return entry.getName().replace('\\', '/');
    }

    /** Names not marked as UTF-8 may be in any code page; they matter only where they are ASCII or marked. */
    private static ZipFile open(Path archive) throws IOException {
        try {
            return new ZipFile(archive.toFile());
        } catch (ZipException notUtf8) {
            return new ZipFile(archive.toFile(), StandardCharsets.ISO_8859_1);
        }
    }

    private void copyFolder(Path folder) throws IOException {
        Map<String, Long> sizes = new LinkedHashMap<>();
        for (Path path : FileTrees.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            String name = folder.relativize(path).toString();
            if (!path.toRealPath().startsWith(folder)) {
                throw new IOException("'" + name + "' links to a place outside the archive; copy the file in instead");
            }
            if (Files.isRegularFile(path)) {
                long size = Files.size(path);
                admit(name, size);
                sizes.put(name, size);
            }
        }
        for (Map.Entry<String, Long> file : sizes.entrySet()) {
            try (InputStream in = Files.newInputStream(folder.resolve(file.getKey()))) {
                if (!write(in, resolve(file.getKey()), file.getValue())) {
                    throw new IOException("'" + file.getKey() + "' is still being written; try again");
                }
            }
        }
    }

    /** Counts an entry, and the folders that it implies, against the limits. */
    private void admit(String entry, long size) throws IOException {
        Path path = resolve(entry);
        if (path.getNameCount() - target.getNameCount() > MAX_DEPTH) {
            throw new IOException("entry '" + entry + "' lies deeper than the limit of " + MAX_DEPTH + " folders");
        }
        while (!path.equals(target) && admitted.add(path)) {
            path = Objects.requireNonNull(path.getParent());
        }
        if (admitted.size() > MAX_ENTRIES) {
            throw tooManyEntries();
        }
        if (size < 0 || size > MAX_BYTES - admittedBytes) {
            throw new IOException("the archive unpacks to more than the limit of " + (MAX_BYTES >> 30) + " GiB");
        }
        admittedBytes += size;
    }

    private Path resolve(String entry) throws IOException {
        try {
            Path file = target.resolve(entry).normalize();
            if (!file.startsWith(target)) {
                throw new IOException("entry '" + entry
                        + "' would land outside the archive's folder; rebuild the archive without it");
            }
            return file;
        } catch (InvalidPathException e) {
            throw new IOException("entry '" + entry + "' is not a valid file name here; rename it", e);
        }
    }

    /** Returns false as soon as the stream proves longer than the size that was admitted. */
    private boolean write(InputStream in, Path file, long size) throws IOException {
        Files.createDirectories(Objects.requireNonNull(file.getParent()));
        try (OutputStream out = Files.newOutputStream(file)) {
            long left = size;
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                left -= count;
                if (left < 0) {
                    return false;
                }
                out.write(buffer, 0, count);
            }
            return true;
        }
    }
}
