package io.trunkline.kernel.internal.wiring;

import io.trunkline.coordination.Coordination;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** What the running kernel offers while one MBean is being built. */
public interface BeanContext {
    MBeanServer server();

    /** The object behind an MBean that the kernel deployed; null for any other MBean. */
    @Nullable
    Object instanceOf(ObjectName name);

    /** The node's runtime. Only the node's own router gets it, since a router sets the size of its runtime. */
    @Nullable
    NodeRuntime runtime();

    /** The MBean's own locks, counters and maps, which are closed after its {@code destroy()}. */
    Coordination coordination();

    /** Has a resource closed after the MBean's {@code destroy()}. */
    void own(AutoCloseable resource);
}
