package io.trunkline.cli.internal.client;

import io.trunkline.cli.internal.error.CommandException;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.management.openmbean.CompositeData;

/** A file on its way to a node. An exploded archive travels packed. */
@SuppressWarnings("ArrayRecordComponent") // never compared, and too large to copy
public record Upload(String name, byte[] content) {
    /** Both ends hold several copies in memory while it travels. */
    private static final long MAX_BYTES = 64 << 20;

    public static Upload of(Path file) throws CommandException, IOException {
        String name = Objects.toString(file.toAbsolutePath().normalize().getFileName(), "");
        if (Files.isRegularFile(file)) {
            requireSmall(file, Files.size(file));
            return new Upload(name, Files.readAllBytes(file));
        } else if (!Files.exists(file)) {
            throw new NoSuchFileException(file.toString());
        } else if (Files.isDirectory(file) && name.toLowerCase(Locale.ROOT).endsWith(".sar")) {
            return new Upload(name, pack(file));
        }
        throw new CommandException(file + " is neither a file nor a directory whose name ends in .sar");
    }

    /** The node holds two copies while it arrives, beside a memory budget of half its heap. */
    public void requireRoomOn(NodeClient node) throws CommandException {
        if (node.get(ManagementFactory.MEMORY_MXBEAN_NAME, "HeapMemoryUsage") instanceof CompositeData heap) {
            long heapBytes = MemoryUsage.from(heap).getMax();
            if (heapBytes > 0 && content.length > heapBytes / 6) {
                throw new CommandException(
                        "%s is larger than a sixth of the node's heap of %d MiB; copy it into the node's deployments directory instead"
                                .formatted(name, heapBytes >> 20));
            }
        }
    }

    private static byte[] pack(Path directory) throws CommandException, IOException {
        List<Path> files;
        try (Stream<Path> tree = Files.walk(directory, FileVisitOption.FOLLOW_LINKS)) {
            files = tree.filter(Files::isRegularFile).sorted().toList();
        } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
        }
        requireSmall(
                directory,
                files.stream().mapToLong(file -> file.toFile().length()).sum());
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            for (Path file : files) {
                zip.putNextEntry(
                        new ZipEntry(directory.relativize(file).toString().replace(File.separatorChar, '/')));
                Files.copy(file, zip);
            }
        }
        return bytes.toByteArray();
    }

    private static void requireSmall(Path file, long bytes) throws CommandException {
        if (bytes > MAX_BYTES) {
            throw new CommandException("%s is larger than %d MiB; copy it into the node's deployments directory instead"
                    .formatted(file, MAX_BYTES >> 20));
        }
    }
}
