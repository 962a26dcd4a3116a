package io.trunkline.router.internal.core;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.Names;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.wire.LinkRequest;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes each new link to what its address stands for: a store, a link route, a routed address, or first use. */
public final class Resolver {
    private final Core core;
    private final AccessGuard guard;
    private final Map<String, Destination> stores = new HashMap<>();
    private @Nullable Destination fallback;

    Resolver(Core core, AccessGuard guard) {
        this.core = core;
        this.guard = guard;
    }

    /** Links that were routed under this name are closed, since they would never meet the store's. */
    public void bind(String name, Destination store) {
        stores.put(name, store);
        core.addresses.closeLinks(name, "'" + name + "' has become a channel or queue; attach again");
    }

    public void unbind(String name) {
        stores.remove(name);
    }

    public void setFallback(@Nullable Destination newFallback) {
        fallback = newFallback;
    }

    Set<String> stores() {
        return stores.keySet();
    }

    /** For a client of this node, whose rights on the address as it wrote it are checked already. */
    public void attach(Attach request, Client client) {
        Attach plain;
        try {
            plain = AddressOptions.apply(request, client instanceof Subscriber);
        } catch (IllegalArgumentException e) {
            client.closed(LinkError.invalid(String.valueOf(e.getMessage())));
            return;
        }
        if (plain.address().isEmpty()) {
            client.closed(LinkError.invalid("the link's address is empty"));
            return;
        }
        if (toStore(plain, client)) {
            return;
        }
        if (Names.classOf(plain.address()) != AddressClass.MOBILE) {
            toPlace(plain, client);
        } else if (!core.linkRoutes.attach(plain, client, true)) {
            Treatment treatment = core.addresses.treatmentOf(plain.address());
            if (treatment == null) {
                createStore(plain, client);
            } else {
                core.addresses.attach(plain, client, treatment);
            }
        }
    }

    /** For a link that a neighbour has passed on. */
    void arrived(LinkRequest link, Client client) {
        if (!link.target().equals(core.id)) {
            depart(link.oneHopOn(), client);
            return;
        }
        Attach request = link.attach();
        String address = request.address();
        Optional<LinkError> refusal = Names.local(address).equals(Routing.MANAGEMENT)
                ? Optional.of(
                        LinkError.unauthorized("router " + core.id + " is managed only through its own listeners"))
                : refusal(request, link.subscriber());
        if (refusal.isPresent()) {
            client.closed(refusal.get());
        } else if (toStore(request, client)) {
            return;
        } else if (Names.classOf(address) == AddressClass.TOPOLOGICAL) {
            toPlace(request, client);
        } else if (core.linkRoutes.attach(request, client, false)) {
            return;
        } else if (link.viaRoute()
                || Names.classOf(address) != AddressClass.MOBILE
                || core.addresses.treatmentOf(address) != null) {
            client.closed(LinkError.notFound("router " + core.id + " has no store or container for '" + address + "'"));
        } else {
            createStore(request, client);
        }
    }

    private boolean toStore(Attach request, Client client) {
        Destination store = stores.get(request.address());
        if (store != null) {
            store.attach(request, client);
        }
        return store != null;
    }

    void createStore(Attach request, Client client) {
        if (fallback == null) {
            client.closed(LinkError.notFound(
                    "nothing has the address '" + request.address() + "', and no broker is running"));
        } else {
            fallback.attach(request, client);
        }
    }

    private void toPlace(Attach request, Client client) {
        String address = request.address();
        AddressClass kind = Names.classOf(address);
        Names.Place place = Names.place(address).orElse(null);
        if (kind != AddressClass.LOCAL && place == null) {
            client.closed(LinkError.notFound(
                    "nothing has the address '" + address + "'; a topological one reads _topo/0/ROUTER/NAME"));
        } else if (place != null
                && kind == AddressClass.TOPOLOGICAL
                && !place.router().equals(core.id)) {
            depart(place.router(), false, request, client);
        } else if (place != null && place.isDynamic()) {
            client.closed(LinkError.notFound("the dynamic node '" + address + "' is gone"));
        } else {
            toLocal(kind == AddressClass.AREA ? request : request.withAddress(Names.local(address)), client);
        }
    }

    private void toLocal(Attach request, Client client) {
        boolean subscriber = client instanceof Subscriber;
        Optional<LinkError> refusal = refusal(request, subscriber);
        if (Names.local(request.address()).equals(Routing.MANAGEMENT)) {
            if (!request.address().equals(Routing.MANAGEMENT)) {
                refusal = Optional.of(LinkError.notAllowed("each router is managed through its own listeners"));
            } else if (subscriber && !request.caller().user().equals(Caller.NODE)) {
                refusal = Optional.of(LinkError.notAllowed(
                        Routing.MANAGEMENT + " only takes requests; receive the replies on a dynamic node"));
            } else if (toStore(request, client)) {
                return;
            }
        }
        if (refusal.isPresent()) {
            client.closed(refusal.get());
        } else {
            core.addresses.attach(request, client, requireNonNull(core.addresses.treatmentOf(request.address())));
        }
    }

    /** Every spelling of a local address has that address's access list. Another node's user is anonymous here. */
    private Optional<LinkError> refusal(Attach request, boolean subscriber) {
        AccessGuard.Rules rules = guard.rules();
        Caller caller = request.caller();
        if (!rules.knows(caller.user())) {
            caller = new Caller(Caller.ANONYMOUS, caller.host(), caller.container(), caller.description());
        }
        Right taking = request.has(Attach.Option.BROWSE) ? Right.PEEK : Right.SUBSCRIBE;
        return rules.refusal(caller, subscriber ? taking : Right.PUBLISH, Names.local(request.address()));
    }

    /** After a change of the access lists. It covers the links that no listener of this node knows by this name. */
    public void checkRights() {
        for (CoreLink link : List.copyOf(core.links)) {
            boolean served = link instanceof FarEnd far
                    ? !far.isPassing()
                    : !(link instanceof Tunnels.Near) && Names.classOf(link.request.address()) != AddressClass.MOBILE;
            if (served) {
                refusal(link.request, link.subscriber).ifPresent(link::close);
            }
        }
    }

    void depart(String router, boolean viaRoute, Attach request, Client client) {
        linkTo(router, viaRoute, request, client).ifPresent(link -> depart(link, client));
    }

    /** To a neighbour that has the link's store, or is to make it. */
    void carry(Peer owner, Attach request, Client client) {
        linkTo(owner.router(), false, request, client).ifPresent(link -> owner.tunnels.open(link, client));
    }

    /** Nothing if it has refused the client. */
    private static Optional<LinkRequest> linkTo(String router, boolean viaRoute, Attach request, Client client) {
        boolean waits = !(client instanceof Publisher publisher) || publisher.waitsForConsumers();
        var link = new LinkRequest(router, 0, viaRoute, client instanceof Subscriber, waits, request);
        if (request.subscription() != null) {
            client.closed(new LinkError("amqp:not-implemented", link.lacks("durable or shared subscriptions")));
            return Optional.empty();
        }
        return Optional.of(link);
    }

    private void depart(LinkRequest link, Client client) {
        Peer peer = core.peers.to(core.routes().nextHop(link.target()));
        if (peer == null || link.hops() >= Parcel.MOST_HOPS) {
            client.closed(LinkError.notFound("'" + link.attach().address() + "' is on router " + link.target()
                    + ", which router " + core.id + " cannot reach"));
        } else {
            peer.tunnels.open(link, client);
        }
    }
}
