package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.wire.Span;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Stores the multicasts that the core spools, on a lane of its own. Calls take effect in their order. */
final class ReplaySpool {
    /** How far the disk may fall behind before deliveries wait for it, and with them the senders. */
    private static final long MOST_QUEUED_BYTES = 8 << 20;

    private final Session session;
    private final Lane lane = Lane.serial();
    private final AtomicLong queuedBytes = new AtomicLong();

    // Owned by the lane.
    private BatchLog log;

    ReplaySpool(Session session) {
        this.session = session;
        log = new BatchLog(session.group.settings.spoolDirectory());
    }

    void add(Spooled spooled) {
        long queued = queuedBytes.addAndGet(spooled.batch().weight());
        lane.execute(() -> {
            append(spooled);
            queuedBytes.addAndGet(-spooled.batch().weight());
        });
        if (queued > MOST_QUEUED_BYTES) {
            CompletableFuture<Void> written = CompletableFuture.runAsync(() -> {}, lane);
            session.application.inbox.execute(written::join);
        }
    }

    /** Adds {@link BatchRecords}. If they cannot be read, the replay that needs them fails. */
    CompletableFuture<Void> addAll(InputStream records) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        BatchRecords.readAll(new DataInputStream(records), this::append);
                    } catch (IOException e) {
                        session.alarm("updates could not be added to the spool: " + e);
                    }
                },
                lane);
    }

    /** Takes over the batches of a connection that has ended, and leaves its spool empty. */
    void takeOver(ReplaySpool earlier) {
        BatchLog taken =
                CompletableFuture.supplyAsync(earlier::replaceLog, earlier.lane).join();
        lane.execute(() -> log = taken);
    }

    private BatchLog replaceLog() {
        BatchLog old = log;
        log = new BatchLog(session.group.settings.spoolDirectory());
        return old;
    }

    private void append(Spooled spooled) {
        try {
            log.append(spooled);
        } catch (IOException e) {
            session.alarm(e.getMessage() + "; the spool counts as full");
            session.request(ServiceRequests::spoolUnwritable);
        }
    }

    /** Runs once everything added so far is stored. */
    void afterwards(Runnable task) {
        lane.execute(task);
    }

    /** What has been added so far. It must be read by a task that is put in the inbox before the next {@link #drop}. */
    CompletableFuture<BatchLog.Contents> contents() {
        return CompletableFuture.supplyAsync(() -> log.contents(), lane);
    }

    void drop(List<Span> kept) {
        lane.execute(() -> {
            BatchLog old = replaceLog();
            try {
                old.contents().forEach(kept, this::append);
            } catch (IOException e) {
                session.alarm("spooled updates cannot be read back: " + e);
            }
            session.application.inbox.execute(old::close);
        });
    }
}
