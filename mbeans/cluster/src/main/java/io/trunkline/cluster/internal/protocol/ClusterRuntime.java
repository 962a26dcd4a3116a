package io.trunkline.cluster.internal.protocol;

import io.trunkline.broker.spi.runtime.BlockingWorker;
import io.trunkline.broker.spi.runtime.CatalogResources;
import io.trunkline.broker.spi.runtime.StoreClock;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.security.SecureRandom;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiFunction;

/**
 * The clock, randomness, threads and memory of a gateway and a leader. They take none of these from anywhere else, so a
 * simulation can supply its own.
 *
 * @param workers makes, by the name of their job and their number, threads that may block
 */
public record ClusterRuntime(
        StoreClock clock,
        Random random,
        CatalogResources resources,
        int lanes,
        BiFunction<String, Integer, ExecutorService> workers) {
    public static ClusterRuntime of(NodeRuntime node) {
        return new ClusterRuntime(
                System::currentTimeMillis,
                new SecureRandom(),
                CatalogResources.of(node),
                node.lanes().count(),
                BlockingWorker::pool);
    }

    public ScheduledExecutorService nextLane() {
        return resources.lanes().get();
    }

    public MemoryBudget memory() {
        return resources.memory();
    }

    public BlockingWorker newWorker(String job) {
        return new BlockingWorker(workers.apply(job, 1));
    }
}
