package io.trunkline.journal.internal.recovery;

import io.trunkline.journal.internal.backup.JournalBackup;
import io.trunkline.journal.internal.index.EntryIndex;
import io.trunkline.journal.internal.index.IndexSlice;
import io.trunkline.journal.internal.segment.Checkpoint;
import io.trunkline.journal.internal.segment.DamagedPut;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.internal.segment.SegmentCatalog;
import io.trunkline.journal.internal.segment.SegmentInput;
import io.trunkline.journal.internal.segment.SegmentScanner;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Damage;
import io.trunkline.journal.spi.DamagedJournalException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds the catalog from a directory, and finds what is torn, damaged or left over in it. Changes nothing. */
public final class JournalReplay {
    public final SegmentCatalog catalog = new SegmentCatalog();
    public final List<Damage> damage = new ArrayList<>();

    /** The damage that does not keep the journal from opening. The catalog has these entries, unless they are dead. */
    public final List<DamagedPut> damagedPuts = new ArrayList<>();

    /** Every segment in the directory, whether or not it is part of the journal. */
    public final List<Segment> present;

    /** Where the unsynced end of the log stops making sense. */
    public @Nullable Damage tornTail;

    /** Of the last log segment. */
    public int salt;

    /** The highest number that a log segment has, or should have. */
    public int lastLog;

    private final Path directory;
    private final SegmentInput input;
    private final boolean pastDamage;
    private final Map<Path, Segment> byFile = new HashMap<>();
    private final List<DamagedPut> placeholders = new ArrayList<>();

    private JournalReplay(Path directory, SegmentInput input, boolean pastDamage) throws IOException {
        this.directory = directory;
        this.input = input;
        this.pastDamage = pastDamage;
        this.present = Segment.list(directory);
        for (Segment segment : present) {
            byFile.put(segment.file, segment);
            lastLog = Math.max(lastLog, segment.key);
        }
    }

    /** Reads a journal. Unless told to go past damage, throws at the first that is more than a damaged put. */
    public static JournalReplay of(Path directory, boolean pastDamage) throws IOException {
        if (Files.exists(directory.resolve(JournalBackup.UNFINISHED))) {
            throw new IOException(directory + " is a backup that was never finished; use another, or take it again");
        }
        try (SegmentInput input = new SegmentInput()) {
            JournalReplay replay = new JournalReplay(directory, input, pastDamage);
            replay.run();
            replay.placeholders.stream().filter(replay::isLive).forEach(replay.damagedPuts::add);
            if (pastDamage) {
                replay.damagedPuts.forEach(replay::reportAndDrop);
            }
            return replay;
        }
    }

    /** Whether the directory holds no journal, or only the start of an attempt to create one. */
    public static boolean isBlank(Path directory) throws IOException {
        return !Files.exists(directory.resolve(Checkpoint.NAME))
                && !Files.exists(directory.resolve(JournalBackup.UNFINISHED))
                && Segment.list(directory).stream()
                        .allMatch(segment -> segment.key == 1 && segment.length <= JournalFormat.FILE_HEADER);
    }

    /** The segments that an interrupted step left behind. */
    List<Segment> leftovers() {
        Set<Segment> used = new HashSet<>(catalog.segments());
        return present.stream().filter(segment -> !used.contains(segment)).toList();
    }

    public int lastKept() {
        return present.stream().mapToInt(segment -> -segment.key).reduce(0, Math::max);
    }

    private void run() throws IOException {
        Path file = directory.resolve(Checkpoint.NAME);
        boolean exists = Files.exists(file);
        Checkpoint checkpoint = exists ? Checkpoint.read(directory, input, catalog) : null;
        if (checkpoint == null) {
            report(new Damage(
                    file,
                    0,
                    exists ? "the file fails its checksum, or makes no sense" : "the file is missing",
                    List.of("the list of segments and live entries: removed entries that are still on disk may come"
                            + " back, and a missing segment would go unnoticed")));
            for (Segment segment : present) {
                reportAll(scan(segment, false, true, segment.length).damage);
            }
            return;
        }
        for (Segment listed : checkpoint.older()) {
            replayOlder(listed);
        }
        replayLog(checkpoint);
        reportAwaited(file);
    }

    private void replayOlder(Segment listed) throws IOException {
        Segment segment = byFile.get(listed.file);
        if (segment == null) {
            report(new Damage(listed.file, 0, "the file is missing", List.of("all its " + listed.length + " bytes")));
            return;
        }
        reportAll(scan(segment, true, pastDamage, segment.length).damage);
        if (segment.length != listed.length) {
            report(new Damage(
                    segment.file,
                    Math.min(segment.length, listed.length),
                    "the file has " + segment.length + " bytes instead of " + listed.length));
        }
    }

