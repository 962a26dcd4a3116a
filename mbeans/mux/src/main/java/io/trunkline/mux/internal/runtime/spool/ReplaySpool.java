package io.trunkline.mux.internal.runtime.spool;

import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.runtime.service.ServiceCoreLink;
import io.trunkline.mux.internal.runtime.threads.MuxExecutor;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Stores the multicasts that the core spools, on a lane of its own. Calls take effect in their order. */
public final class ReplaySpool {
    /** How far the disk may fall behind before deliveries wait for it, and with them the senders. */
    private static final long MOST_QUEUED_BYTES = 8 << 20;

    private final ServiceCoreLink link;
    private final Path spoolDirectory;
    private final Executor inbox;
    private final Consumer<String> alarm;
    private final MuxExecutor lane = MuxExecutor.serial();
    private final AtomicLong queuedBytes = new AtomicLong();

    // Owned by the lane.
    private BatchLog log;

    public ReplaySpool(ServiceCoreLink link, Path spoolDirectory, Executor inbox, Consumer<String> alarm) {
        this.link = link;
        this.spoolDirectory = spoolDirectory;
        this.inbox = inbox;
        this.alarm = alarm;
        log = new BatchLog(spoolDirectory);
    }

    public void add(Spooled spooled) {
        long queued = queuedBytes.addAndGet(spooled.batch().weight());
        lane.execute(() -> {
            append(spooled);
            queuedBytes.addAndGet(-spooled.batch().weight());
        });
        if (queued > MOST_QUEUED_BYTES) {
            CompletableFuture<Void> written = CompletableFuture.runAsync(() -> {}, lane);
            inbox.execute(written::join);
        }
    }

    /** Adds {@link BatchRecords}. If they cannot be read, the replay that needs them fails. */
    public CompletableFuture<Void> addAll(InputStream records) {
        return CompletableFuture.runAsync(() -> appendAll(new DataInputStream(records)), lane);
    }

    private void appendAll(DataInputStream records) {
        try {
            for (Spooled next = BatchRecords.read(records); next != null; next = BatchRecords.read(records)) {
                append(next);
            }
        } catch (IOException e) {
            alarm.accept("updates could not be added to the spool: " + e);
        }
    }

    /** Takes over the batches of a connection that has ended, and leaves its spool empty. */
    public void takeOver(ReplaySpool earlier) {
        BatchLog taken =
                CompletableFuture.supplyAsync(earlier::replaceLog, earlier.lane).join();
        lane.execute(() -> log = taken);
    }

    private BatchLog replaceLog() {
        BatchLog old = log;
        log = new BatchLog(spoolDirectory);
        return old;
    }

    private void append(Spooled spooled) {
        try {
            log.append(spooled);
        } catch (IOException e) {
            alarm.accept(e.getMessage() + "; the spool counts as full");
            link.request(ServiceRequests::spoolUnwritable);
        }
    }

    /** Runs once everything added so far is stored. */
    public void afterwards(Runnable task) {
        lane.execute(task);
    }

    /** What has been added so far. It must be read by a task that is put in the inbox before the next {@link #drop}. */
    public CompletableFuture<BatchLog.Contents> contents() {
        return CompletableFuture.supplyAsync(() -> log.contents(), lane);
    }

    public void drop(List<BatchSpan> kept) {
        lane.execute(() -> {
            BatchLog old = replaceLog();
            try {
                old.contents().forEach(kept, this::append);
            } catch (IOException e) {
                alarm.accept("spooled updates cannot be read back: " + e);
            }
            inbox.execute(old::close);
        });
    }
}
