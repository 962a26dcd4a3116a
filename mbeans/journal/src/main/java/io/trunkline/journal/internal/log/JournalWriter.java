package io.trunkline.journal.internal.log;

import io.trunkline.journal.internal.disk.DiskHealth;
import io.trunkline.journal.internal.index.IndexSlice;
import io.trunkline.journal.internal.log.WriterRequest.Read;
import io.trunkline.journal.internal.log.WriterRequest.Sync;
import io.trunkline.journal.internal.log.WriterRequest.Write;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.SegmentCatalog;
import io.trunkline.journal.spi.Changes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Appends to the log on a thread of its own. Each round takes all that has been submitted, writes it, brings the index
 * up to date, and syncs once if anyone is waiting for that. It keeps each request until it is synced, and after a failure
 * writes them all again until that succeeds.
 */
public final class JournalWriter {
    private static final long LAZY_SYNC_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long FIRST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long LONGEST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Bounds the heap that appended changes take while they wait for their sync. */
    private static final int MOST_UNSYNCED_BYTES = 8 << 20;

    /** Takes the place of a read that has been passed on. */
    private static final Write NOTHING = new Write(List.of(), 0, null);

    private final ActiveLog log;
    private final Path directory;
    private final SegmentCatalog catalog;
    private final DiskHealth health;
    private final JournalReader reader;
    private final Thread thread = JournalThreads.create("writer", this::run);

    // Guarded by this.
    private List<WriterRequest> submitted = new ArrayList<>();
    private boolean waiting;
    private boolean closed;

    // The writer thread's. Of the unsynced requests, the first are in the log, and the first of those in the index.
    private final List<WriterRequest> unsynced = new ArrayList<>();
    private int written;
    private int indexed;
    private long unsyncedBytes;
    private long bytesSinceLook;

    /** Of the next sync, or the next retry. */
    private long dueNanos;

    /** 0 while the disk works. */
    private long retryNanos;

    public JournalWriter(
            ActiveLog log, Path directory, SegmentCatalog catalog, DiskHealth health, JournalReader reader) {
        this.log = log;
        this.directory = directory;
        this.catalog = catalog;
        this.health = health;
        this.reader = reader;
    }

    public void start() {
        thread.start();
    }

    public long syncs() {
        return log.syncs();
    }

    /** Waits until everything submitted is synced, and returns a location at or after its end. */
    public long sync() throws IOException {
        await(new Sync(false, new CompletableFuture<>()));
        return catalog.synced;
    }

    /** Ends the active segment, so that it can be reclaimed. */
    public void roll() throws IOException {
        await(new Sync(true, new CompletableFuture<>()));
    }

    private void await(Sync request) throws IOException {
        submit(request);
        JournalThreads.await(request.answer());
    }

    /** Waits until the index has everything submitted, or the disk has failed. */
    public void awaitIndexed() throws IOException {
        synchronized (this) {
            if (waiting) {
                return;
            }
        }
        Read read = new Read(new IndexSlice(0, new long[0]), new CompletableFuture<>());
        submit(read);
        JournalThreads.await(read.answer());
    }

    public void close() throws IOException {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        JournalThreads.uninterruptibly(thread::join);
        log.close();
    }

    public void submit(WriterRequest request) {
        synchronized (this) {
            if (!closed) {
                submitted.add(request);
                if (waiting) {
                    waiting = false;
                    notifyAll();
                }
                return;
            }
        }
        fail(request, closure());
    }

    private IOException closure() {
        IOException failure = health.failure();
        return failure != null ? failure : new IOException("the journal in " + directory + " is closed");
    }

    private void run() {
        try {
            for (boolean last = false; !last; ) {
                int known = unsynced.size();
                synchronized (this) {
                    awaitWork();
                    unsynced.addAll(submitted);
                    submitted = new ArrayList<>();
                    last = closed;
                }
                round(known, last);
            }
        } catch (RuntimeException | Error e) {
            // The index may be half changed, so only opening the journal again helps.
            health.failForGood(e);
            throw e;
        } finally {
            synchronized (this) {
                closed = true;
                unsynced.addAll(submitted);
            }
            IOException closure = closure();
            unsynced.forEach(request -> fail(request, closure));
        }
    }

    private void awaitWork() {
        boolean timed = unsyncedBytes > 0 || retryNanos > 0;
        while (submitted.isEmpty() && !closed && (retryNanos > 0 || !log.isMarkDue())) {
            long nanos = timed ? dueNanos - System.nanoTime() : Long.MAX_VALUE;
            if (nanos <= 0) {
                break;
            }
            waiting = true;
            try {
                wait(timed ? nanos / 1_000_000 + 1 : 0);
            } catch (InterruptedException e) {
                throw new IllegalStateException("the journal's writer was interrupted", e);
            }
        }
        waiting = false;
    }

    /** The requests from {@code firstNew} on have just arrived. */
    private void round(int firstNew, boolean last) {
        if (retryNanos > 0) {
            answerWhileFailing(firstNew);
            if (!last && System.nanoTime() - dueNanos < 0) {
                return;
            }
        }
        try {
            health.beginStep();
            if (retryNanos > 0) {
                written = 0;
                unsyncedBytes = 0;
                log.rewind();
            }
            write(last);
        } catch (IOException e) {
            retryLater(e);
        } finally {
            health.endSteps();
        }
    }

