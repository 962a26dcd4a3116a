package io.trunkline.broker.internal.jmx;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import java.util.List;

/** All stores' figures at once, as {@code trunkline:type=StoreMetrics}. Asking each MBean costs a hand-off a store. */
@Description("Reads the figures of all stores and subscriptions in one call, for monitoring")
public interface StoreMetricsMXBean {
    String NAME = "trunkline:type=StoreMetrics";

    /**
     * A store.
     *
     * @param kind channel or queue
     * @param largestBacklog that of the consumer which is furthest behind
     */
    record StoreRow(
            String name,
            String kind,
            long depth,
            long capacity,
            long storedBytes,
            long memoryBytes,
            long published,
            long refused,
            long delivered,
            long lost,
            long deadDropped,
            int publishers,
            int consumers,
            long largestBacklog) {}

    /** A durable or shared subscription. */
    record SubscriptionRow(String channel, String client, String name, boolean durable, long backlog) {}

    @Description("Lists the stores, without the clustered ones while there is no leader")
    @ReadOnly
    List<StoreRow> readStores();

    @Description("Lists the subscriptions, without the clustered ones while there is no leader")
    @ReadOnly
    List<SubscriptionRow> readSubscriptions();
}
