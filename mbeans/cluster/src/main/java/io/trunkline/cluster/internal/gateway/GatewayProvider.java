package io.trunkline.cluster.internal.gateway;

import io.trunkline.broker.spi.cluster.BrokerParts;
import io.trunkline.broker.spi.cluster.ClusterProvider;
import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.cluster.internal.protocol.ClusterRuntime;

/** Gives each broker a {@link Gateway}. It has to exist before the replication service starts, and to outlast its restarts. */
public final class GatewayProvider implements ClusterProvider {
    @Override
    public ClusteredStores open(BrokerParts broker) {
        return new Gateway(broker, ClusterRuntime.of(broker.node()));
    }
}
