package io.trunkline.peering.spi.directory;

import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a router announces through the node directory, and what it learns there. No method blocks. */
public interface RouterPart {
    /**
     * The other routers of the cluster.
     *
     * @param names with those whose network has yet to start, and without those whose network has stopped
     * @param complete false while a node is in sight that has yet to be heard
     * @param toDial those that this router must connect to
     * @param clients where they serve clustered stores
     */
    record Mesh(Set<String> names, boolean complete, Set<Endpoint> toDial, List<Listener> clients) {
        public static final Mesh NONE = new Mesh(Set.of(), true, Set.of(), List.of());
        public static final Mesh UNKNOWN = new Mesh(Set.of(), false, Set.of(), List.of());
    }

    String routerId();

    /** Where it listens for routers, with port 0 if it only dials. Nothing while it has no network. */
    Optional<Endpoint> endpoint();

    /** Where it serves clustered stores. */
    Optional<Listener> clients();

    void update(Mesh mesh);
}
