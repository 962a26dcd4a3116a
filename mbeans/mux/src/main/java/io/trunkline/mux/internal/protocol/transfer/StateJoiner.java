package io.trunkline.mux.internal.protocol.transfer;

import io.trunkline.mux.internal.protocol.delivery.StreamReceivers;
import io.trunkline.mux.internal.protocol.endpoint.StateEndpoint;
import io.trunkline.mux.internal.protocol.merge.StateLineages;
import io.trunkline.mux.internal.protocol.merge.StateReconciler;
import io.trunkline.mux.internal.protocol.state.ServiceReplica;
import java.util.function.BooleanSupplier;

/** One connection of a service, as far as fetching its state or its missing updates needs it. */
public record StateJoiner(
        String id,
        StateEndpoint endpoint,
        ServiceReplica replica,
        StreamReceivers receivers,
        StateLineages lineages,
        StateReconciler reconciler,
        BooleanSupplier connected,
        BooleanSupplier restoring,
        BooleanSupplier departing) {}
