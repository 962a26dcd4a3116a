package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.Names;
import io.trunkline.router.internal.address.PatternTree;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.topology.Advert;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The patterns that make addresses routed, and the routed addresses that are in use. */
public final class AddressTable {
    private final Core core;
    private final PatternTree<Treatment> patterns = new PatternTree<>();
    private final Map<String, Treatment> configured = new HashMap<>();
    private final Map<String, Address> inUse = new HashMap<>();

    /** Senders that a shortage of memory, and not their own window, keeps from credit. */
    private final Set<Batched> starved = new LinkedHashSet<>();

    private List<Address> watched = new ArrayList<>();
    private long version;

    AddressTable(Core core) {
        this.core = core;
    }

    /** Without a treatment, the pattern goes. Links that are attached follow the change, or are closed by it. */
    public void configure(String pattern, @Nullable Treatment treatment) {
        version++;
        if (treatment != null) {
            patterns.put(pattern, treatment);
            configured.put(pattern, treatment);
            return;
        }
        patterns.remove(pattern);
        configured.remove(pattern);
        Predicate<String> mayMatch = PatternTree.sieve(pattern);
        for (String name : inUse.keySet()) {
            if (mayMatch.test(name) && treatmentOf(name) == null) {
                closeLinks(name, "the address pattern '" + pattern + "' has been deleted");
            }
        }
    }

    /** Rises with each change of the patterns. */
    long version() {
        return version;
    }

    void closeLinks(String name, String why) {
        Address address = inUse.get(name);
        if (address != null) {
            List.copyOf(address.senders).forEach(link -> link.close(LinkError.deleted(why)));
            List.copyOf(address.consumers).forEach(link -> link.close(LinkError.deleted(why)));
        }
    }

    /** Null if it is not routed. */
    @Nullable
    Treatment treatmentOf(String name) {
        return switch (Names.classOf(name)) {
            case AREA -> Treatment.MULTICAST;
            case LOCAL -> Objects.requireNonNullElse(patterns.match(name), Treatment.BALANCED);
            default -> patterns.match(name);
        };
    }

    void attach(Attach request, Client client, Treatment treatment) {
        String unsupported = unsupported(request, treatment);
        if (unsupported != null) {
            client.closed(new LinkError(
                    "amqp:not-implemented",
                    "'" + request.address() + "' is a routed address, which keeps no messages and offers no "
                            + unsupported + "; use a channel or queue, or a link route to one"));
            return;
        }
        Address address = open(request.address());
        if (client instanceof Subscriber subscriber) {
            new ConsumerLink(address, request, subscriber).open();
        } else {
            new SenderLink(address, request, (Publisher) client).open();
        }
    }

    private static @Nullable String unsupported(Attach request, Treatment treatment) {
        if (request.selector() != null) {
            return "selectors";
        }
        if (request.subscription() != null) {
            return "durable or shared subscriptions";
        }
        if (request.start().kind() != StartPosition.Kind.UNSTATED
                && request.start().kind() != StartPosition.Kind.NEXT) {
            return "positions";
        }
        for (Attach.Option option : request.options()) {
            if (option != Attach.Option.BROWSE) {
                return "option '" + option.name().toLowerCase(Locale.ROOT).replace('_', '-') + "'";
            }
        }
        return request.has(Attach.Option.BROWSE) && treatment != Treatment.MULTICAST ? "browsing" : null;
    }

    private Address open(String name) {
        return inUse.computeIfAbsent(name, unused -> new Address(core, name));
    }

    @Nullable
    Address find(String name) {
        return inUse.get(name);
    }

    void drop(Address address) {
        inUse.remove(address.name, address);
    }

    void advertised(String router, String key, Advert advert) {
        String name = AddressClass.nameOf(key);
        AddressClass kind = Names.classOf(name);
        if (kind.owns(key) && (kind == AddressClass.MOBILE || kind == AddressClass.AREA)) {
            open(name).advertised(router, advert);
        }
    }

    /** Finds another way for copies that never left, which are given oldest first. A multicast's has none. */
    void takeBack(List<Parcel> unsent, Drops.Reason why) {
        for (int i = unsent.size() - 1; i >= 0; i--) {
            Parcel parcel = unsent.get(i);
            Address address = inUse.get(parcel.origin.address());
            parcel.untarget();
            if (address == null || parcel.treatment == Treatment.MULTICAST) {
                parcel.drop(why);
            } else {
                address.takeBack(parcel);
            }
        }
    }

    void watch(Address address) {
        watched.add(address);
    }

    void starve(Batched sender) {
        starved.add(sender);
    }

    void tick() {
        List<Address> due = watched;
        watched = new ArrayList<>();
        due.forEach(Address::review);
        starved.forEach(Batched::touch);
        starved.clear();
    }

    Collection<Address> inUse() {
        return inUse.values();
    }

    Map<String, Treatment> configured() {
        return configured;
    }
}
