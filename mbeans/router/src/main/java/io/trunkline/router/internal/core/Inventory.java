package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.Names;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.topology.Routes;
import io.trunkline.security.spi.Caller;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What management can read of the core's tables. */
public final class Inventory {
    private final Core core;
    private final Map<Object, Map<String, Object>> clients = new HashMap<>();

    /** Links that the core has handed to a store or an outside broker, and so has no figures of. */
    private final Map<Object, Supplier<Map<String, Object>>> directLinks = new HashMap<>();

    Inventory(Core core) {
        this.core = core;
    }

    public void connectionOpened(Object token, Caller caller) {
        clients.put(
                token,
                EntityType.CONNECTION.row(
                        caller.description(), "client", "in", caller.host(), caller.container(), caller.user(), 0, 0));
    }

    /** Resolves a link, and lists it even if it does not stay in the core. */
    public void attach(Object token, Attach request, Client client) {
        int routed = core.links.size();
        core.resolver.attach(request, client);
        if (core.links.size() == routed) {
            long serial = core.nextSerial();
            boolean subscriber = client instanceof Subscriber;
            directLinks.put(token, () -> row(serial, request, subscriber, new CoreLink.Figures("direct", 0, 0, 0), 0));
        }
    }

    /** For a connection or a link. */
    public void closed(Object token) {
        clients.remove(token);
        directLinks.remove(token);
    }

    /** Stores, and routed addresses that are in use. */
    public int addressCount() {
        return core.resolver.stores().size() + core.addresses.inUse().size();
    }

    public List<Map<String, Object>> connections() {
        return Stream.concat(
                        clients.values().stream(),
                        core.peers.all().stream().filter(Peer::isUp).map(Peer::row))
                .toList();
    }

    public List<Map<String, Object>> links() {
        return Stream.concat(
                        core.links.stream()
                                .map(it -> row(it.serial, it.request, it.subscriber, it.figures(), it.deliveries)),
                        directLinks.values().stream().map(Supplier::get))
                .toList();
    }

    private static Map<String, Object> row(
            long serial, Attach request, boolean subscriber, CoreLink.Figures figures, long deliveries) {
        return EntityType.LINK.row(
                "link-" + serial,
                figures.kind(),
                subscriber ? "out" : "in",
                request.address(),
                request.caller().description(),
                request.caller().user(),
                figures.credit(),
                figures.waiting(),
                figures.unsettled(),
                deliveries);
    }

    public List<Map<String, Object>> nodes() {
        Routes routes = core.routes();
        return routes.reachable().stream()
                .map(router -> EntityType.NODE.row(
                        router,
                        Objects.requireNonNullElse(routes.nextHop(router), ""),
                        routes.cost(router),
                        listed(routes.neighbours(router).keySet()),
                        listed(routes.validOrigins(router)),
                        core.linkState.addressesOf(router)))
                .toList();
    }

    private static String listed(Collection<String> names) {
        return String.join(",", new TreeSet<>(names));
    }

    /** The address table, in all its classes. */
    public List<Map<String, Object>> routes() {
        List<Map<String, Object>> rows = new ArrayList<>();
        core.addresses.inUse().forEach(address -> rows.add(row(address)));
        core.addresses
                .configured()
                .forEach((pattern, treatment) ->
                        rows.add(entry(AddressClass.CONFIGURATION, pattern, treatment, List.of())));
        for (String router : core.routes().reachable()) {
            rows.add(entry(AddressClass.ROUTER, router, Treatment.CLOSEST, List.of(router)));
        }
        for (String key : core.linkRoutes.keys()) {
            AddressClass kind =
                    AddressClass.LINK_INBOUND.owns(key) ? AddressClass.LINK_INBOUND : AddressClass.LINK_OUTBOUND;
            rows.add(entry(kind, AddressClass.nameOf(key), Treatment.LINK_BALANCED, core.linkRoutes.routersOf(key)));
        }
        for (String store : core.resolver.stores()) {
            if (Names.classOf(store) == AddressClass.TOPOLOGICAL) {
                rows.add(entry(AddressClass.TOPOLOGICAL, store, Treatment.LINK_BALANCED, List.of()));
            }
        }
        return rows;
    }

    private static Map<String, Object> entry(
            AddressClass kind, String name, Treatment treatment, Collection<String> routers) {
        return EntityType.ROUTE.row(kind.key(name), kind.label(), name, treatment.label(), 0, 0, listed(routers), 0, 0);
    }

    private Map<String, Object> row(Address address) {
        Treatment treatment = core.addresses.treatmentOf(address.name);
        return EntityType.ROUTE.row(
                address.addressClass.key(address.name),
                address.addressClass.label(),
                address.name,
                treatment == null ? "" : treatment.label(),
                address.senders.size(),
                address.consumers.size()
                        + address.remotes.stream()
                                .mapToLong(RemoteConsumers::consumers)
                                .sum(),
                listed(address.remotes.stream().map(remote -> remote.router).toList()),
                address.waiting(),
                address.deliveries);
    }
}
