package io.trunkline.router.internal.neighbour;

import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The connections that this router opens: its connectors, and its share of the cluster's mesh. */
public final class NeighbourConnectors {
    public static final int MOST_COST = NeighbourConnection.MOST_COST;

    private static final int MESH_COST = 1;

    private final String self;
    private final NeighbourConnections connections;
    private final LongSupplier clockMillis;
    private final Map<String, NeighbourConnector> connectors = new LinkedHashMap<>();
    private final Map<Endpoint, NeighbourConnector> mesh = new LinkedHashMap<>();
    private Set<Endpoint> members = Set.of();
    private @Nullable RouterTransport network;

    public NeighbourConnectors(String self, NeighbourConnections connections, LongSupplier clockMillis) {
        this.self = self;
        this.connections = connections;
        this.clockMillis = clockMillis;
    }

    /** Without one, every connection between routers is closed. */
    public void useNetwork(@Nullable RouterTransport plugged) {
        network = plugged;
        if (plugged == null) {
            String reason = "router " + self + " is stopping";
            connectors.values().forEach(connector -> connector.hangUp(reason));
            mesh.values().forEach(connector -> connector.hangUp(reason));
            connections.closeAll(reason);
        }
        tick();
    }

    /** A change of cost alone keeps the connection. */
    public void connect(String name, Endpoint endpoint, int cost) {
        NeighbourConnector known = connectors.get(name);
        if (known != null && known.endpoint.equals(endpoint)) {
            known.setCost(cost);
        } else {
            disconnect(name);
            connectors.put(name, new NeighbourConnector(connections, clockMillis, endpoint, cost));
            tick();
        }
    }

    public void disconnect(String name) {
        NeighbourConnector gone = connectors.remove(name);
        if (gone != null) {
            gone.hangUp("the connector has been deleted or changed");
        }
    }

    /** A member that is no longer named keeps its connection while that lasts, so a stack's restart cuts no route. */
    public void meshWith(Set<Endpoint> endpoints) {
        for (Endpoint endpoint : endpoints) {
            NeighbourConnector connector = mesh.computeIfAbsent(
                    endpoint, unused -> new NeighbourConnector(connections, clockMillis, endpoint, MESH_COST));
            if (!members.contains(endpoint)) {
                connector.hurry();
            }
        }
        members = Set.copyOf(endpoints);
        tick();
    }

    public NeighbourConnector.Status status(String name) {
        NeighbourConnector connector = connectors.get(name);
        return connector == null ? new NeighbourConnector.Status("", "") : connector.status();
    }

    public void tick() {
        mesh.values().removeIf(connector -> connector.isIdle() && !members.contains(connector.endpoint));
        RouterTransport plugged = network;
        if (plugged != null) {
            connectors.values().forEach(connector -> connector.dialIfDue(plugged));
            mesh.values().forEach(connector -> connector.dialIfDue(plugged));
        }
    }
}
