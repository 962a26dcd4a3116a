package io.trunkline.mux.internal.protocol.delivery;

import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;

/** A batch on its way to a service. It holds its sender's credit until {@code ServiceRequests.consumed}. */
public final class BatchDelivery {
    final InboundStream source;
    private final StreamBatch batch;

    BatchDelivery(InboundStream source, StreamBatch batch) {
        this.source = source;
        this.batch = batch;
    }

    public StreamId stream() {
        return source.id;
    }

    public StreamBatch batch() {
        return batch;
    }
}
