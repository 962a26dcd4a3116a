package io.trunkline.broker.spi.runtime;

import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/**
 * What the stores of a catalog use of their node.
 *
 * @param lanes gives each new store the serial executor that it stays on
 */
public record CatalogResources(Supplier<ScheduledExecutorService> lanes, MemoryBudget memory, AccessGuard guard) {
    public static CatalogResources of(NodeRuntime node) {
        return new CatalogResources(() -> node.lanes().next(), node.memory(), node.guard());
    }
}
