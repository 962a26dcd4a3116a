package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.incoming.DelayedExecutor;
import io.trunkline.peering.spi.incoming.LinkServer;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.AddressPatterns;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.batch.FlushQueue;
import io.trunkline.router.internal.carrier.LinkCarrier;
import io.trunkline.router.internal.directory.StoreNameDirectory;
import io.trunkline.router.internal.forwarding.AddressTable;
import io.trunkline.router.internal.forwarding.ForwardingSession;
import io.trunkline.router.internal.forwarding.MessageForwarder;
import io.trunkline.router.internal.link.CoreLink;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.linkroute.LinkRoutes;
import io.trunkline.router.internal.neighbour.NeighbourConnections;
import io.trunkline.router.internal.neighbour.NeighbourConnectors;
import io.trunkline.router.internal.topology.Advert;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.topology.Routes;
import io.trunkline.router.internal.wire.RecordType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Builds the router's parts, none of which knows this class. One thread applies actions to them, calls {@link #flush}
 * after each batch, and keeps the time.
 */
public final class RouterCore {
    /** How often {@link #tick} is due. */
    public static final long TICK_MILLIS = 100;

    private final FlushQueue flushes = new FlushQueue();
    private final Set<CoreLink> links = new LinkedHashSet<>();
    private final DropCounters drops = new DropCounters();
    private final BatchMemory memory;
    private final LinkState linkState;
    private final NeighbourConnections connections;
    private final NeighbourConnectors connectors;
    private final MessageForwarder forwarder;
    private final AddressTable addresses;
    private final LinkRoutes linkRoutes;
    private final AttachResolver resolver;
    private final StoreNameDirectory storeNames;
    private final LiveEntities liveEntities;
    private long linkStateBytes;
    private long lastSerial;
    private volatile long nowMillis;

    /** The incarnation should be higher than at this router's last start. Time begins at 0. The transactions are for links from other routers. */
    public RouterCore(
            String id,
            long incarnation,
            MemoryBudget budget,
            AccessGuard guard,
            CoreActions actions,
            DelayedExecutor timer,
            Supplier<Transaction> transactions) {
        LongSupplier clockMillis = () -> nowMillis;
        LongSupplier serials = () -> ++lastSerial;
        memory = new BatchMemory(budget);
        var context = new CoreLinkContext(id, actions, flushes, memory, drops, serials, links);
        var patterns = new AddressPatterns();

        linkState = new LinkState(id, incarnation, budget.limitBytes() / 2, this::advertised);
        connections = new NeighbourConnections(id, linkState, actions, flushes, memory, clockMillis, serials);
        connectors = new NeighbourConnectors(id, connections, clockMillis);
        forwarder = new MessageForwarder(connections);
        addresses = new AddressTable(patterns, linkState, forwarder, context);
        var carrier = new LinkCarrier(
                connections, linkState, context, new LinkServer(budget, timer, clockMillis), transactions);
        linkRoutes = new LinkRoutes(id, linkState, carrier);
        resolver = new AttachResolver(id, patterns, addresses, linkRoutes, carrier, guard, links);
        storeNames = new StoreNameDirectory(id, connections, carrier, flushes, clockMillis);
        liveEntities = new LiveEntities(resolver, patterns, addresses, linkRoutes, linkState, links, serials);

        connections.register(
                RecordType.Protocol.MESSAGES,
                connection -> new ForwardingSession(connection, addresses, forwarder, linkState, context));
        connections.register(RecordType.Protocol.LINKS, connection -> carrier.open(connection, resolver::arrived));
        connections.register(RecordType.Protocol.STORE_NAMES, storeNames::connected);
    }

    private void advertised(String router, String key, Advert advert) {
        if (AddressClass.LINK_INBOUND.owns(key) || AddressClass.LINK_OUTBOUND.owns(key)) {
            linkRoutes.advertised(router, key, advert);
        } else {
            addresses.advertised(router, key, advert);
        }
    }

    public AttachResolver resolver() {
        return resolver;
    }

    public AddressTable addresses() {
        return addresses;
    }

    public LinkRoutes linkRoutes() {
        return linkRoutes;
    }

    public StoreNameDirectory storeNames() {
        return storeNames;
    }

    public NeighbourConnectors connectors() {
        return connectors;
    }

    public LiveEntities liveEntities() {
        return liveEntities;
    }

    public DropCounters drops() {
        return drops;
    }

    public Routes routes() {
        return linkState.routes();
    }

    /** The end of a connection that another router has opened. Any thread may ask. */
    public Terminal accept() {
        return connections.accept();
    }

    /** The connections of clients and of other routers, as management shows them. */
    public List<Map<String, Object>> connectionRows() {
        return Stream.concat(
                        liveEntities.clientConnections(),
                        connections.established().map(connection -> connection.row(forwarder.unsettledOn(connection))))
                .toList();
    }

    public void flush() {
        linkState.flush();
        while (!flushes.isEmpty()) {
            flushes.flushRound();
            linkState.flush();
        }
        memory.charge(linkState.bytes() - linkStateBytes);
        linkStateBytes = linkState.bytes();
        memory.flush();
    }

    public void tick(long now) {
        nowMillis = now;
        linkState.tick(now);
        connections.tick();
        connectors.tick();
        addresses.tick();
        linkRoutes.tick();
        storeNames.tick();
        drops.tick(now);
    }

    /** Ends every connection and link. */
    public void stop() {
        storeNames.close();
        connectors.useNetwork(null);
        List.copyOf(links).forEach(link -> link.close(LinkError.stopped("the router is stopping")));
        linkState.flush();
        linkState.forgetOthers();
        flush();
        drops.stop();
    }
}
