package io.trunkline.router.internal.forwarding;

import static java.util.Objects.requireNonNull;

import io.trunkline.router.internal.neighbour.NeighbourConnection;
import io.trunkline.router.internal.neighbour.NeighbourConnections;
import io.trunkline.router.internal.topology.Routes;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Queues routed messages on the connections that lead to their consumers. */
public final class MessageForwarder {
    private final NeighbourConnections connections;
    private final Map<NeighbourConnection, OutgoingFlows> byConnection = new HashMap<>();

    public MessageForwarder(NeighbourConnections connections) {
        this.connections = connections;
    }

    void add(NeighbourConnection connection, OutgoingFlows flows) {
        byConnection.put(connection, flows);
    }

    void remove(NeighbourConnection connection) {
        byConnection.remove(connection);
    }

    private OutgoingFlows flowsOf(NeighbourConnection connection) {
        return requireNonNull(byConnection.get(connection));
    }

    boolean hasNeighbours() {
        return connections.any();
    }

    /** The messages that have been sent on a connection, and have no outcome yet. */
    public int unsettledOn(NeighbourConnection connection) {
        return flowsOf(connection).unsettled();
    }

    /** Queues an anycast on the shortest path to a router, and returns false if it cannot go there. */
    boolean anycast(RoutedMessage routed, String target) {
        return forward(routed, connections.towards(target), target);
    }

    /** Queues a multicast's copy for a neighbour, and returns false if it cannot go there. */
    boolean multicast(RoutedMessage routed, String neighbour, String ingress) {
        return forward(routed, connections.to(neighbour), ingress);
    }

    private boolean forward(RoutedMessage routed, @Nullable NeighbourConnection connection, String anchor) {
        if (connection == null || routed.hops >= Routes.MOST_HOPS) {
            return false;
        }
        boolean diverted = routed.target != null && routed.hops > 0;
        flowsOf(connection).add(new FlowKey(routed.origin.address(), routed.treatment, anchor, diverted), routed);
        return true;
    }

    /** Whether a message may be aimed at that router now. See {@link FlowKey#diverted()}. */
    boolean admits(RoutedMessage routed, String target) {
        NeighbourConnection connection = routed.hops == 0 ? null : connections.towards(target);
        return connection == null
                || flowsOf(connection).hasWindow(new FlowKey(routed.origin.address(), routed.treatment, target, true));
    }
}
