package io.trunkline.journal.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** Reads entries on a thread of its own, in the order asked. */
final class Reader {
    /** Work for the reader's thread. */
    interface Task<T> {
        T run() throws IOException;
    }

    private final Catalog catalog;
    private final Input input = new Input();
    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> Threads.create("reader", work));

    Reader(Catalog catalog) {
        this.catalog = catalog;
    }

    /** To be called under the catalog's monitor, so that the files are released only after this read. */
    void read(Slice slice, CompletableFuture<List<Optional<byte[]>>> result) {
        catalog.locate(slice);
        submit(() -> bodies(slice), result);
    }

    void scan(long space, Journal.Visitor visitor) throws IOException {
        Slice slice = new Slice();
        slice.space = space;
        while (true) {
            List<byte[]> heads = call(() -> catalog.advance(slice) && slice.space == space ? heads(slice) : List.of());
            if (heads.isEmpty()) {
                return;
            }
            for (int i = 0; i < heads.size(); i++) {
                byte[] head = heads.get(i);
                int bodyBytes = slice.sizes[i] - Format.PUT_HEADER - head.length - Format.CHECKSUM;
                visitor.visit(slice.ids[i], ByteBuffer.wrap(head), bodyBytes);
            }
        }
    }

    /** Waits for the reads that may still need these segments, and closes their files. */
    void release(List<Segment> segments) throws IOException {
        call(() -> {
            for (Segment segment : segments) {
                input.release(segment.file);
            }
            return segments;
        });
    }

    /** Finishes the reads already asked for. */
    void close() throws IOException {
        thread.shutdown();
        Threads.uninterruptibly(() -> thread.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS));
        input.close();
    }

    private List<Optional<byte[]>> bodies(Slice slice) throws IOException {
        List<Optional<byte[]>> bodies = new ArrayList<>(slice.count);
        for (int i = 0, last = -1; i < slice.count; i++) {
            if (slice.locations[i] == 0) {
                bodies.add(Optional.empty());
                continue;
            }
            last = i > last ? Input.lastNeighbour(slice, i) : last;
            bodies.add(Optional.of(body(slice, i, Input.span(slice, i, last))));
        }
        return bodies;
    }

    private byte[] body(Slice slice, int i, int wanted) throws IOException {
        Path file = catalog.segment(Segment.keyOf(slice.locations[i])).file;
        int offset = Segment.offsetOf(slice.locations[i]);
        int start = Format.PUT_HEADER + headBytes(file, slice, i, wanted);
        ByteBuffer body = ByteBuffer.allocate(slice.sizes[i] - start - Format.CHECKSUM);
        if (!input.record(
                file,
                offset,
                slice.sizes[i],
                wanted,
                piece -> body.put(piece.position(body.position() == 0 ? start : 0)))) {
            throw damaged(file, slice, i);
        }
        return body.array();
    }

    /** Skips the checksums, which would mean reading every body again just after opening checked them. */
    private List<byte[]> heads(Slice slice) throws IOException {
        List<byte[]> heads = new ArrayList<>(slice.count);
        int longest = Format.PUT_HEADER + Journal.HEAD_BYTES;
        for (int i = 0, last = -1; i < slice.count; i++) {
            last = i > last ? Input.lastNeighbour(slice, i) : last;
            int wanted = Input.span(slice, i, last) - Math.max(0, slice.sizes[last] - longest);
            Path file = catalog.segment(Segment.keyOf(slice.locations[i])).file;
            byte[] head = new byte[headBytes(file, slice, i, wanted)];
            input.bytes(file, Segment.offsetOf(slice.locations[i]) + Format.PUT_HEADER, head.length, 0)
                    .get(head);
            heads.add(head);
        }
        return heads;
    }

    /** The length of an entry's head, having checked that the record is the one the index means. */
    private int headBytes(Path file, Slice slice, int i, int wanted) throws IOException {
        ByteBuffer fields = input.bytes(file, Segment.offsetOf(slice.locations[i]), Format.PUT_HEADER, wanted);
        int head = fields.get(1);
        int body = fields.getInt(2);
        if (head < 0
                || body < 0
                || Format.PUT_HEADER + head + body + Format.CHECKSUM != slice.sizes[i]
                || fields.getLong(6) != slice.space
                || fields.getLong(14) != slice.ids[i]) {
            throw damaged(file, slice, i);
        }
        return head;
    }

    static DamagedJournalException damaged(Path file, Slice slice, int i) {
        String problem = "entry " + slice.ids[i] + " in space " + slice.space + " fails its checksum";
        return new Damage(file, Segment.offsetOf(slice.locations[i]), problem).refusal();
    }

    private <T> T call(Task<T> task) throws IOException {
        CompletableFuture<T> result = new CompletableFuture<>();
        submit(task, result);
        return Threads.await(result);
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
