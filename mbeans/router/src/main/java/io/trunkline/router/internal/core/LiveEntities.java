package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.AddressPatterns;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.forwarding.AddressTable;
import io.trunkline.router.internal.link.CoreLink;
import io.trunkline.router.internal.linkroute.LinkRoutes;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.topology.Routes;
import io.trunkline.security.spi.Caller;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The entities that can only be read: clients' connections, links, nodes and routes. */
public final class LiveEntities {
    private final AttachResolver resolver;
    private final AddressPatterns patterns;
    private final AddressTable addresses;
    private final LinkRoutes linkRoutes;
    private final LinkState linkState;
    private final Collection<CoreLink> links;
    private final LongSupplier serials;
    private final Map<Object, Map<String, Object>> clients = new HashMap<>();

    /** Links that the core has handed to a store or an outside broker, and so has no figures of. */
    private final Map<Object, Supplier<Map<String, Object>>> directLinks = new HashMap<>();

    LiveEntities(
            AttachResolver resolver,
            AddressPatterns patterns,
            AddressTable addresses,
            LinkRoutes linkRoutes,
            LinkState linkState,
            Collection<CoreLink> links,
            LongSupplier serials) {
        this.resolver = resolver;
        this.patterns = patterns;
        this.addresses = addresses;
        this.linkRoutes = linkRoutes;
        this.linkState = linkState;
        this.links = links;
        this.serials = serials;
    }

    public void connectionOpened(Object token, Caller caller) {
        clients.put(
                token,
                EntityType.CONNECTION.row(
                        caller.description(), "client", "in", caller.host(), caller.container(), caller.user(), 0, 0));
    }

    /** Resolves a link, and lists it even if it does not stay in the core. */
    public void attach(Object token, Attach request, Client client) {
        int routed = links.size();
        resolver.attach(request, client);
        if (links.size() == routed) {
            long serial = serials.getAsLong();
            boolean subscriber = client instanceof Subscriber;
            directLinks.put(
                    token, () -> CoreLink.row(serial, request, subscriber, new CoreLink.Figures("direct", 0, 0, 0), 0));
        }
    }

    /** For a connection or a link. */
    public void closed(Object token) {
        clients.remove(token);
        directLinks.remove(token);
    }

    /** Stores, and routed addresses that are in use. */
    public int addressCount() {
        return resolver.stores().size() + addresses.size();
    }

    Stream<Map<String, Object>> clientConnections() {
        return clients.values().stream();
    }

    public List<Map<String, Object>> links() {
        return Stream.concat(
                        links.stream().map(CoreLink::row),
                        directLinks.values().stream().map(Supplier::get))
                .toList();
    }

    public List<Map<String, Object>> nodes() {
        Routes routes = linkState.routes();
        return routes.reachable().stream()
                .map(router -> EntityType.NODE.row(
                        router,
                        Objects.requireNonNullElse(routes.nextHop(router), ""),
                        routes.cost(router),
                        listed(routes.neighbours(router).keySet()),
                        listed(routes.validOrigins(router)),
                        linkState.addressesOf(router)))
                .toList();
    }

    private static String listed(Collection<String> names) {
        return String.join(",", new TreeSet<>(names));
    }

    /** The address table, in all its classes. */
    public List<Map<String, Object>> routes() {
        List<Map<String, Object>> rows = new ArrayList<>(addresses.rows().toList());
        patterns.forEach(
                (pattern, treatment) -> rows.add(entry(AddressClass.CONFIGURATION, pattern, treatment, List.of())));
        for (String router : linkState.routes().reachable()) {
            rows.add(entry(AddressClass.ROUTER, router, Treatment.CLOSEST, List.of(router)));
        }
        for (String key : linkRoutes.keys()) {
            AddressClass kind =
                    AddressClass.LINK_INBOUND.owns(key) ? AddressClass.LINK_INBOUND : AddressClass.LINK_OUTBOUND;
            rows.add(entry(kind, AddressClass.nameOf(key), Treatment.LINK_BALANCED, linkRoutes.routersOf(key)));
        }
        for (String store : resolver.stores()) {
            if (AddressSyntax.classOf(store) == AddressClass.TOPOLOGICAL) {
                rows.add(entry(AddressClass.TOPOLOGICAL, store, Treatment.LINK_BALANCED, List.of()));
            }
        }
        return rows;
    }

    private static Map<String, Object> entry(
            AddressClass kind, String name, Treatment treatment, Collection<String> routers) {
        return EntityType.ROUTE.row(kind.key(name), kind.label(), name, treatment.label(), 0, 0, listed(routers), 0, 0);
    }
}
