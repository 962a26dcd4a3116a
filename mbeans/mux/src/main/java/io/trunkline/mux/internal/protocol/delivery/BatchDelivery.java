package io.trunkline.mux.internal.protocol.delivery;

import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;

/** A batch on its way to a service. It holds its sender's credit until {@code ServiceRequests.consumed}. */
public record BatchDelivery(InboundStream source, StreamBatch batch) {
    public StreamId stream() {
        return source.id;
    }
}
