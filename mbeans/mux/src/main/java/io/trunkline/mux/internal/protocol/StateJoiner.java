package io.trunkline.mux.internal.protocol;

import java.util.function.BooleanSupplier;

/** One connection of a service, as far as fetching its state or its missing updates needs it. */
record StateJoiner(
        String id,
        StateEndpoint endpoint,
        Replica replica,
        Receivers receivers,
        Lineages lineages,
        Reconciler reconciler,
        BooleanSupplier connected,
        BooleanSupplier restoring,
        BooleanSupplier departing) {}
