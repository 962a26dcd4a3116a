package io.trunkline.raft.internal.state;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.raft.internal.log.AppliedPosition;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.spi.RatisSettings;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The state of one replica: a journal that follows the log. The log has what it has yet to sync, and once it has
 * synced, it is the snapshot.
 */
public final class ReplicaJournal implements Closeable {
    private static final System.Logger LOG = System.getLogger(ReplicaJournal.class.getName());
    public static final String JOURNAL = "journal";
    private static final String INSTALLING = "installing";

    private static final int ENTRY_OVERHEAD_BYTES = 100;

    private record Checkpoint(AppliedPosition position, CompletableFuture<Void> synced) {}

    private final Path directory;
    private final UUID group;
    private final long snapshotBytes = RatisSettings.snapshotBytes();
    /** The newest is too recent to cut the log at: a voter that is only a little behind would need a snapshot. */
    private final Deque<Checkpoint> checkpoints = new ArrayDeque<>();

    private volatile FileJournal journal;
    private volatile AppliedPosition snapshot;
    private AppliedPosition position;
    private long nextNumber;
    private BatchBuffer partial;
    /** The batch of {@link #lastSync}, if the journal copies that from a file. */
    private @Nullable BatchBuffer copying;

    private long sinceCheckpointBytes;
    private long sinceSyncBytes;
    private CompletableFuture<Void> lastSync = CompletableFuture.completedFuture(null);
    private volatile boolean stopping;
    private boolean closed;

    public ReplicaJournal(Path directory, UUID group) throws IOException {
        this.directory = directory;
        this.group = group;
        partial = new BatchBuffer(directory);
        journal = open();
        try {
            position = AppliedPosition.of(journal, group);
            await(journal.commit(new Changes()));
        } catch (IOException | RuntimeException | Error e) {
            journal.close();
            throw e;
        }
        snapshot = position;
        nextNumber = position.next();
    }

    public static boolean existsIn(Path directory) {
        return Files.exists(directory.resolve(JOURNAL)) || Files.exists(directory.resolve(INSTALLING));
    }

    /** Finishes an installation first, which a crash may have interrupted. */
    private FileJournal open() throws IOException {
        if (Files.exists(directory.resolve(INSTALLING))) {
            FileUtils.deleteFully(directory.resolve(JOURNAL));
            DurableFiles.rename(directory.resolve(INSTALLING), directory.resolve(JOURNAL));
        }
        return FileJournal.open(directory.resolve(JOURNAL));
    }

    public FileJournal journal() {
        return journal;
    }

    /** The log is not needed up to here. */
    public AppliedPosition snapshot() {
        return snapshot;
    }

    /** Returns whether the entry counts. */
    public synchronized boolean apply(long term, long index, BatchEntry entry) throws IOException {
        if (closed) {
            throw new IOException("the replica's journal did not open after a snapshot was installed");
        }
        boolean begins = entry.number() == 0;
        if (index <= position.index()
                || !(begins || (entry.epoch() == position.epoch() && entry.number() == nextNumber))) {
            return false;
        }
        nextNumber = entry.number() + 1;
        if (begins) {
            dropPartial();
        }
        partial.add(entry.payload());
        if (entry.last()) {
            position = new AppliedPosition(term, index, entry.epoch(), nextNumber);
            write(partial);
            partial = new BatchBuffer(directory);
        }
        return true;
    }

    private void dropPartial() {
        partial.close();
        partial = new BatchBuffer(directory);
    }

    /** Waits if the journal is far behind with its writes. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void write(BatchBuffer batch) throws IOException {
        Changes changes = position.addTo(batch.changes(), group);
        long bytes = batch.size() + ENTRY_OVERHEAD_BYTES;
        sinceCheckpointBytes += bytes;
        sinceSyncBytes += bytes;
        boolean checkpoint = sinceCheckpointBytes >= snapshotBytes;
        if (!checkpoint && !batch.isInFile() && sinceSyncBytes < RatisSettings.BUFFER_BYTES) {
            journal.append(changes);
            return;
        }
        await(lastSync);
        lastSync = journal.commit(changes);
        if (batch.isInFile()) {
            copying = batch;
            lastSync.thenRun(batch::close);
        }
        sinceSyncBytes = 0;
        if (checkpoint) {
            sinceCheckpointBytes = 0;
            checkpoints.add(new Checkpoint(position, lastSync));
        }
    }

    /** Returns whether {@link #snapshot()} has moved on. It never waits: a checkpoint is synced before the next is made. */
    public synchronized boolean advanceSnapshot() {
        boolean due = checkpoints.size() > 1;
        while (checkpoints.size() > 1) {
            snapshot = checkpoints.remove().position();
        }
        return due;
    }

    /** Takes a synced copy of the leader's journal in place of its own, unless that is no further on. */
    public Optional<AppliedPosition> install(Path copy) throws IOException {
        AppliedPosition theirs = check(copy, group);
        synchronized (this) {
            if (closed || theirs.index() <= position.index()) {
                return Optional.empty();
            }
            try {
                journal.close();
            } catch (IOException e) {
                LOG.log(Level.DEBUG, () -> "the journal that is replaced had failed: " + e.getMessage());
            }
            closed = true;
            closeBatches();
            stage(copy, directory);
            journal = open();
            closed = false;
            lastSync = CompletableFuture.completedFuture(null);
            position = theirs;
            snapshot = theirs;
            nextNumber = theirs.next();
            checkpoints.clear();
            return Optional.of(theirs);
        }
    }

    /** Returns how far a copy of another voter's journal is, having checked all of it. */
    public static AppliedPosition check(Path copy, UUID group) throws IOException {
        try (FileJournal checked = FileJournal.open(copy)) {
            if (checked.damage().isPresent()) {
                throw new IOException("the copy is damaged: " + checked.damage().get());
            }
            return AppliedPosition.of(checked, group);
        }
    }

    /** From here on the copy is the journal, and the next opening deletes the old one. */
    public static void stage(Path copy, Path directory) throws IOException {
        Files.deleteIfExists(copy.resolve(ReplicaFiles.CONFIGURATION));
        Files.move(copy, directory.resolve(INSTALLING));
        DurableFiles.syncDirectory(directory);
    }

    /** Ends a wait for a disk that fails or hangs, which would keep Ratis from closing. The log has what is not synced. */
    public void stopWaiting() {
        stopping = true;
    }

    private void await(CompletableFuture<Void> synced) throws IOException {
        while (true) {
            try {
                synced.get(100, TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException e) {
                if (stopping && journal.failure().isPresent()) {
                    throw new IOException("the replica has stopped while its journal could not write", e);
                }
            } catch (ExecutionException e) {
                throw new IOException(
                        "the replica's journal has failed: "
                                + requireNonNull(e.getCause()).getMessage(),
                        e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException("the wait for the replica's journal was interrupted", e);
            }
        }
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        try {
            journal.close();
        } finally {
            closeBatches();
        }
    }

    /** Due once the journal is closed. */
    private void closeBatches() {
        dropPartial();
        Optional.ofNullable(copying).ifPresent(BatchBuffer::close);
    }
}
