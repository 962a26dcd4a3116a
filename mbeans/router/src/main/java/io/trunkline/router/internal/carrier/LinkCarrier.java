package io.trunkline.router.internal.carrier;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.RouterTarget;
import io.trunkline.peering.spi.incoming.LinkServer;
import io.trunkline.peering.spi.link.LinkHandle;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.neighbour.NeighbourConnection;
import io.trunkline.router.internal.neighbour.NeighbourConnections;
import io.trunkline.router.internal.neighbour.ProtocolSession;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.topology.Routes;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Chooses the connection for each link that leaves this router, and keeps an entry for each that leaves or arrives. */
public final class LinkCarrier {
    /** Takes the links that other routers have carried to this one. */
    public interface Arrivals {
        void arrived(Attach request, Client client, boolean viaRoute);
    }

    private final NeighbourConnections connections;
    private final LinkState linkState;
    private final CoreLinkContext context;
    private final LinkServer server;
    private final Supplier<Transaction> transactions;
    private final Map<NeighbourConnection, NeighbourLinks> sessions = new HashMap<>();

    /** The open links by the router that they go to, be that this one. */
    private final Map<String, Integer> counts = new HashMap<>();

    public LinkCarrier(
            NeighbourConnections connections,
            LinkState linkState,
            CoreLinkContext context,
            LinkServer server,
            Supplier<Transaction> transactions) {
        this.connections = connections;
        this.linkState = linkState;
        this.context = context;
        this.server = server;
        this.transactions = transactions;
    }

    /** For a connection that has come up. */
    public ProtocolSession open(NeighbourConnection connection, Arrivals arrivals) {
        // The hello comes before any link's frame.
        connection.output().sendControl();
        var session = new NeighbourLinks(
                connection,
                context,
                server,
                transactions,
                (neighbour, target, request, client, handle) -> {
                    boolean here = target.router().equals(context.routerId());
                    keep(
                            new CarriedLinkEntry(context, request, client, "link from " + neighbour, handle, here),
                            target,
                            here ? 1 : 0);
                    linkState.flush();
                    if (here) {
                        arrivals.arrived(request, client, target.viaRoute());
                    } else {
                        depart(target.oneHopOn(), request, client);
                    }
                },
                () -> sessions.remove(connection));
        sessions.put(connection, session);
        return session;
    }

    private void keep(CarriedLinkEntry entry, RouterTarget target, int weight) {
        count(target.router(), weight);
        entry.keep(() -> count(target.router(), -weight));
    }

    private void count(String router, int links) {
        counts.compute(router, (unused, before) -> linksTo(router) + links == 0 ? null : linksTo(router) + links);
    }

    /** The open links that have been carried from here to that router; for this router's own id, from others to it. */
    public int linksTo(String router) {
        return counts.getOrDefault(router, 0);
    }

    /**
     * Along the shortest path. The client is closed if there is none.
     *
     * @param viaRoute whether the router was chosen for a link route that it advertises, and not by its name
     */
    public void carry(String router, boolean viaRoute, Attach request, Client client) {
        depart(targetOf(router, viaRoute, request, client), request, client);
    }

    /** To a neighbour, on this connection. */
    public void carryOver(NeighbourConnection connection, Attach request, Client client) {
        send(connection, targetOf(connection.router(), false, request, client), request, client);
    }

    private static RouterTarget targetOf(String router, boolean viaRoute, Attach request, Client client) {
        boolean routed = AddressSyntax.place(request.address())
                .filter(place -> !place.isDynamic())
                .isPresent();
        boolean waits = !(client instanceof Publisher publisher) || publisher.waitsForConsumers();
        return new RouterTarget(router, 0, viaRoute, routed, waits);
    }

    private void depart(RouterTarget target, Attach request, Client client) {
        NeighbourConnection connection = connections.towards(target.router());
        if (connection == null || target.hops() < 0 || target.hops() >= Routes.MOST_HOPS) {
            client.closed(LinkError.notFound("'" + request.address() + "' is on router " + target.router()
                    + ", which router " + context.routerId() + " cannot reach"));
        } else {
            send(connection, target, request, client);
        }
    }

    /** The link follows all that this router has said of routes and names. */
    private void send(NeighbourConnection connection, RouterTarget target, Attach request, Client client) {
        linkState.flush();
        connection.output().sendControl();
        LinkHandle handle = requireNonNull(sessions.get(connection)).outgoing.attach(request, target, client);
        keep(
                new CarriedLinkEntry(context, request, client, "link to " + connection.router(), handle, false),
                target,
                1);
    }
}
