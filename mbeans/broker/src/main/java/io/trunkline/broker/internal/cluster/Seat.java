package io.trunkline.broker.internal.cluster;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.nio.file.Path;

/**
 * What the replication service needs of a broker.
 *
 * @param directory for its files
 */
public record Seat(Gateway gateway, AddressSpace addresses, NodeRuntime node, Path directory) {}
