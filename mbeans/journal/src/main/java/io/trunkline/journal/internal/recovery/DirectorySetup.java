package io.trunkline.journal.internal.recovery;

import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.internal.log.ActiveLog;
import io.trunkline.journal.internal.segment.Checkpoint;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.internal.segment.SegmentCatalog;
import io.trunkline.journal.internal.segment.SegmentInput;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What is written to a directory before a journal runs in it. */
public final class DirectorySetup {
    private static final Logger LOG = System.getLogger("io.trunkline.journal");

    private DirectorySetup() {}

    /** Makes the directory a journal of these segments and the catalog's ids, followed by an empty log. */
    public static void startLog(Disk disk, Path directory, int number, SegmentCatalog catalog, List<Segment> older)
            throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(64 << 10);
        Segment log = Segment.log(directory, number);
        ActiveLog.startSegment(disk, directory, log, buffer).close();
        try (Checkpoint.Draft draft = new Checkpoint.Draft(disk, directory, buffer)) {
            draft.listIds(catalog);
            draft.finish(new Checkpoint(number, log.location(log.length), older));
        }
        Checkpoint.publish(disk, directory);
    }

    /** A killed process may have left what was just read unsynced. It must be safe before anything builds on it. */
    public static void tidy(Disk disk, Path directory, JournalReplay replay) throws IOException {
        Segment active = replay.catalog.active();
        for (Segment segment : replay.catalog.segments()) {
            boolean justSealed = segment.key == active.key - 1 && active.length <= JournalFormat.FILE_HEADER;
            if (justSealed
                    || (segment.key == active.key
                            && segment.length - segment.provenBytes > JournalFormat.FILE_HEADER)) {
                rewriteEnd(disk, segment);
            }
        }
        disk.syncDirectory(directory);
        for (Segment leftover : replay.leftovers()) {
            disk.delete(leftover.file);
        }
        disk.delete(directory.resolve(Checkpoint.DRAFT_NAME));
        if (replay.tornTail != null) {
            long bytes = Files.size(active.file) - active.length;
            LOG.log(Level.WARNING, "cutting off a torn tail of " + bytes + " bytes in " + replay.tornTail);
        }
    }

    /** Syncing alone would not do: after a failed sync, Linux keeps the pages in its cache and counts them as written. */
    private static void rewriteEnd(Disk disk, Segment segment) throws IOException {
        try (SegmentInput input = new SegmentInput();
                FileChannel channel = disk.open(segment.file)) {
            for (int offset = segment.provenBytes; offset < segment.length; ) {
                int part = Math.min(64 << 10, segment.length - offset);
                disk.write(segment.file, channel, input.bytes(segment.file, offset, part, part), offset);
                offset += part;
            }
            disk.sync(segment.file, channel);
        }
    }
}