    private void write(boolean last) throws IOException {
        boolean awaited = last;
        for (; written < unsynced.size(); written++) {
            WriterRequest request = unsynced.get(written);
            awaited |= !(request instanceof Read) && request.answer() != null;
            if (request instanceof Write write && write.recordBytes > 0) {
                append(write);
            } else if (request instanceof Sync sync && sync.rolls()) {
                rollBeforeNext();
            }
        }
        log.mark();
        index();
        if (retryNanos > 0
                || unsyncedBytes > MOST_UNSYNCED_BYTES
                || (unsyncedBytes > 0 && (awaited || System.nanoTime() - dueNanos >= 0))) {
            health.beginStep();
            log.sync();
            unsyncedBytes = 0;
        }
        if (last && log.isMarkDue()) {
            log.mark();
            log.sync();
        }
        if (retryNanos > 0) {
            retryNanos = 0;
            health.recover();
        }
        if (unsyncedBytes == 0) {
            completeWritten();
        }
    }

    private void append(Write write) throws IOException {
        if (!log.hasRoomFor(write.recordBytes)) {
            rollBeforeNext();
        }
        if (unsyncedBytes == 0) {
            dueNanos = System.nanoTime() + LAZY_SYNC_NANOS;
        }
        write.offset = log.append(write.changes, write.recordBytes);
        unsyncedBytes += JournalFormat.BATCH_HEADER + write.recordBytes;
        bytesSinceLook += JournalFormat.BATCH_HEADER + write.recordBytes;
        if (bytesSinceLook > health.lookEveryBytes()) {
            bytesSinceLook = 0;
            log.flush();
            health.look();
            health.beginStep();
        }
    }

    private void rollBeforeNext() throws IOException {
        if (!log.isEmpty()) {
            index();
            health.beginStep();
            log.roll();
            unsyncedBytes = 0;
            completeWritten();
        }
    }

    /** Writes out the requests that are in the log, and only then lets the index point at them. */
    private void index() throws IOException {
        int length = log.flush();
        synchronized (catalog) {
            log.segment().length = length;
            for (; indexed < written; indexed++) {
                WriterRequest request = unsynced.get(indexed);
                if (request instanceof Write write) {
                    apply(write);
                } else if (request instanceof Read read) {
                    reader.read(read, JournalReader.ALL_ON_DISK);
                    unsynced.set(indexed, NOTHING);
                }
            }
        }
    }

    private void apply(Write write) {
        int offset = write.offset;
        for (Changes.Change change : write.changes) {
            if (change instanceof Changes.Put put) {
                int size = (int) JournalFormat.putBytes(put);
                catalog.put(put.space, put.id, log.segment(), offset, size);
                offset += size;
            } else if (change instanceof Changes.Remove remove) {
                catalog.remove(remove.space(), remove.first(), remove.last());
                offset += JournalFormat.REMOVE_BYTES;
            }
        }
    }

    /** Due once all that is in the log is synced. */
    private void completeWritten() {
        List<WriterRequest> synced = unsynced.subList(0, written);
        for (WriterRequest request : synced) {
            CompletableFuture<?> answer = request.answer();
            if (answer != null) {
                answer.complete(null);
            }
        }
        synced.clear();
        written = 0;
        indexed = 0;
    }

    private void retryLater(IOException cause) {
        IOException failure = health.fail(cause);
        if (retryNanos == 0) {
            answerWhileFailing(indexed);
            unsynced.forEach(request -> fail(request, failure));
        }
        retryNanos = Math.min(LONGEST_RETRY_NANOS, Math.max(FIRST_RETRY_NANOS, 2 * retryNanos));
        dueNanos = System.nanoTime() + retryNanos;
    }

    /** Reads take what is not synced from memory, since the file may lack it. */
    private void answerWhileFailing(int first) {
        for (int i = first; i < unsynced.size(); i++) {
            WriterRequest request = unsynced.get(i);
            if (request instanceof Read read) {
                try {
                    var changed = changedBefore(i, read.slice());
                    synchronized (catalog) {
                        reader.read(read, changed);
                    }
                } catch (IOException e) {
                    fail(read, e);
                }
                unsynced.set(i, NOTHING);
            } else if (request instanceof Sync) {
                fail(request, closure());
            }
        }
    }

    /** The bodies that the first unsynced requests give to a slice's ids, or take from them. */
    private NavigableMap<Long, Optional<byte[]>> changedBefore(int end, IndexSlice slice) throws IOException {
        NavigableMap<Long, Optional<byte[]>> wanted = new TreeMap<>();
        Arrays.stream(slice.ids).forEach(id -> wanted.put(id, Optional.empty()));
        NavigableMap<Long, Optional<byte[]>> changed = new TreeMap<>();
        for (WriterRequest request : unsynced.subList(0, end)) {
            for (Changes.Change change : request instanceof Write write ? write.changes : NOTHING.changes) {
                if (change instanceof Changes.Put put && put.space == slice.space && wanted.containsKey(put.id)) {
                    changed.put(put.id, Optional.of(put.readBody()));
                } else if (change instanceof Changes.Remove gone
                        && gone.space() == slice.space
                        && gone.first() <= gone.last()) {
                    changed.putAll(wanted.subMap(gone.first(), true, gone.last(), true));
                }
            }
        }
        return changed;
    }

    private static void fail(WriterRequest request, IOException failure) {
        CompletableFuture<?> answer = request.answer();
        if (answer != null) {
            answer.completeExceptionally(failure);
        }
    }
}
