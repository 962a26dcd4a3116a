package io.trunkline.router.internal.linkroute;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.network.ExternalBroker;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.PatternTree;
import io.trunkline.router.internal.carrier.LinkCarrier;
import io.trunkline.router.internal.topology.Advert;
import io.trunkline.router.internal.topology.LinkState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The patterns whose links go whole to a container: an outside broker, or the stores of some node. */
public final class LinkRoutes {
    /**
     * With neither a connector nor a node, its links go to the routers that advertise the same pattern.
     *
     * @param pattern in its canonical form
     * @param inbound whether it takes clients that send
     */
    public record Route(String pattern, boolean inbound, boolean outbound, String connector, String node) {}

    /** A container, or all those of another router. */
    private record Choice(String id, double load, Runnable attach) {}

    /** The routes with one pattern and direction. */
    private static final class Group {
        final String key;
        final Map<String, Route> routes = new TreeMap<>();
        final Map<String, Long> lastChosen = new HashMap<>();

        Group(String key) {
            this.key = key;
        }
    }

    private final String self;
    private final LinkState linkState;
    private final LinkCarrier carrier;
    private final PatternTree<Group> inbound = new PatternTree<>();
    private final PatternTree<Group> outbound = new PatternTree<>();
    private final Map<String, Route> byName = new HashMap<>();
    private final Map<String, Group> groups = new TreeMap<>();
    private final Map<String, ExternalBroker> brokers = new HashMap<>();

    /** By key, then by router. */
    private final Map<String, Map<String, Advert>> adverts = new HashMap<>();

    private long choicesMade;

    public LinkRoutes(String self, LinkState linkState, LinkCarrier carrier) {
        this.self = self;
        this.linkState = linkState;
        this.carrier = carrier;
    }

    /** Without a route, the one of this name goes. Links that are attached stay. */
    public void configure(String name, @Nullable Route route) {
        Route before = route == null ? byName.remove(name) : byName.put(name, route);
        if (before != null) {
            for (String key : keys(before)) {
                Group group = requireNonNull(groups.get(key));
                group.routes.remove(name);
                if (group.routes.isEmpty()) {
                    groups.remove(key);
                    tree(key).remove(before.pattern());
                    linkState.advertise(key, Advert.NONE);
                }
            }
        }
        if (route != null) {
            for (String key : keys(route)) {
                Group group = groups.computeIfAbsent(key, Group::new);
                group.routes.put(name, route);
                tree(key).put(route.pattern(), group);
            }
        }
    }

    private static List<String> keys(Route route) {
        return Stream.of(AddressClass.LINK_INBOUND, AddressClass.LINK_OUTBOUND)
                .filter(kind -> kind == AddressClass.LINK_INBOUND ? route.inbound() : route.outbound())
                .map(kind -> kind.key(route.pattern()))
                .toList();
    }

    private PatternTree<Group> tree(String key) {
        return AddressClass.LINK_INBOUND.owns(key) ? inbound : outbound;
    }

    public void useBroker(String connector, @Nullable ExternalBroker broker) {
        brokers.compute(connector, (name, before) -> broker);
    }

    public void advertised(String router, String key, Advert advert) {
        Map<String, Advert> byRouter = adverts.computeIfAbsent(key, unused -> new TreeMap<>());
        byRouter.compute(router, (name, before) -> advert.isNone() ? null : advert);
        if (byRouter.isEmpty()) {
            adverts.remove(key);
        }
    }

