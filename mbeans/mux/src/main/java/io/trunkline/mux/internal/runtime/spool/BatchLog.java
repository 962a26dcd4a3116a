package io.trunkline.mux.internal.runtime.spool;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import io.trunkline.mux.internal.wire.StreamId;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Batches in order: the first few in memory, the rest in a spool file. One thread at a time appends. */
public final class BatchLog implements AutoCloseable {
    private static final long MEMORY_BYTES = 128 << 10;

    /** What a log held at one time. Any thread can read it until the log is closed. */
    public record Contents(List<Spooled> first, @Nullable SpoolFile file, long onDisk, List<Spooled> last) {
        public void forEach(BatchRecords.Sink sink) throws IOException {
            for (Spooled spooled : first) {
                sink.accept(spooled);
            }
            if (file != null) {
                var in = new DataInputStream(file.input(0));
                for (long i = 0; i < onDisk; i++) {
                    sink.accept(requireNonNull(BatchRecords.read(in)));
                }
            }
            for (Spooled spooled : last) {
                sink.accept(spooled);
            }
        }

        /** Gives each batch of the spans once, each stream's in order. Batches that were stored late take another pass. */
        public void forEach(List<BatchSpan> spans, BatchRecords.Sink sink) throws IOException {
            Map<StreamId, Deque<BatchSpan>> due = new HashMap<>();
            spans.forEach(span -> due.computeIfAbsent(span.stream(), unused -> new ArrayDeque<>())
                    .add(span));
            var progress = new AtomicBoolean(true);
            while (!due.isEmpty()) {
                if (!progress.getAndSet(false)) {
                    throw new IOException(
                            "the spool lacks " + due.values().iterator().next().peek());
                }
                forEach(spooled -> {
                    if (takeIfNext(due, spooled)) {
                        progress.set(true);
                        sink.accept(spooled);
                    }
                });
            }
        }

        private static boolean takeIfNext(Map<StreamId, Deque<BatchSpan>> due, Spooled spooled) {
            Deque<BatchSpan> ofStream = due.get(spooled.stream());
            long number = spooled.batch().number();
            if (ofStream == null || ofStream.element().after() != number - 1) {
                return false;
            }
            BatchSpan span = ofStream.remove();
            if (number < span.through()) {
                ofStream.addFirst(new BatchSpan(span.stream(), number, span.through()));
            } else if (ofStream.isEmpty()) {
                due.remove(span.stream());
            }
            return true;
        }

        /** Writes them as {@link BatchRecords}. */
        public void copy(List<BatchSpan> spans, OutputStream out) throws IOException {
            forEach(spans, spooled -> BatchRecords.write(spooled, out));
            BatchRecords.writeEnd(out);
        }
    }

    private final Path directory;
    private final List<Spooled> first = new ArrayList<>();
    private final List<Spooled> unwritten = new ArrayList<>();
    private @Nullable SpoolFile file;
    private long onDisk;
    private long bytes;

    BatchLog(Path directory) {
        this.directory = directory;
    }

    long bytes() {
        return bytes;
    }

    /** Throws when the file first fails. That batch and all later ones are kept in memory. */
    void append(Spooled spooled) throws IOException {
        bytes += spooled.batch().weight();
        if (bytes <= MEMORY_BYTES) {
            first.add(spooled);
        } else if (!unwritten.isEmpty()) {
            unwritten.add(spooled);
        } else {
            try {
                if (file == null) {
                    file = new SpoolFile(directory);
                }
                BatchRecords.write(spooled, file.unbufferedOutput());
                onDisk++;
            } catch (IOException e) {
                unwritten.add(spooled);
                throw new IOException("cannot spool to " + directory + " (" + e + ")", e);
            }
        }
    }

    Contents contents() {
        return new Contents(List.copyOf(first), file, onDisk, List.copyOf(unwritten));
    }

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }
}
