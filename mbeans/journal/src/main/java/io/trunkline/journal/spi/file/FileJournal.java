package io.trunkline.journal.spi.file;

import io.trunkline.journal.internal.backup.JournalBackup;
import io.trunkline.journal.internal.disk.DirectoryLock;
import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.internal.disk.DiskHealth;
import io.trunkline.journal.internal.index.IndexSlice;
import io.trunkline.journal.internal.log.ActiveLog;
import io.trunkline.journal.internal.log.JournalReader;
import io.trunkline.journal.internal.log.JournalWriter;
import io.trunkline.journal.internal.log.WriterRequest;
import io.trunkline.journal.internal.reclaim.Reclaimer;
import io.trunkline.journal.internal.recovery.DirectorySetup;
import io.trunkline.journal.internal.recovery.JournalReplay;
import io.trunkline.journal.internal.segment.DamageLog;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.internal.segment.SegmentCatalog;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A {@link Journal} in a directory, which one process may use at a time. It keeps only an index in memory, and about
 * 2 MiB of direct buffers. It runs three threads: a writer, a reader and a reclaimer. Commits that arrive during one sync
 * share the next, and a read waits for a sync that is under way.
 */
public final class FileJournal implements Journal {
    /**
     * How a journal uses its disk. These may differ from one opening to the next.
     *
     * @param segmentBytes the size at which a new segment is begun
     * @param reserveBytes the free room below which the disk counts as nearly full
     * @param reclaimInterval how often to look for space to reclaim, and at the free room
     */
    public record Options(int segmentBytes, long reserveBytes, Duration reclaimInterval) {
        public static final Options DEFAULT = new Options(32 << 20, 256 << 20, Duration.ofMillis(500));

        public Options {
            if (segmentBytes < 256 || segmentBytes > JournalFormat.MAX_SEGMENT_BYTES) {
                throw new IllegalArgumentException(
                        "a segment size of " + segmentBytes + " is not from 256 to " + JournalFormat.MAX_SEGMENT_BYTES);
            }
            if (reserveBytes < 0 || reserveBytes > Long.MAX_VALUE / 2) {
                throw new IllegalArgumentException("a reserve of " + reserveBytes + " bytes is out of range");
            }
            if (reclaimInterval.isNegative() || reclaimInterval.isZero()) {
                throw new IllegalArgumentException("a reclaim interval of " + reclaimInterval + " is not positive");
            }
        }
    }

    private static final Duration HUNG_AFTER = Duration.ofSeconds(5);

    private final Path directory;
    private final Options options;
    private final Disk disk;
    private final DirectoryLock lock;
    private final SegmentCatalog catalog;
    private final DiskHealth health;
    private final DamageLog damageLog;
    private final JournalReader reader;
    private final JournalWriter writer;
    private final Reclaimer reclaimer;
    private boolean closed;

    private FileJournal(Path directory, Options options, Disk disk, DirectoryLock lock) throws IOException {
        this.directory = directory;
        this.options = options;
        this.disk = disk;
        this.lock = lock;
        health = new DiskHealth(disk, directory, options.reserveBytes);
        health.releaseReserveIfDiskIsFull();
        if (JournalReplay.isBlank(directory)) {
            DirectorySetup.startLog(disk, directory, 1, new SegmentCatalog(), List.of());
        }
        JournalReplay replay = JournalReplay.of(directory, false);
        DirectorySetup.tidy(disk, directory, replay);
        catalog = replay.catalog;
        health.look();
        health.keepReserve();
        damageLog = new DamageLog(disk, directory);
        replay.damagedPuts.forEach(damageLog::report);
        reader = new JournalReader(catalog, damageLog);
        ActiveLog log = new ActiveLog(disk, directory, options.segmentBytes, catalog, replay.salt);
        writer = new JournalWriter(log, directory, catalog, health, reader);
        reclaimer = new Reclaimer(
                disk,
                directory,
                options.segmentBytes(),
                options.reclaimInterval(),
                replay,
                health,
                writer,
                reader,
                damageLog);
    }

    /** Opens a journal with the default options, scaled down on a disk of less than 1 GiB. */
    public static FileJournal open(Path directory) throws IOException {
        Disk disk = new Disk();
        disk.createDirectories(directory);
        long diskBytes = directory.toFile().getTotalSpace();
        long reserve = Math.min(Options.DEFAULT.reserveBytes, diskBytes / 4);
        // Some file systems report no size, and no free room either.
        int segment = diskBytes == 0 ? Options.DEFAULT.segmentBytes : (int) Math.max(4096, reserve / 8);
        return open(directory, new Options(segment, reserve, Options.DEFAULT.reclaimInterval), disk);
    }

