package io.trunkline.mux.internal.protocol.endpoint;

import org.jspecify.annotations.Nullable;

/**
 * What a connection that tracked state leaves behind.
 *
 * @param toStore its snapshot is the checkpoint if there is one, else the state after the deliveries so far
 * @param inMemory describes the application's state after those deliveries, for a connection that goes on with it; null if
 *     it has none that can be trusted
 */
public record FinalState(SavedHoldings toStore, @Nullable SavedHoldings inMemory) {}
