package io.trunkline.coordination.spi;

import io.trunkline.mux.spi.ordered.OrderedLogs;

/** A node's way to the voters' coordination. Whoever uses it must stop before its {@link CoordinationProvider} does. */
public interface NodeCoordination extends OrderedLogs {
    CoordinationScope newScope();
}
