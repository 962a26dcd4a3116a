package io.trunkline.router.internal.tunnel;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.LinkCarrier;
import io.trunkline.router.internal.neighbour.NeighbourConnection;
import io.trunkline.router.internal.neighbour.NeighbourConnections;
import io.trunkline.router.internal.neighbour.ProtocolSession;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.topology.Routes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Carries links in tunnels, hop by hop, over the connections between routers. */
public final class TunnelCarrier implements LinkCarrier {
    private final NeighbourConnections connections;
    private final LinkState linkState;
    private final CoreLinkContext context;
    private final Map<NeighbourConnection, TunnelSession> sessions = new HashMap<>();
    private final TunnelCounts loads = new TunnelCounts();

    public TunnelCarrier(NeighbourConnections connections, LinkState linkState, CoreLinkContext context) {
        this.connections = connections;
        this.linkState = linkState;
        this.context = context;
    }

    /** For a connection that has come up. */
    public ProtocolSession open(NeighbourConnection connection, Arrivals arrivals) {
        var session = new TunnelSession(
                connection,
                context,
                loads,
                (link, client) -> arrived(link, client, arrivals),
                () -> sessions.remove(connection));
        sessions.put(connection, session);
        return session;
    }

    private void arrived(TunnelRequest link, Client client, Arrivals arrivals) {
        linkState.flush();
        if (link.target().equals(context.routerId())) {
            arrivals.arrived(link.attach(), client, link.viaRoute());
        } else {
            depart(link.oneHopOn(), client);
        }
    }

    @Override
    public void carry(String router, boolean viaRoute, Attach request, Client client) {
        linkTo(router, viaRoute, request, client).ifPresent(link -> depart(link, client));
    }

    @Override
    public void carryOver(NeighbourConnection connection, Attach request, Client client) {
        linkTo(connection.router(), false, request, client)
                .ifPresent(link -> requireNonNull(sessions.get(connection)).open(link, client));
    }

    @Override
    public int linksTo(String router) {
        return loads.sentTo(router);
    }

    /** Nothing if it has refused the client. */
    private static Optional<TunnelRequest> linkTo(String router, boolean viaRoute, Attach request, Client client) {
        boolean waits = !(client instanceof Publisher publisher) || publisher.waitsForConsumers();
        var link = new TunnelRequest(router, 0, viaRoute, client instanceof Subscriber, waits, request);
        if (request.subscription() != null) {
            client.closed(new LinkError("amqp:not-implemented", link.lacks("durable or shared subscriptions")));
            return Optional.empty();
        }
        return Optional.of(link);
    }

    private void depart(TunnelRequest link, Client client) {
        NeighbourConnection connection = connections.towards(link.target());
        if (connection == null || link.hops() >= Routes.MOST_HOPS) {
            client.closed(LinkError.notFound("'" + link.attach().address() + "' is on router " + link.target()
                    + ", which router " + context.routerId() + " cannot reach"));
        } else {
            requireNonNull(sessions.get(connection)).open(link, client);
        }
    }
}
