package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.StreamId;

/** A batch on its way to a service. It holds its sender's credit until {@link ServiceRequests#consumed}. */
public final class Delivery {
    final Inbound source;
    private final Batch batch;

    Delivery(Inbound source, Batch batch) {
        this.source = source;
        this.batch = batch;
    }

    public StreamId stream() {
        return source.id;
    }

    public Batch batch() {
        return batch;
    }
}