    private void replayLog(Checkpoint checkpoint) throws IOException {
        int syncedLog = Segment.keyOf(checkpoint.synced());
        lastLog = Math.max(lastLog, Math.max(syncedLog, checkpoint.firstLog()));
        for (int number = checkpoint.firstLog(); number <= lastLog; number++) {
            Path file = Segment.log(directory, number).file;
            Segment segment = byFile.get(file);
            if (segment == null) {
                int first = number;
                number = present.stream()
                        .mapToInt(later -> later.key - 1)
                        .filter(before -> before >= first)
                        .min()
                        .orElse(lastLog);
                String others = number == first ? "" : ", as are the next " + (number - first);
                report(new Damage(file, 0, "the file is missing" + others, List.of("every change that was in it")));
                continue;
            }
            // A segment is sealed only once the next exists, so a crash can leave an empty one after the real end.
            Segment next = byFile.get(Segment.log(directory, number + 1).file);
            boolean mayBeEnd = number >= syncedLog
                    && (number == lastLog
                            || (number + 1 == lastLog && next != null && next.length <= JournalFormat.FILE_HEADER));
            int synced = number == syncedLog ? Segment.offsetOf(checkpoint.synced()) : 0;
            if (!replayLogSegment(segment, mayBeEnd, synced)) {
                return;
            }
            lastLog = Math.max(lastLog, number + 1);
        }
    }

    /** Returns whether another segment must follow. */
    private boolean replayLogSegment(Segment segment, boolean mayBeEnd, int knownSynced) throws IOException {
        // What follows a tear must not be applied, and only the rest of the file tells a tear from damage.
        int whole = mayBeEnd ? knownSynced : segment.length;
        SegmentScanner scanner =
                mayBeEnd && pastDamage ? inspect(segment, whole) : scan(segment, false, pastDamage, whole);
        Damage first = scanner.damage.isEmpty() ? null : scanner.damage.get(0);
        boolean torn = mayBeEnd && first != null && isTear(first, segment, scanner, knownSynced);
        if (mayBeEnd && pastDamage) {
            scan(segment, false, !torn, whole);
        }
        salt = scanner.salt;
        if (first != null && torn) {
            tornTail = first;
            segment.length = (int) first.offset();
            return false;
        }
        reportAll(scanner.damage);
        if (first == null && !scanner.isSealed() && (!mayBeEnd || segment.length < knownSynced)) {
            report(new Damage(
                    segment.file,
                    segment.length,
                    "the file ends before what was synced to it",
                    List.of("every change that followed in this file")));
        }
        return scanner.isSealed() || !mayBeEnd;
    }

    private static boolean isTear(Damage first, Segment segment, SegmentScanner scanner, int knownSynced) {
        if (first.offset() == 0) {
            return segment.length <= JournalFormat.FILE_HEADER && knownSynced <= JournalFormat.FILE_HEADER;
        }
        boolean afterSeal = scanner.isSealed() && first.offset() > scanner.sealOffset;
        return !afterSeal && first.offset() >= Math.max(knownSynced, scanner.synced);
    }

    private SegmentScanner inspect(Segment segment, int knownSynced) throws IOException {
        SegmentScanner scanner = new SegmentScanner(input, segment, segment.length, knownSynced);
        scanner.scan(SegmentScanner.Sink.NONE, false);
        return scanner;
    }

    private SegmentScanner scan(Segment segment, boolean onlyListed, boolean applyPastDamage, int knownSynced)
            throws IOException {
        catalog.add(segment);
        SegmentScanner scanner = new SegmentScanner(input, segment, segment.length, knownSynced);
        SegmentScanner.Sink sink = new SegmentScanner.Sink() {
            @Override
            public void put(long space, long id, int offset, int size) {
                if (!onlyListed || catalog.locate(space, id) != 0) {
                    catalog.put(space, id, segment, offset, size);
                }
            }

            @Override
            public void remove(long space, long first, long last) {
                if (!onlyListed) {
                    catalog.remove(space, first, last);
                }
            }
        };
        scanner.scan(sink, applyPastDamage);
        segment.provenBytes = scanner.synced;
        damagedPuts.addAll(scanner.damagedPuts);
        placeholders.addAll(scanner.placeholders);
        return scanner;
    }

    private boolean isLive(DamagedPut put) {
        Segment segment = Objects.requireNonNull(byFile.get(put.file()));
        return catalog.locate(put.space(), put.id()) == segment.location(put.offset());
    }

    private void reportAndDrop(DamagedPut put) {
        List<String> losses = List.of();
        if (isLive(put)) {
            catalog.remove(put.space(), put.id(), put.id());
            losses = List.of("entry " + put.id() + " in space " + put.space());
        }
        damage.add(new Damage(put.file(), put.offset(), put.problem(), losses));
    }

    /** Reports and drops the entries that the checkpoint lists and no segment holds. */
    private void reportAwaited(Path checkpoint) throws IOException {
        Changes runs = new Changes();
        for (IndexSlice slice = new IndexSlice(); catalog.advance(slice); ) {
            for (int i = 0; i < slice.count; i++) {
                if (slice.locations[i] == EntryIndex.AWAITED) {
                    runs.remove(slice.space, slice.ids[i], slice.ids[i]);
                }
            }
        }
        List<String> losses = new ArrayList<>();
        for (Changes.Change change : runs.list()) {
            var run = (Changes.Remove) change;
            catalog.remove(run.space(), run.first(), run.last());
            losses.add("entries " + run.first() + " to " + run.last() + " in space " + run.space());
        }
        if (!losses.isEmpty()) {
            report(new Damage(checkpoint, 0, "it lists live entries that no segment holds", losses));
        }
    }

    private void reportAll(List<Damage> found) throws DamagedJournalException {
        for (Damage each : found) {
            report(each);
        }
    }

    private void report(Damage found) throws DamagedJournalException {
        if (!pastDamage) {
            throw found.refusal();
        }
        damage.add(found);
    }
}
