package io.trunkline.journal.internal.segment;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file of batches: a piece of the log, or the entries kept from reclaimed segments. Names sort in the order of replay.
 * The figures are guarded by the {@link SegmentCatalog}.
 *
 * <p>{@code 0000000007.log} is log segment 7. {@code 0000000007-0000000003.kept} is the third kept segment, with one entry
 * to a batch, and is replayed before log segment 7.
 */
public final class Segment {
    public static final Comparator<Segment> REPLAY_ORDER = Comparator.comparing(Segment::name);

    private static final Pattern NAME = Pattern.compile("(\\d{10})(?:\\.log|-(\\d{10})\\.kept)");

    /** The number of a log segment, or the negated number of a kept one. */
    public final int key;

    /** The number of this log segment, or of the one before which a kept segment is replayed. */
    public final int position;

    public final Path file;

    public int length;
    public long liveBytes;
    public int liveEntries;

    /** How much of the file its own batches said was synced, when it was replayed. */
    public int provenBytes;

    /** How many backups have yet to copy the file. */
    public int pins;

    public Segment(Path directory, int key, int position) {
        this.key = key;
        this.position = position;
        this.file = directory.resolve(
                key > 0
                        ? String.format(Locale.ROOT, "%010d.log", key)
                        : String.format(Locale.ROOT, "%010d-%010d.kept", position, -key));
    }

    public static Segment log(Path directory, int number) {
        return new Segment(directory, number, number);
    }

    /** The segments in a directory, in the order of replay. Other files are ignored. */
    public static List<Segment> list(Path directory) throws IOException {
        List<Segment> found = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
            for (Path file : files) {
                Matcher name = NAME.matcher(file.getFileName().toString());
                if (name.matches()) {
                    long position = Long.parseLong(name.group(1));
                    long number = name.group(2) == null ? position : Long.parseLong(name.group(2));
                    if (number > 0 && Math.max(number, position) <= Integer.MAX_VALUE) {
                        int key = (int) (name.group(2) == null ? number : -number);
                        Segment segment = new Segment(directory, key, (int) position);
                        segment.length = (int) Math.min(Files.size(file), Integer.MAX_VALUE);
                        found.add(segment);
                    }
                }
            }
        }
        found.sort(REPLAY_ORDER);
        return found;
    }

    /** Packs a segment and an offset in it into one number, which is never 0 or {@code EntryIndex.AWAITED}. */
    public long location(int offset) {
        return (long) key << 32 | offset;
    }

    public static int keyOf(long location) {
        return (int) (location >> 32);
    }

    public static int offsetOf(long location) {
        return (int) location;
    }

    public String name() {
        return file.getFileName().toString();
    }

    /** What its live entries would take in a kept segment, where each is a batch. */
    public long copyBytes() {
        return liveBytes + (long) liveEntries * JournalFormat.BATCH_HEADER;
    }
}
