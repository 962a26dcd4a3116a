package io.trunkline.journal.internal.log;

import static java.util.Objects.requireNonNull;

import io.trunkline.journal.internal.index.IndexSlice;
import io.trunkline.journal.internal.segment.DamageLog;
import io.trunkline.journal.internal.segment.DamagedPut;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.internal.segment.SegmentCatalog;
import io.trunkline.journal.internal.segment.SegmentInput;
import io.trunkline.journal.spi.DamagedJournalException;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads entries on a thread of its own, in the order asked. */
public final class JournalReader {
    /** Work for the reader's thread. */
    interface Task<T> {
        T run() throws IOException;
    }

    static final Map<Long, Optional<byte[]>> ALL_ON_DISK = Map.of();

    /** One of the two is null. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Head(byte @Nullable [] bytes, @Nullable DamagedJournalException damage) {}

    private final SegmentCatalog catalog;
    private final DamageLog damageLog;
    private final SegmentInput input = new SegmentInput();
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(work -> JournalThreads.create("reader", work));

    public JournalReader(SegmentCatalog catalog, DamageLog damageLog) {
        this.catalog = catalog;
        this.damageLog = damageLog;
    }

    /**
     * To be called under the catalog's monitor, so that the files are released only after this read.
     *
     * @param inMemory the answers for the ids that are not to be looked for on disk
     */
    void read(WriterRequest.Read read, Map<Long, Optional<byte[]>> inMemory) {
        IndexSlice slice = read.slice();
        catalog.locate(slice);
        for (int i = 0; !inMemory.isEmpty() && i < slice.count; i++) {
            slice.locations[i] = inMemory.containsKey(slice.ids[i]) ? 0 : slice.locations[i];
        }
        submit(() -> bodies(slice, inMemory), read.answer());
    }

    public void scan(long space, Journal.Visitor visitor) throws IOException {
        IndexSlice slice = new IndexSlice();
        slice.space = space;
        while (true) {
            List<Head> heads = call(() -> catalog.advance(slice) && slice.space == space ? heads(slice) : List.of());
            if (heads.isEmpty()) {
                return;
            }
            for (int i = 0; i < heads.size(); i++) {
                byte[] head = heads.get(i).bytes();
                if (head == null) {
                    visitor.damaged(slice.ids[i], requireNonNull(heads.get(i).damage()));
                } else {
                    int bodyBytes = slice.sizes[i] - JournalFormat.EMPTY_PUT_BYTES - head.length;
                    visitor.visit(slice.ids[i], ByteBuffer.wrap(head), bodyBytes);
                }
            }
        }
    }

    /** Waits for the reads that may still need these segments, and closes their files. */
    public void release(List<Segment> segments) throws IOException {
        call(() -> {
            for (Segment segment : segments) {
                input.release(segment.file);
            }
            return segments;
        });
    }

    /** Finishes the reads already asked for. */
    public void close() throws IOException {
        thread.shutdown();
        JournalThreads.uninterruptibly(() -> thread.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS));
        input.close();
    }

    private List<Optional<byte[]>> bodies(IndexSlice slice, Map<Long, Optional<byte[]>> inMemory) throws IOException {
        long synced = catalog.synced;
        List<Optional<byte[]>> bodies = new ArrayList<>(slice.count);
        for (int i = 0, last = -1; i < slice.count; i++) {
            if (slice.locations[i] == 0) {
                bodies.add(inMemory.getOrDefault(slice.ids[i], Optional.empty()).map(byte[]::clone));
                continue;
            }
            last = i > last ? SegmentInput.lastNeighbour(slice, i) : last;
            try {
                bodies.add(Optional.of(body(slice, i, SegmentInput.span(slice, i, last))));
            } catch (DamagedJournalException e) {
                throw report(slice, i, synced);
            }
        }
        return bodies;
    }

    private byte[] body(IndexSlice slice, int i, int wanted) throws IOException {
        Path file = catalog.segment(Segment.keyOf(slice.locations[i])).file;
        int start = JournalFormat.PUT_HEADER + headBytes(file, slice, i, wanted);
        ByteBuffer body = ByteBuffer.allocate(slice.sizes[i] - start - JournalFormat.CHECKSUM);
        input.checked(file, slice, i, wanted, piece -> body.put(piece.position(body.position() == 0 ? start : 0)));
        return body.array();
    }

    private List<Head> heads(IndexSlice slice) throws IOException {
        long synced = catalog.synced;
        List<Head> heads = new ArrayList<>(slice.count);
        for (int i = 0, last = -1; i < slice.count; i++) {
            last = i > last ? SegmentInput.lastNeighbour(slice, i) : last;
            try {
                heads.add(new Head(head(slice, i, SegmentInput.span(slice, i, last)), null));
            } catch (DamagedJournalException e) {
                heads.add(new Head(null, report(slice, i, synced)));
            }
        }
        return heads;
    }

    /** A large body is not read for its checksum, unless it is known to be damaged. Opening has checked it. */
    private byte[] head(IndexSlice slice, int i, int wanted) throws IOException {
        Segment segment = catalog.segment(Segment.keyOf(slice.locations[i]));
        boolean checks = slice.sizes[i] <= SegmentInput.WINDOW_BYTES || damageLog.affects(segment);
        byte[] head = new byte
                [headBytes(segment.file, slice, i, checks ? wanted : JournalFormat.PUT_HEADER + Journal.HEAD_BYTES)];
        input.bytes(segment.file, Segment.offsetOf(slice.locations[i]) + JournalFormat.PUT_HEADER, head.length, 0)
                .get(head);
        if (checks) {
            input.checked(segment.file, slice, i, wanted, piece -> {});
        }
        return head;
    }

    /** The length of an entry's head, having checked that the record is the one the index means. */
    private int headBytes(Path file, IndexSlice slice, int i, int wanted) throws IOException {
        ByteBuffer fields = input.bytes(file, Segment.offsetOf(slice.locations[i]), JournalFormat.PUT_HEADER, wanted);
        if (JournalFormat.putSize(fields) != slice.sizes[i]
                || fields.getLong(6) != slice.space
                || fields.getLong(14) != slice.ids[i]) {
            throw DamagedPut.of(file, slice, i).refusal();
        }
        return fields.get(1);
    }

    /** A record beyond what was synced is not damaged: a sync has failed, and the writer will write it again. */
    private DamagedJournalException report(IndexSlice slice, int i, long synced) throws IOException {
        Path file = catalog.segment(Segment.keyOf(slice.locations[i])).file;
        input.release(file);
        if (slice.locations[i] >= synced) {
            throw new IOException("the disk has not kept a recent write to " + file + "; try again");
        }
        return damageLog.report(DamagedPut.of(file, slice, i));
    }

    private <T> T call(Task<T> task) throws IOException {
        CompletableFuture<T> result = new CompletableFuture<>();
        submit(task, result);
        return JournalThreads.await(result);
    }

    private <T> void submit(Task<T> task, CompletableFuture<T> result) {
        try {
            thread.execute(() -> {
                try {
                    result.complete(task.run());
                } catch (IOException e) {
                    result.completeExceptionally(e);
                } catch (RuntimeException | Error e) {
                    result.completeExceptionally(new IOException("the journal could not read: " + e, e));
                }
            });
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(new IOException("the journal is closed", e));
        }
    }
}