    /**
     * Returns false if no route takes the link.
     *
     * @param mayLeave false for a link that another router has sent to this one
     * @param ownStores takes the link if this node is chosen, and creates its store
     */
    public boolean attach(Attach request, Client client, boolean mayLeave, Destination ownStores) {
        Group group = (client instanceof Subscriber ? outbound : inbound).match(request.address());
        if (group == null || (!mayLeave && group.routes.values().stream().noneMatch(this::isServedHere))) {
            return false;
        }
        List<Choice> choices = here(group, request, client, ownStores);
        if (mayLeave) {
            choices.addAll(elsewhere(group, request, client));
        }
        group.lastChosen.keySet().retainAll(choices.stream().map(Choice::id).toList());
        Optional<Choice> least = choices.stream()
                .min(Comparator.comparingDouble(Choice::load)
                        .thenComparing(it -> group.lastChosen.getOrDefault(it.id(), 0L)));
        if (least.isPresent()) {
            group.lastChosen.put(least.get().id(), ++choicesMade);
            least.get().attach().run();
        } else {
            client.closed(LinkError.notFound("no container of the link route '" + AddressClass.nameOf(group.key)
                    + "' can be reached now" + lastErrors(group)));
        }
        return true;
    }

    private boolean isServedHere(Route route) {
        return !route.connector().isEmpty() || route.node().equals(self);
    }

    private List<Choice> here(Group group, Attach request, Client client, Destination ownStores) {
        List<Choice> choices = new ArrayList<>();
        for (Route route : group.routes.values()) {
            ExternalBroker broker = connected(route);
            if (broker != null) {
                choices.add(new Choice(
                        "/" + route.connector(), broker.status().links(), () -> broker.attach(request, client)));
            } else if (route.node().equals(self)) {
                choices.add(new Choice(self, carrier.linksTo(self), () -> ownStores.attach(request, client)));
            }
        }
        return choices;
    }

    private @Nullable ExternalBroker connected(Route route) {
        ExternalBroker broker = brokers.get(route.connector());
        return broker != null && broker.status().state() == ExternalBroker.State.CONNECTED ? broker : null;
    }

    private List<Choice> elsewhere(Group group, Attach request, Client client) {
        List<Choice> choices = new ArrayList<>();
        Map<String, Advert> advertising = adverts.getOrDefault(group.key, Map.of());
        advertising.forEach((router, advert) -> choices.add(new Choice(
                router,
                (double) Math.max(advert.measure(), carrier.linksTo(router)) / advert.count(),
                () -> carrier.carry(router, true, request, client))));
        for (String node : namedNodes(group)) {
            choices.add(new Choice(node, carrier.linksTo(node), () -> carrier.carry(node, false, request, client)));
        }
        return choices;
    }

    /** The reachable other routers that its routes name, and that do not advertise it. */
    private List<String> namedNodes(Group group) {
        return group.routes.values().stream()
                .map(Route::node)
                .filter(node -> !node.equals(self) && linkState.routes().reaches(node))
                .filter(node -> !adverts.getOrDefault(group.key, Map.of()).containsKey(node))
                .distinct()
                .toList();
    }

    private String lastErrors(Group group) {
        var text = new StringBuilder();
        for (Route route : group.routes.values()) {
            ExternalBroker broker = brokers.get(route.connector());
            if (broker != null && !broker.status().lastError().isEmpty()) {
                text.append("; connector '%s': %s"
                        .formatted(route.connector(), broker.status().lastError()));
            }
        }
        return text.toString();
    }

    private Advert own(Group group) {
        int containers = 0;
        int links = 0;
        for (Route route : group.routes.values()) {
            ExternalBroker broker = connected(route);
            if (broker != null || route.node().equals(self)) {
                containers++;
                links += broker != null ? broker.status().links() : carrier.linksTo(self);
            }
        }
        return new Advert(containers, links);
    }

    /** How many containers a route's links can go to now. */
    public int containers(String name) {
        Route route = byName.get(name);
        Group group = route == null ? null : groups.get(keys(route).get(0));
        if (group == null) {
            return 0;
        }
        int advertised = adverts.getOrDefault(group.key, Map.of()).values().stream()
                .mapToInt(Advert::count)
                .sum();
        return own(group).count() + advertised + namedNodes(group).size();
    }

    public Set<String> keys() {
        return groups.keySet();
    }

    public Set<String> routersOf(String key) {
        return adverts.getOrDefault(key, Map.of()).keySet();
    }

    public void tick() {
        groups.forEach((key, group) -> linkState.advertise(key, own(group)));
    }
}
