package io.trunkline.journal.spi.file;

import io.trunkline.journal.internal.disk.DirectoryLock;
import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.internal.reclaim.LiveEntryCopier;
import io.trunkline.journal.internal.recovery.DirectorySetup;
import io.trunkline.journal.internal.recovery.JournalReplay;
import io.trunkline.journal.internal.segment.Checkpoint;
import io.trunkline.journal.internal.segment.DamageLog;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.internal.segment.SegmentInput;
import io.trunkline.journal.spi.Damage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks and repairs a journal that no node has open. */
public final class JournalRepair {
    /**
     * What was found.
     *
     * @param entries the live entries that can be read
     * @param tornTail unsynced bytes at the end, which opening cuts off; not damage
     * @param setAside where salvage put the damaged files, if it changed anything
     */
    public record Report(
            Path directory,
            int segments,
            long entries,
            long liveBytes,
            Optional<Damage> tornTail,
            List<Damage> damage,
            Optional<Path> setAside) {
        /** Whether the journal was undamaged when it was read. */
        public boolean isSound() {
            return damage.isEmpty();
        }

        /** The report as text for an operator. */
        public List<String> lines() {
            List<String> lines = new ArrayList<>();
            lines.add(directory + ": " + entries + " readable entries of " + liveBytes + " bytes in " + segments
                    + " segments");
            tornTail.ifPresent(tail -> lines.add("Torn tail, which opening cuts off, in " + tail));
            for (Damage each : damage) {
                lines.add("Damage in " + each);
                each.losses().forEach(loss -> lines.add("  lost: " + loss));
            }
            if (isSound()) {
                lines.add("The journal is sound.");
                return lines;
            }
            lines.add("Where a put is lost, the entry is gone or has an earlier value. Where a removal is lost, its"
                    + " entries may be back.");
            lines.add(setAside.map(aside -> "Salvaged. The damaged originals and this report are in " + aside)
                    .orElse("Restore a backup, or run `trunkline journal salvage` to go on without what is lost."));
            return lines;
        }
    }

    private JournalRepair() {}

    /** Reads and checks everything, and changes nothing. */
    public static Report verify(Path directory) throws IOException {
        requireJournal(directory);
        // A backup has no lock file, and may be read-only.
        DirectoryLock lock =
                Files.isWritable(directory.resolve(DirectoryLock.NAME)) ? DirectoryLock.take(directory) : null;
        try (lock) {
            return report(directory, JournalReplay.of(directory, true), Optional.empty());
        }
    }

    /** Makes a damaged journal open again with all that can be read. A sound one is left as it is. */
    public static Report salvage(Path directory) throws IOException {
        return salvage(directory, new Disk());
    }

    static Report salvage(Path directory, Disk disk) throws IOException {
        requireJournal(directory);
        DirectoryLock lock = DirectoryLock.take(directory);
        try (lock) {
            JournalReplay replay = JournalReplay.of(directory, true);
            if (replay.damage.isEmpty()) {
                return report(directory, replay, Optional.empty());
            }
            Set<Path> damaged = new HashSet<>();
            replay.damage.forEach(each -> damaged.add(each.file()));
            if (replay.tornTail != null) {
                damaged.add(replay.tornTail.file());
            }
            Path aside = directory.resolve("damaged-1");
            for (int number = 2; Files.exists(aside); number++) {
                aside = directory.resolve("damaged-" + number);
            }
            Report report = report(directory, replay, Optional.of(aside));
            setAside(disk, directory, damaged, aside, report);
            rebuild(disk, directory, replay, damaged);
            return report;
        }
    }

    private static void requireJournal(Path directory) throws IOException {
        if (!Files.isDirectory(directory) || JournalReplay.isBlank(directory)) {
            throw new IOException("there is no journal in " + directory + "; name the directory with the .log files");
        }
    }

    private static Report report(Path directory, JournalReplay replay, Optional<Path> aside) {
        List<Segment> segments = replay.catalog.segments();
        return new Report(
                directory,
                segments.size(),
                segments.stream().mapToLong(segment -> segment.liveEntries).sum(),
                segments.stream().mapToLong(segment -> segment.liveBytes).sum(),
                Optional.ofNullable(replay.tornTail),
                List.copyOf(replay.damage),
                aside);
    }

    /** Copies rather than moves, so that an interrupted salvage leaves the journal as it found it. */
    private static void setAside(Disk disk, Path directory, Set<Path> damaged, Path aside, Report report)
            throws IOException {
        disk.createDirectories(aside);
        List<Path> copies = new ArrayList<>();
        copies.add(Files.write(aside.resolve("report.txt"), report.lines()));
        Set<Path> originals = new HashSet<>(damaged);
        originals.add(directory.resolve(Checkpoint.NAME));
        for (Path file : originals) {
            if (Files.exists(file)) {
                copies.add(Files.copy(file, aside.resolve(file.getFileName())));
            }
        }
        for (Path copy : copies) {
            disk.sync(copy);
        }
        disk.syncDirectory(aside);
    }

    /** Reclaims the damaged segments: their live entries are copied out, and a checkpoint leaves them out. */
    private static void rebuild(Disk disk, Path directory, JournalReplay replay, Set<Path> damaged) throws IOException {
        int firstLog = 1 + replay.present.stream().mapToInt(it -> it.position).reduce(replay.lastLog, Math::max);
        int lastKept = replay.lastKept();
        List<Segment> older = new ArrayList<>();
        try (SegmentInput input = new SegmentInput()) {
            LiveEntryCopier copier = new LiveEntryCopier(
                    disk, replay.catalog, input, ByteBuffer.allocate(256 << 10), new DamageLog(disk, directory));
            for (Segment segment : replay.catalog.segments()) {
                if (!damaged.contains(segment.file)) {
                    older.add(segment);
                    disk.sync(segment.file);
                } else if (segment.liveEntries > 0) {
                    lastKept++;
                    Segment kept = new Segment(directory, -lastKept, firstLog);
                    copier.copy(List.of(segment), kept);
                    older.add(kept);
                }
            }
        }
        DirectorySetup.startLog(disk, directory, firstLog, replay.catalog, older);
        for (Segment segment : replay.present) {
            if (!older.contains(segment)) {
                disk.delete(segment.file);
            }
        }
    }
}
