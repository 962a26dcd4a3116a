package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The connections that this router opens: its connectors, and its share of the cluster's mesh. */
public final class Dialers {
    public static final int MOST_COST = Peer.MOST_COST;

    /**
     * How a connector is doing.
     *
     * @param router the one that it is connected to, or empty
     */
    public record Status(String router, String lastError) {}

    private static final int MESH_COST = 1;

    private final Core core;
    private final Map<String, Dialer> connectors = new LinkedHashMap<>();
    private final Map<Endpoint, Dialer> mesh = new LinkedHashMap<>();
    private Set<Endpoint> members = Set.of();
    private @Nullable RouterTransport network;

    Dialers(Core core) {
        this.core = core;
    }

    /** Without one, every connection between routers is closed. */
    public void useNetwork(@Nullable RouterTransport plugged) {
        network = plugged;
        if (plugged == null) {
            String reason = "router " + core.id + " is stopping";
            connectors.values().forEach(dialer -> dialer.hangUp(reason));
            mesh.values().forEach(dialer -> dialer.hangUp(reason));
            core.peers.closeAll(reason);
        }
        tick();
    }

    /** A change of cost alone keeps the connection. */
    public void connect(String name, Endpoint endpoint, int cost) {
        Dialer known = connectors.get(name);
        if (known != null && known.endpoint.equals(endpoint)) {
            known.setCost(cost);
        } else {
            disconnect(name);
            connectors.put(name, new Dialer(core, endpoint, cost));
            tick();
        }
    }

    public void disconnect(String name) {
        Dialer gone = connectors.remove(name);
        if (gone != null) {
            gone.hangUp("the connector has been deleted or changed");
        }
    }

    /** A member that is no longer named keeps its connection while that lasts, so a stack's restart cuts no route. */
    public void meshWith(Set<Endpoint> endpoints) {
        for (Endpoint endpoint : endpoints) {
            Dialer dialer = mesh.computeIfAbsent(endpoint, unused -> new Dialer(core, endpoint, MESH_COST));
            if (!members.contains(endpoint)) {
                dialer.hurry();
            }
        }
        members = Set.copyOf(endpoints);
        tick();
    }

    public Status status(String name) {
        Dialer dialer = connectors.get(name);
        return dialer == null ? new Status("", "") : dialer.status();
    }

    void tick() {
        mesh.values().removeIf(dialer -> dialer.isIdle() && !members.contains(dialer.endpoint));
        RouterTransport plugged = network;
        if (plugged != null) {
            connectors.values().forEach(dialer -> dialer.dialIfDue(plugged));
            mesh.values().forEach(dialer -> dialer.dialIfDue(plugged));
        }
    }
}
