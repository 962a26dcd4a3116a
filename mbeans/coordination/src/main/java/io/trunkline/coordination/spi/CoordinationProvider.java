package io.trunkline.coordination.spi;

import io.trunkline.coordination.CoordinationMXBean;
import java.util.Optional;

/** The object of the MBean that runs replication. It registers {@link CoordinationMXBean#NAME} while it has coordination to give. */
public interface CoordinationProvider {
    /** The ObjectName of the one that a node deploys. */
    String NAME = "trunkline:type=Replication";

    /** Nothing, while replication is stopped or the node knows of no voters. */
    Optional<NodeCoordination> coordination();
}
