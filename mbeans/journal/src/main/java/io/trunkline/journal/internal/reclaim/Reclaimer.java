package io.trunkline.journal.internal.reclaim;

import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.internal.disk.DiskHealth;
import io.trunkline.journal.internal.log.JournalReader;
import io.trunkline.journal.internal.log.JournalThreads;
import io.trunkline.journal.internal.log.JournalWriter;
import io.trunkline.journal.internal.recovery.JournalReplay;
import io.trunkline.journal.internal.segment.Checkpoint;
import io.trunkline.journal.internal.segment.DamageLog;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.internal.segment.SegmentCatalog;
import io.trunkline.journal.internal.segment.SegmentInput;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Gives disk space back, on a thread of its own. A round copies the live entries of mostly dead segments into a kept
 * segment, publishes a checkpoint that names it in their place, and deletes them. Publishing is the one step that counts:
 * a crash on either side of it leaves only files that the next opening deletes. A damaged segment is replaced in the
 * same way.
 */
public final class Reclaimer {
    private static final Logger LOG = System.getLogger("io.trunkline.journal");

    private final Disk disk;
    private final Path directory;
    private final SegmentCatalog catalog;
    private final DiskHealth health;
    private final JournalWriter writer;
    private final JournalReader reader;
    private final DamageLog damageLog;
    private final ReclaimPolicy policy;
    private final Duration interval;
    private final Thread thread = JournalThreads.create("reclaimer", this::run);
    private final CountDownLatch stop = new CountDownLatch(1);
    private final AtomicLong reclaimedBytes = new AtomicLong();

    /** Held while the checkpoint on disk and the catalog's segments disagree. */
    public final Object publishing = new Object();

    // Guarded by this.
    private final SegmentInput input = new SegmentInput();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(256 << 10);
    private final List<Segment> retired = new ArrayList<>();
    private int lastKept;

    public Reclaimer(
            Disk disk,
            Path directory,
            int segmentBytes,
            Duration interval,
            JournalReplay replay,
            DiskHealth health,
            JournalWriter writer,
            JournalReader reader,
            DamageLog damageLog) {
        this.disk = disk;
        this.directory = directory;
        this.catalog = replay.catalog;
        this.lastKept = replay.lastKept();
        this.health = health;
        this.writer = writer;
        this.reader = reader;
        this.policy = new ReclaimPolicy(segmentBytes, damageLog::affects);
        this.damageLog = damageLog;
        this.interval = interval;
    }

    public void start() {
        thread.start();
    }

    public long reclaimedBytes() {
        return reclaimedBytes.get();
    }

    public void close() {
        stop.countDown();
        JournalThreads.uninterruptibly(thread::join);
        try {
            // Only the index may know which entries some damage has hit, and the next opening would have to refuse it.
            boolean more = true;
            while (more && catalog.segments().stream().anyMatch(damageLog::affects)) {
                more = round();
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot replace a damaged segment in " + directory, e);
        }
    }

    private void run() {
        boolean failing = false;
        boolean hurry = false;
        try {
            while (!stop.await(hurry ? 0 : interval.toNanos(), TimeUnit.NANOSECONDS)) {
                try {
                    hurry = round();
                    failing = false;
                } catch (IOException | RuntimeException | OutOfMemoryError e) {
                    if (!failing && health.failure() == null) {
                        LOG.log(Level.WARNING, "cannot reclaim space in " + directory + ", and will keep trying", e);
                    }
                    failing = true;
                    hurry = false;
                }
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("the journal's reclaimer was interrupted", e);
        }
    }

    /** Returns whether it copied anything, in which case there may be more to do. */
    public synchronized boolean round() throws IOException {
        deleteRetired();
        long usableBytes = health.look();
        if (health.failure() != null) {
            return false;
        }
        health.keepReserve();
        boolean roll;
        synchronized (catalog) {
            roll = policy.shouldRoll(catalog.active(), health.isNearlyFull());
        }
        // A new segment takes a block or two, and failing to get them would hold commits up.
        if (roll && usableBytes >= 16 << 10) {
            writer.roll();
        }
        int firstLog;
        List<Segment> ended;
        List<Segment> victims;
        boolean copying;
        synchronized (catalog) {
            firstLog = catalog.active().key;
            ended = catalog.segments();
            ended.remove(catalog.active());
            victims = policy.choose(ended, usableBytes, health.isNearlyFull());
            copying = victims.stream().anyMatch(segment -> segment.liveEntries > 0);
        }
        if (victims.isEmpty()) {
            return false;
        }
        ended.removeAll(new HashSet<>(victims));
        try (input) {
            replace(victims, copying ? new Segment(directory, - ++lastKept, firstLog) : null, ended, firstLog);
        }
        deleteRetired();
        health.look();
        return copying;
    }

    private void replace(List<Segment> victims, @Nullable Segment kept, List<Segment> others, int firstLog)
            throws IOException {
        LiveEntryCopier copier = new LiveEntryCopier(disk, catalog, input, buffer, damageLog);
        try {
            if (kept != null) {
                copier.copy(victims, kept);
                disk.syncDirectory(directory);
                others.add(kept);
            }
            try (Checkpoint.Draft draft = new Checkpoint.Draft(disk, directory, buffer)) {
                draft.listIds(catalog);
                // Whatever made an entry dead must be on disk before the entry goes.
                draft.finish(new Checkpoint(firstLog, writer.sync(), others));
            }
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            disk.delete(directory.resolve(Checkpoint.DRAFT_NAME));
            if (kept != null) {
                disk.delete(kept.file);
            }
            throw e;
        }
        publish(victims, kept, copier);
    }

    /** After a failure either checkpoint may be the one on disk. The catalog keeps the files of both, for a later round. */
    private void publish(List<Segment> victims, @Nullable Segment kept, LiveEntryCopier copier) throws IOException {
        if (kept != null) {
            copier.adopt(victims, kept);
        }
        synchronized (publishing) {
            Checkpoint.publish(disk, directory);
            reader.release(victims);
            victims.forEach(catalog::forget);
        }
        retired.addAll(victims);
        long freed = victims.stream().mapToLong(segment -> segment.length).sum();
        reclaimedBytes.addAndGet(Math.max(0, freed - (kept == null ? 0 : kept.length)));
    }

    private void deleteRetired() throws IOException {
        for (Iterator<Segment> each = retired.iterator(); each.hasNext(); ) {
            Segment segment = each.next();
            synchronized (catalog) {
                if (segment.pins > 0) {
                    continue;
                }
            }
            disk.delete(segment.file);
            each.remove();
        }
    }
}
