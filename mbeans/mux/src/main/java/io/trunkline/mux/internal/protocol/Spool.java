package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.Span;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jgroups.util.ByteArray;

/** The index of the multicasts that the {@link StateEndpoint} keeps so that they can be replayed. */
final class Spool {
    /** About what the endpoint stores with each payload. */
    private static final long RECORD_BYTES = 48;

    private static final ByteArray NOTHING = new ByteArray(new byte[0]);

    private final StreamId own;
    private final StateEndpoint endpoint;
    private final Consumer<BiConsumer<StreamId, Batch>> unstable;
    private Spans spans = new Spans();
    private long bytes;

    /** What came from a file or a download. The hosts that are present may not have it. */
    private final List<Span> included = new ArrayList<>();

    private long othersBytes;
    private boolean on;
    private boolean unwritable;

    /** @param unstable lists the batches that some host may not have received */
    Spool(StreamId own, StateEndpoint endpoint, Consumer<BiConsumer<StreamId, Batch>> unstable) {
        this.own = own;
        this.endpoint = endpoint;
        this.unstable = unstable;
    }

    void start() {
        if (!on) {
            on = true;
            unstable.accept(this::add);
        }
    }

    /** An out-of-band batch is no update, and only keeps its number's place. */
    void add(StreamId stream, Batch batch) {
        if (on && !spans.contains(stream, batch.number())) {
            Batch kept = batch.outOfBand() ? new Batch(batch.number(), true, 0, NOTHING) : batch;
            spans.add(new Span(stream, batch.number() - 1, batch.number()));
            long size = RECORD_BYTES + kept.payload().getLength();
            bytes += size;
            othersBytes += stream.equals(own) ? 0 : size;
            endpoint.spool(stream, kept);
        }
    }

    /** Notes batches that the endpoint adds from a download or a file. */
    void include(List<Span> added, long addedBytes) {
        start();
        added.forEach(spans::add);
        included.addAll(added);
        bytes += addedBytes;
    }

    void drop() {
        included.clear();
        keepOnly(List.of(), 0);
        on = false;
    }

    /** The size of what arrived from other hosts, which have it in their states. */
    long othersBytes() {
        return othersBytes;
    }

    void dropOthers() {
        List<Span> kept = new ArrayList<>(included);
        spans.list().stream().filter(span -> span.stream().equals(own)).forEach(kept::add);
        keepOnly(kept, bytes - othersBytes);
    }

    private void keepOnly(List<Span> kept, long keptBytes) {
        spans = Spans.of(kept);
        bytes = keptBytes;
        othersBytes = 0;
        unwritable = false;
        endpoint.dropSpool(spans.list());
    }

    /** The endpoint keeps what it cannot write in memory, so the spool counts as full. */
    void cannotWrite() {
        unwritable = on;
    }

    boolean isOn() {
        return on;
    }

    boolean exceeds(long boundBytes) {
        return unwritable || bytes > boundBytes;
    }

    long bytes() {
        return bytes;
    }

    Spans spans() {
        return spans;
    }
}
