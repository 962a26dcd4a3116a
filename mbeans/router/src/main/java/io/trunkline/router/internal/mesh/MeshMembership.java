package io.trunkline.router.internal.mesh;

import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.peering.spi.directory.RouterPart;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.core.CoreThread;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives the router's core what the node directory has found. The router is in the mesh only while it has a network. */
public final class MeshMembership implements RouterPart {
    private final String routerId;
    private final CoreThread core;
    private final Supplier<Optional<Listener>> clients;
    private volatile @Nullable Endpoint endpoint;
    private volatile List<Listener> otherClients = List.of();
    private boolean networkHasStopped;
    private boolean othersAwaitNetwork;

    public MeshMembership(String routerId, CoreThread core, Supplier<Optional<Listener>> clients) {
        this.routerId = routerId;
        this.core = core;
        this.clients = clients;
    }

    @Override
    public String routerId() {
        return routerId;
    }

    @Override
    public Optional<Endpoint> endpoint() {
        return Optional.ofNullable(endpoint);
    }

    @Override
    public Optional<Listener> clients() {
        return clients.get();
    }

    /** Where the other nodes serve clustered stores. */
    public List<Listener> otherClients() {
        return otherClients;
    }

    public synchronized void networkStarted(Endpoint own) {
        endpoint = own;
    }

    public synchronized void networkStopped() {
        endpoint = null;
        networkHasStopped = true;
        apply(Mesh.NONE);
    }

    /**
     * The directory may start before the network. If it finds other routers then, the first use of a store's name
     * waits, since they cannot be asked yet. The core is told so only once, because the network may never start.
     */
    @Override
    public synchronized void update(Mesh mesh) {
        if (endpoint != null || (!networkHasStopped && mesh.names().isEmpty())) {
            othersAwaitNetwork = false;
            apply(mesh);
        } else if (!networkHasStopped && !othersAwaitNetwork) {
            othersAwaitNetwork = true;
            apply(Mesh.UNKNOWN);
        }
    }

    private void apply(Mesh mesh) {
        otherClients = mesh.clients();
        core.tell(CoreActions.Group.ROUTER_CONTROL, tables -> {
            if (mesh.complete()) {
                tables.connectors().meshWith(mesh.toDial());
            }
            tables.storeNames().meshHas(mesh.names(), mesh.complete());
        });
    }
}
