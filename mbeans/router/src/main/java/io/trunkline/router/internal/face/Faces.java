package io.trunkline.router.internal.face;

import io.trunkline.messaging.spi.address.Routing;
import javax.management.MBeanServer;
import org.jspecify.annotations.Nullable;

/** What a running router shows of its management, besides its own MBean. */
public final class Faces implements AutoCloseable {
    private final ManagementNode node;
    private final @Nullable ConnectorMBeans connectors;

    /** The server is null for a router that is not registered in one. */
    public Faces(Routing routing, @Nullable MBeanServer server) {
        node = new ManagementNode(routing);
        routing.bind(Routing.MANAGEMENT, node);
        connectors = server == null ? null : new ConnectorMBeans(routing.entities(), server);
    }

    @Override
    public void close() {
        node.close();
        if (connectors != null) {
            connectors.close();
        }
    }
}
