package io.trunkline.mux.internal.protocol.state;

import io.trunkline.mux.internal.protocol.endpoint.StateEndpoint;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jgroups.util.ByteArray;

/** The index of the multicasts that the {@link StateEndpoint} keeps so that they can be replayed. */
public final class SpoolIndex {
    /** About what the endpoint stores with each payload. */
    private static final long RECORD_BYTES = 48;

    private static final ByteArray NOTHING = new ByteArray(new byte[0]);

    private final StreamId own;
    private final StateEndpoint endpoint;
    private final Consumer<BiConsumer<StreamId, StreamBatch>> unstable;
    private BatchSpans spans = new BatchSpans();
    private long bytes;

    /** What came from a file or a download. The hosts that are present may not have it. */
    private final List<BatchSpan> included = new ArrayList<>();

    private long othersBytes;
    private boolean on;
    private boolean unwritable;

    /** @param unstable lists the batches that some host may not have received */
    public SpoolIndex(StreamId own, StateEndpoint endpoint, Consumer<BiConsumer<StreamId, StreamBatch>> unstable) {
        this.own = own;
        this.endpoint = endpoint;
        this.unstable = unstable;
    }

    public void start() {
        if (!on) {
            on = true;
            unstable.accept(this::add);
        }
    }

    /** An out-of-band batch is no update, and only keeps its number's place. */
    public void add(StreamId stream, StreamBatch batch) {
        if (on && !spans.contains(stream, batch.number())) {
            StreamBatch kept = batch.outOfBand() ? new StreamBatch(batch.number(), true, 0, NOTHING) : batch;
            spans.add(new BatchSpan(stream, batch.number() - 1, batch.number()));
            long size = RECORD_BYTES + kept.payload().getLength();
            bytes += size;
            othersBytes += stream.equals(own) ? 0 : size;
            endpoint.spool(stream, kept);
        }
    }

    /** Notes batches that the endpoint adds from a download or a file. */
    public void include(List<BatchSpan> added, long addedBytes) {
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
    public long othersBytes() {
        return othersBytes;
    }

    public void dropOthers() {
        List<BatchSpan> kept = new ArrayList<>(included);
        spans.list().stream().filter(span -> span.stream().equals(own)).forEach(kept::add);
        keepOnly(kept, bytes - othersBytes);
    }

    private void keepOnly(List<BatchSpan> kept, long keptBytes) {
        spans = BatchSpans.of(kept);
        bytes = keptBytes;
        othersBytes = 0;
        unwritable = false;
        endpoint.dropSpool(spans.list());
    }

    /** The endpoint keeps what it cannot write in memory, so the spool counts as full. */
    public void cannotWrite() {
        unwritable = on;
    }

    public boolean isOn() {
        return on;
    }

    public boolean exceeds(long boundBytes) {
        return unwritable || bytes > boundBytes;
    }

    public long bytes() {
        return bytes;
    }

    public BatchSpans spans() {
        return spans;
    }
}
