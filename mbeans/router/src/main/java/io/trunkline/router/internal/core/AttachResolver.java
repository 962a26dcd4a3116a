package io.trunkline.router.internal.core;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.AddressOptions;
import io.trunkline.router.internal.address.AddressPatterns;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.carrier.LinkCarrier;
import io.trunkline.router.internal.forwarding.AddressTable;
import io.trunkline.router.internal.link.CoreLink;
import io.trunkline.router.internal.linkroute.LinkRoutes;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes each new link to what its address stands for: a store, a link route, a routed address, or first use. */
public final class AttachResolver {
    private final String self;
    private final AddressPatterns patterns;
    private final AddressTable addresses;
    private final LinkRoutes linkRoutes;
    private final LinkCarrier carrier;
    private final AccessGuard guard;
    private final Collection<CoreLink> links;
    private final Map<String, Destination> stores = new HashMap<>();
    private @Nullable Destination fallback;

    AttachResolver(
            String self,
            AddressPatterns patterns,
            AddressTable addresses,
            LinkRoutes linkRoutes,
            LinkCarrier carrier,
            AccessGuard guard,
            Collection<CoreLink> links) {
        this.self = self;
        this.patterns = patterns;
        this.addresses = addresses;
        this.linkRoutes = linkRoutes;
        this.carrier = carrier;
        this.guard = guard;
        this.links = links;
    }

    /** Links that were routed under this name are closed, since they would never meet the store's. */
    public void bind(String name, Destination store) {
        stores.put(name, store);
        addresses.closeLinks(name, "'" + name + "' has become a channel or queue; attach again");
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
        if (AddressSyntax.classOf(plain.address()) != AddressClass.MOBILE) {
            toPlace(plain, client);
        } else if (!linkRoutes.attach(plain, client, true, this::createStore)) {
            Treatment treatment = patterns.treatmentOf(plain.address());
            if (treatment == null) {
                createStore(plain, client);
            } else {
                addresses.attach(plain, client, treatment);
            }
        }
    }

    /** For a link that another router has carried to this one. */
    void arrived(Attach request, Client client, boolean viaRoute) {
        String address = request.address();
        Optional<LinkError> refusal = AddressSyntax.local(address).equals(Routing.MANAGEMENT)
                ? Optional.of(LinkError.unauthorized("router " + self + " is managed only through its own listeners"))
                : refusal(request, client instanceof Subscriber);
        if (refusal.isPresent()) {
            client.closed(refusal.get());
        } else if (toStore(request, client)) {
            return;
        } else if (AddressSyntax.classOf(address) == AddressClass.TOPOLOGICAL) {
            toPlace(request, client);
        } else if (linkRoutes.attach(request, client, false, this::createStore)) {
            return;
        } else if (viaRoute
                || AddressSyntax.classOf(address) != AddressClass.MOBILE
                || patterns.treatmentOf(address) != null) {
            client.closed(LinkError.notFound("router " + self + " has no store or container for '" + address + "'"));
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

    private void createStore(Attach request, Client client) {
        if (fallback == null) {
            client.closed(LinkError.notFound(
                    "nothing has the address '" + request.address() + "', and no broker is running"));
        } else {
            fallback.attach(request, client);
        }
    }

    private void toPlace(Attach request, Client client) {
        String address = request.address();
        AddressClass kind = AddressSyntax.classOf(address);
        AddressSyntax.Place place = AddressSyntax.place(address).orElse(null);
        if (kind != AddressClass.LOCAL && place == null) {
            client.closed(LinkError.notFound(
                    "nothing has the address '" + address + "'; a topological one reads _topo/0/ROUTER/NAME"));
        } else if (place != null
                && kind == AddressClass.TOPOLOGICAL
                && !place.router().equals(self)) {
            carrier.carry(place.router(), false, request, client);
        } else if (place != null && place.isDynamic()) {
            client.closed(LinkError.notFound("the dynamic node '" + address + "' is gone"));
        } else {
            toLocal(kind == AddressClass.AREA ? request : request.withAddress(AddressSyntax.local(address)), client);
        }
    }

    private void toLocal(Attach request, Client client) {
        boolean subscriber = client instanceof Subscriber;
        Optional<LinkError> refusal = refusal(request, subscriber);
        if (AddressSyntax.local(request.address()).equals(Routing.MANAGEMENT)) {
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
            addresses.attach(request, client, requireNonNull(patterns.treatmentOf(request.address())));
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
        return rules.refusal(caller, subscriber ? taking : Right.PUBLISH, AddressSyntax.local(request.address()));
    }

    /** After a change of the access lists. */
    public void checkRights() {
        for (CoreLink link : List.copyOf(links)) {
            if (link.isCheckedByCore()) {
                refusal(link.request(), link.isSubscriber()).ifPresent(link::close);
            }
        }
    }
}
