package io.trunkline.kernel.internal.wiring;

import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.coordination.spi.CoordinationProvider;
import io.trunkline.kernel.spi.descriptor.ObjectNameParser;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import javax.management.ObjectName;

/** What an MBean depends on if it has an ordered service, a lock, a counter or a map, or is a singleton. */
public final class VoterDependencies {
    /** The deployed MBean that runs replication. */
    public static final ObjectName PROVIDER = ObjectNameParser.parse(CoordinationProvider.NAME);

    /** The MBean that the provider registers once the node knows of voters. */
    public static final ObjectName COORDINATION = ObjectNameParser.parse(CoordinationMXBean.NAME);

    private VoterDependencies() {}

    /** The given dependencies, and then these two. */
    public static Set<ObjectName> addedTo(Set<ObjectName> dependencies) {
        Set<ObjectName> all = new LinkedHashSet<>(dependencies);
        Collections.addAll(all, PROVIDER, COORDINATION);
        return all;
    }
}
