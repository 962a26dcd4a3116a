package io.trunkline.journal.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Appends to the log on a thread of its own. Each round takes all that has been submitted, writes it, brings the index
 * up to date, and syncs once if anyone is waiting for that.
 */
final class Writer {
    static final int BUFFER_BYTES = 1 << 20;

    private static final long LAZY_SYNC_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private sealed interface Request {}

    private static final class Write implements Request {
        final List<Changes.Change> changes;
        final int recordBytes;
        final @Nullable CompletableFuture<Void> synced;
        int offset;

        Write(List<Changes.Change> changes, int recordBytes, @Nullable CompletableFuture<Void> synced) {
            this.changes = changes;
            this.recordBytes = recordBytes;
            this.synced = synced;
        }
    }

    /** Passes through here so that it sees exactly the changes before it. */
    private record Read(Slice slice, CompletableFuture<List<Optional<byte[]>>> result) implements Request {}

    private record Roll(CompletableFuture<Void> done) implements Request {}

    private final Disk disk;
    private final Path directory;
    private final int segmentBytes;
    private final Catalog catalog;
    private final Health health;
    private final Reader reader;
    private final Thread thread = Threads.create("writer", this::run);
    private final AtomicLong syncs = new AtomicLong();
    private volatile long syncedLocation;

    // Guarded by this.
    private List<Request> submitted = new ArrayList<>();
    private boolean waiting;
    private boolean closed;

    // The writer thread's.
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private Segment segment;
    private Output output;
    private int indexed;
    private boolean dirty;
    private long syncDueNanos;
    private boolean markDue;
    private long bytesSinceLook;

    /** Continues the catalog's active segment, cutting off whatever lies beyond its length. */
    Writer(Disk disk, int segmentBytes, Catalog catalog, int salt, Health health, Reader reader, Path directory)
            throws IOException {
        this.disk = disk;
        this.directory = directory;
        this.segmentBytes = segmentBytes;
        this.catalog = catalog;
        this.health = health;
        this.reader = reader;
        segment = catalog.active();
        if (segment.length < Format.FILE_HEADER) {
            output = startSegment(disk, directory, segment, buffer);
        } else {
            output = Output.resume(disk, segment.file, salt, segment.length, buffer);
        }
        syncedLocation = segment.location(segment.length);
    }

    /** Creates an empty log segment that survives a power cut. */
    static Output startSegment(Disk disk, Path directory, Segment segment, ByteBuffer buffer) throws IOException {
        Output started = Output.create(disk, segment.file, segment.key, buffer);
        try {
            started.sync();
            disk.syncDirectory(directory);
        } catch (IOException e) {
            started.close();
            throw e;
        }
        segment.length = started.length();
        return started;
    }

    void start() {
        thread.start();
    }

    long syncs() {
        return syncs.get();
    }

    void write(List<Changes.Change> changes, int recordBytes, @Nullable CompletableFuture<Void> synced) {
        submit(new Write(changes, recordBytes, synced));
    }

    void read(Slice slice, CompletableFuture<List<Optional<byte[]>>> result) {
        submit(new Read(slice, result));
    }

    /** Waits until everything submitted is synced, and returns a location at or after its end. */
    long sync() throws IOException {
        CompletableFuture<Void> done = new CompletableFuture<>();
        write(List.of(), 0, done);
        Threads.await(done);
        return syncedLocation;
    }

    /** Ends the active segment, so that it can be reclaimed. */
    void roll() throws IOException {
        CompletableFuture<Void> done = new CompletableFuture<>();
        submit(new Roll(done));
        Threads.await(done);
    }

    void close() throws IOException {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        Threads.uninterruptibly(thread::join);
        output.close();
    }

    private void submit(Request request) {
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
        IOException refusal = new IOException("the journal in " + directory + " is closed");
        if (request instanceof Read read) {
            read.result.completeExceptionally(refusal);
        } else {
            answer(request, refusal);
        }
    }

    private void run() {
        for (boolean last = false; !last; ) {
            List<Request> group;
            synchronized (this) {
                awaitWork();
                group = submitted;
                submitted = new ArrayList<>();
                last = closed;
            }
            indexed = 0;
            try {
                if (health.failure() == null) {
                    writeGroup(group, last);
                }
            } catch (IOException | RuntimeException | Error e) {
                health.fail(e);
            }
            finish(group);
        }
    }

