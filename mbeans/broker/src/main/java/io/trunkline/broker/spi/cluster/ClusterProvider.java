package io.trunkline.broker.spi.cluster;

/** Gives a broker its clustered stores. The broker finds it with {@link java.util.ServiceLoader}, in its own class loader. */
public interface ClusterProvider {
    /** Is called when a broker is created, before any link can attach. */
    ClusteredStores open(BrokerParts broker);
}
