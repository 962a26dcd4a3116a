package io.trunkline.router.internal.neighbour;

import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.batch.FlushQueue;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.wire.RecordType;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The connections to other routers. */
public final class NeighbourConnections {
    private final String self;
    private final LinkState linkState;
    private final CoreActions actions;
    private final FlushQueue flushes;
    private final BatchMemory memory;
    private final LongSupplier clockMillis;
    private final LongSupplier serials;
    private final Map<RecordType.Protocol, Function<NeighbourConnection, ProtocolSession>> protocols =
            new EnumMap<>(RecordType.Protocol.class);
    private final Set<NeighbourConnection> all = new LinkedHashSet<>();

    /** For each neighbour, the cheapest of its connections that have said hello. */
    private final Map<String, NeighbourConnection> best = new HashMap<>();

    public NeighbourConnections(
            String self,
            LinkState linkState,
            CoreActions actions,
            FlushQueue flushes,
            BatchMemory memory,
            LongSupplier clockMillis,
            LongSupplier serials) {
        this.self = self;
        this.linkState = linkState;
        this.actions = actions;
        this.flushes = flushes;
        this.memory = memory;
        this.clockMillis = clockMillis;
        this.serials = serials;
    }

    /** Before the first connection. The opener is called for each one whose neighbour has said hello. */
    public void register(RecordType.Protocol protocol, Function<NeighbourConnection, ProtocolSession> opener) {
        protocols.put(protocol, opener);
    }

    Map<RecordType.Protocol, Function<NeighbourConnection, ProtocolSession>> protocols() {
        return protocols;
    }

    /** The end of a connection that another router has opened. Any thread may ask. */
    public Terminal accept() {
        return terminalOf(create(null));
    }

    NeighbourConnection create(NeighbourConnection.@Nullable Initiator initiator) {
        return new NeighbourConnection(self, this, linkState, memory, flushes, actions, clockMillis, initiator);
    }

    Terminal terminalOf(NeighbourConnection connection) {
        return new NeighbourTerminal(connection, actions, serials);
    }

    /** Those that are up, in the order of their opening. */
    public Stream<NeighbourConnection> established() {
        return all.stream().filter(NeighbourConnection::isUp);
    }

    public boolean any() {
        return !best.isEmpty();
    }

    void opened(NeighbourConnection connection) {
        all.add(connection);
    }

    void closed(NeighbourConnection connection) {
        all.remove(connection);
        choose(connection.router());
    }

    void choose(String router) {
        best.remove(router);
        for (NeighbourConnection connection : all) {
            if (connection.isUp() && connection.router().equals(router)) {
                best.merge(router, connection, (one, other) -> other.cost() < one.cost() ? other : one);
            }
        }
    }

    public @Nullable NeighbourConnection to(@Nullable String neighbour) {
        return neighbour == null ? null : best.get(neighbour);
    }

    /** The connection on which the shortest path to that router begins. */
    public @Nullable NeighbourConnection towards(String router) {
        return to(linkState.routes().nextHop(router));
    }

    public void tick() {
        List.copyOf(all).forEach(NeighbourConnection::tick);
    }

    void closeAll(String reason) {
        List.copyOf(all).forEach(connection -> connection.close(reason));
        linkState.flush();
    }
}
