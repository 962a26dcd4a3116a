package io.trunkline.mux.internal.protocol.endpoint;

import io.trunkline.mux.internal.wire.StateHoldings;
import org.jspecify.annotations.Nullable;

/**
 * What a connection leaves for the service's next one on the same node.
 *
 * @param state describes a snapshot and the batches that go with it
 * @param handover says which hosts stayed, and has the batches that none of them confirmed; it is later than the snapshot
 * @param spoolBytes the size of the batches of both
 */
public record SavedHoldings(
        @Nullable StateHoldings state, @Nullable StateHoldings handover, long spoolBytes) {}
