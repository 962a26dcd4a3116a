package io.trunkline.router.internal.link;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.router.internal.neighbour.NeighbourConnection;

/** Carries a client's whole link to another router, which attaches it there. */
public interface LinkCarrier {
    /** Takes the links that other routers have carried to this one. */
    interface Arrivals {
        void arrived(Attach request, Client client, boolean viaRoute);
    }

    /**
     * Along the shortest path. The client is closed if there is none.
     *
     * @param viaRoute whether the router was chosen for a link route that it advertises, and not by its name
     */
    void carry(String router, boolean viaRoute, Attach request, Client client);

    /** To a neighbour, behind every control record that this connection has been given so far. */
    void carryOver(NeighbourConnection connection, Attach request, Client client);

    /** The open links that have been carried from here to that router; for this router's own id, from others to it. */
    int linksTo(String router);
}