    /**
     * Opens the journal in a directory, creating both if need be. Reads and checks all of it, and cuts off a torn tail.
     *
     * @throws DamagedJournalException if more than single puts are damaged, in which case it is left as it is
     */
    public static FileJournal open(Path directory, Options options) throws IOException {
        return open(directory, options, new Disk());
    }

    static FileJournal open(Path directory, Options options, Disk disk) throws IOException {
        disk.createDirectories(directory);
        DirectoryLock lock = DirectoryLock.take(directory);
        try {
            FileJournal journal = new FileJournal(directory, options, disk, lock);
            journal.writer.start();
            journal.reclaimer.start();
            return journal;
        } catch (IOException | RuntimeException | Error e) {
            lock.close();
            throw e;
        }
    }

    /** {@inheritDoc} Throws {@link IllegalArgumentException} for a negative space or id, or more than 1.5 GiB. */
    @Override
    public CompletableFuture<Void> commit(Changes changes) {
        CompletableFuture<Void> synced = new CompletableFuture<>();
        writer.submit(new WriterRequest.Write(changes.list(), recordBytes(changes), synced));
        return synced;
    }

    @Override
    public void append(Changes changes) {
        writer.submit(new WriterRequest.Write(changes.list(), recordBytes(changes), null));
    }

    private static int recordBytes(Changes changes) {
        long bytes = 0;
        for (Changes.Change change : changes.list()) {
            if (change instanceof Changes.Put put) {
                requireNatural(put.space, put.id);
                bytes += JournalFormat.putBytes(put);
            } else if (change instanceof Changes.Remove remove) {
                requireNatural(remove.space(), remove.first());
                bytes += JournalFormat.REMOVE_BYTES;
            }
        }
        if (bytes > JournalFormat.MAX_BATCH_BYTES) {
            throw new IllegalArgumentException(
                    "a batch of " + bytes + " bytes is over " + JournalFormat.MAX_BATCH_BYTES);
        }
        return (int) bytes;
    }

    private static void requireNatural(long space, long id) {
        if (space < 0 || id < 0) {
            throw new IllegalArgumentException("space " + space + " or id " + id + " is negative");
        }
    }

    @Override
    public CompletableFuture<List<Optional<byte[]>>> read(long space, long[] ids) {
        CompletableFuture<List<Optional<byte[]>>> result = new CompletableFuture<>();
        writer.submit(new WriterRequest.Read(new IndexSlice(space, ids.clone()), result));
        return result;
    }

    @Override
    public void scan(long space, Visitor visitor) throws IOException {
        writer.awaitIndexed();
        reader.scan(space, visitor);
    }

    @Override
    public Optional<String> obstacle() {
        Optional<String> failure = failure();
        return failure.isPresent() ? failure : shortage();
    }

    @Override
    public Optional<String> failure() {
        return failure(HUNG_AFTER);
    }

    /** The same for a caller with other patience for a write or sync. */
    public Optional<String> failure(Duration patience) {
        return health.trouble(patience);
    }

    /** Why the disk is nearly full. */
    public Optional<String> shortage() {
        return health.shortage();
    }

    /** The first damage that was met since the journal opened, or in opening it. */
    public Optional<String> damage() {
        return damageLog.first();
    }

    @Override
    public Usage usage() {
        synchronized (catalog) {
            List<Segment> segments = catalog.segments();
            long fileBytes = segments.stream().mapToLong(it -> it.length).sum();
            long liveBytes = segments.stream().mapToLong(it -> it.liveBytes).sum();
            return new Usage(fileBytes, liveBytes, segments.size(), writer.syncs(), reclaimer.reclaimedBytes());
        }
    }

    @Override
    public void backup(Path target) throws IOException {
        writer.sync();
        new JournalBackup(disk, directory, target, catalog, damageLog).run(reclaimer.publishing, options.reserveBytes);
    }

    /** Runs a round of reclaiming now. */
    void reclaim() throws IOException {
        reclaimer.round();
    }

    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (lock) {
            reclaimer.close();
            try {
                writer.close();
            } finally {
                reader.close();
            }
        }
        IOException failure = health.failure();
        if (failure != null) {
            throw new IOException(failure.getMessage(), failure);
        }
    }
}
