package io.trunkline.broker.spi.cluster;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * What a broker gives the provider of its clustered stores.
 *
 * @param directory for the provider's files
 * @param isLocalStore whether a local store has a name, and so hides a clustered one
 * @param autoCreate whether first use may make a store
 */
public record BrokerParts(
        AddressSpace addresses,
        NodeRuntime node,
        Path directory,
        Predicate<String> isLocalStore,
        LocalSubscriptions subscriptions,
        LocalAccess access,
        CatalogMirror.Listener mbeans,
        BooleanSupplier autoCreate) {}
