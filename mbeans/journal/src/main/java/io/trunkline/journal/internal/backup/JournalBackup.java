package io.trunkline.journal.internal.backup;

import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.internal.segment.Checkpoint;
import io.trunkline.journal.internal.segment.DamageLog;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.internal.segment.SegmentCatalog;
import io.trunkline.journal.internal.segment.SegmentInput;
import io.trunkline.journal.internal.segment.SegmentOutput;
import io.trunkline.journal.internal.segment.SegmentScanner;
import io.trunkline.journal.spi.DamagedJournalException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * One copy of a running journal. Segments only grow, so their lengths at one moment, with the checkpoint of that moment,
 * are a journal; each is pinned against deletion until it has been copied.
 */
public final class JournalBackup {
    /** Present until the copy is whole and synced. */
    public static final String UNFINISHED = "backup-unfinished";

    private record Part(Segment segment, int length) {}

    private final Disk disk;
    private final Path source;
    private final Path target;
    private final SegmentCatalog catalog;
    private final DamageLog damageLog;
    private final List<Part> parts = new ArrayList<>();
    private final List<Path> created = new ArrayList<>();
    private final ByteBuffer buffer = ByteBuffer.allocate(256 << 10);

    public JournalBackup(Disk disk, Path source, Path target, SegmentCatalog catalog, DamageLog damageLog) {
        this.damageLog = damageLog;
        this.disk = disk;
        this.source = source;
        this.target = target;
        this.catalog = catalog;
    }

    public void run(Object publishing, long reserveBytes) throws IOException {
        disk.createDirectories(target);
        try (Stream<Path> files = Files.list(target)) {
            if (files.findAny().isPresent()) {
                throw new IOException("cannot back up into " + target + ", which is not empty; name a new directory");
            }
        }
        Path unfinished = Files.createFile(target.resolve(UNFINISHED));
        try (FileChannel checkpoint = pin(publishing);
                SegmentInput input = new SegmentInput()) {
            disk.syncDirectory(target);
            checkRoom(checkpoint.size(), reserveBytes);
            copy(checkpoint, target.resolve(Checkpoint.NAME), checkpoint.size());
            while (!parts.isEmpty()) {
                copy(parts.get(0), parts.size() == 1, input);
                unpin(parts.remove(0));
            }
            disk.syncDirectory(target);
        } catch (IOException e) {
            for (Path file : created) {
                disk.delete(file);
            }
            disk.delete(unfinished);
            throw e;
        } finally {
            parts.forEach(this::unpin);
        }
        disk.delete(unfinished);
        disk.syncDirectory(target);
    }

    private FileChannel pin(Object publishing) throws IOException {
        synchronized (publishing) {
            synchronized (catalog) {
                for (Segment segment : catalog.segments()) {
                    segment.pins++;
                    parts.add(new Part(segment, segment.length));
                }
            }
            parts.sort(Comparator.comparing(Part::segment, Segment.REPLAY_ORDER));
            return FileChannel.open(source.resolve(Checkpoint.NAME));
        }
    }

    private void unpin(Part part) {
        synchronized (catalog) {
            part.segment.pins--;
        }
    }

    private void checkRoom(long checkpointBytes, long reserveBytes) throws IOException {
        long needed = checkpointBytes + parts.stream().mapToLong(Part::length).sum();
        boolean sameDisk = Files.getFileStore(source).equals(Files.getFileStore(target));
        long room = Math.max(0, disk.usableBytes(target) - (sameDisk ? reserveBytes : 0));
        if (needed > room) {
            throw new IOException("a backup needs " + needed + " bytes, and " + target + " has " + room
                    + " to spare; make room, or choose another disk");
        }
    }

    private void copy(Part part, boolean isLast, SegmentInput input) throws IOException {
        Segment segment = part.segment;
        SegmentScanner scanner = new SegmentScanner(input, segment, part.length, part.length);
        try {
            scanner.scanWhole(SegmentScanner.Sink.NONE);
        } catch (DamagedJournalException e) {
            damageLog.report(segment, e);
            throw e;
        }
        input.release(segment.file);
        Path file = target.resolve(segment.name());
        try (FileChannel from = FileChannel.open(segment.file)) {
            copy(from, file, part.length);
        }
        if (isLast) {
            // A mark, so that later damage to the last batches is not taken for a torn tail.
            try (SegmentOutput output = SegmentOutput.resume(disk, file, scanner.salt, part.length, buffer)) {
                output.header(JournalFormat.BATCH, 0);
                output.sync();
            }
        }
    }

    private void copy(FileChannel from, Path file, long length) throws IOException {
        created.add(file);
        long copied = disk.copy(from, 0, length, file, buffer);
        if (copied < length) {
            throw new EOFException("the original of " + file + " ends at " + copied + " of " + length + " bytes");
        }
    }
}