    private void awaitWork() {
        while (submitted.isEmpty() && !closed && !markDue) {
            long nanos = dirty ? syncDueNanos - System.nanoTime() : Long.MAX_VALUE;
            if (nanos <= 0) {
                break;
            }
            waiting = true;
            try {
                wait(dirty ? nanos / 1_000_000 + 1 : 0);
            } catch (InterruptedException e) {
                health.fail(e);
                break;
            }
        }
        waiting = false;
    }

    private void writeGroup(List<Request> group, boolean last) throws IOException {
        boolean awaited = last;
        for (int i = 0; i < group.size(); i++) {
            Request request = group.get(i);
            if (request instanceof Write write) {
                awaited |= write.synced != null;
                if (write.recordBytes > 0) {
                    if (output.length() + Format.BATCH_HEADER + write.recordBytes > segmentBytes) {
                        nextSegment(group, i);
                    }
                    encode(write);
                }
            } else if (request instanceof Roll) {
                nextSegment(group, i);
            }
        }
        mark();
        index(group, group.size());
        if (dirty && (awaited || System.nanoTime() - syncDueNanos >= 0)) {
            sync(output);
            syncedLocation = segment.location(output.length());
            markDue = true;
        }
        if (last && markDue) {
            mark();
            sync(output);
        }
    }

    /** Records the last sync, if no batch has, so that damage to what it covered is not taken for a torn tail. */
    private void mark() throws IOException {
        if (markDue) {
            output.header(Format.BATCH, 0);
            markDue = false;
        }
    }

    private void encode(Write write) throws IOException {
        if (!dirty) {
            dirty = true;
            syncDueNanos = System.nanoTime() + LAZY_SYNC_NANOS;
        }
        markDue = false;
        output.header(Format.BATCH, write.recordBytes);
        write.offset = output.length();
        for (Changes.Change change : write.changes) {
            if (change instanceof Changes.Put put) {
                output.put(put);
            } else if (change instanceof Changes.Remove remove) {
                output.remove(remove);
            }
        }
        bytesSinceLook += Format.BATCH_HEADER + write.recordBytes;
        if (bytesSinceLook > health.lookEveryBytes()) {
            bytesSinceLook = 0;
            output.flush();
            health.look();
        }
    }

    /** Writes out the requests before this one, and only then lets the index point at them. */
    private void index(List<Request> group, int end) throws IOException {
        output.flush();
        synchronized (catalog) {
            segment.length = output.length();
            for (; indexed < end; indexed++) {
                Request request = group.get(indexed);
                if (request instanceof Write write) {
                    apply(write);
                } else if (request instanceof Read read) {
                    reader.read(read.slice, read.result);
                }
            }
        }
    }

    private void apply(Write write) {
        int offset = write.offset;
        for (Changes.Change change : write.changes) {
            if (change instanceof Changes.Put put) {
                int size = (int) Format.putBytes(put);
                catalog.put(put.space, put.id, segment, offset, size);
                offset += size;
            } else if (change instanceof Changes.Remove remove) {
                catalog.remove(remove.space(), remove.first(), remove.last());
                offset += Format.REMOVE_BYTES;
            }
        }
    }

    private void nextSegment(List<Request> group, int end) throws IOException {
        if (output.length() == Format.FILE_HEADER) {
            return;
        }
        index(group, end);
        Segment next = Segment.log(directory, Math.incrementExact(segment.key));
        try (Output full = output) {
            output = startSegment(disk, directory, next, buffer);
            full.header(Format.SEAL, 0);
            sync(full);
            synchronized (catalog) {
                segment.length = full.length();
                catalog.add(next);
            }
        }
        segment = next;
        syncedLocation = next.location(Format.FILE_HEADER);
        markDue = false;
    }

    private void sync(Output target) throws IOException {
        target.sync();
        syncs.incrementAndGet();
        dirty = false;
    }

    private void finish(List<Request> group) {
        IOException failure = health.failure();
        if (failure != null) {
            dirty = false;
            markDue = false;
        }
        for (int i = 0; i < group.size(); i++) {
            if (!(group.get(i) instanceof Read read)) {
                answer(group.get(i), failure);
            } else if (i >= indexed) {
                synchronized (catalog) {
                    reader.read(read.slice, read.result);
                }
            }
        }
    }

    private static void answer(Request request, @Nullable IOException failure) {
        CompletableFuture<Void> future =
                request instanceof Write write ? write.synced : request instanceof Roll roll ? roll.done : null;
        if (future != null && failure != null) {
            future.completeExceptionally(failure);
        } else if (future != null) {
            future.complete(null);
        }
    }
}
