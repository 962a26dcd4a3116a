package io.trunkline.router.internal.forwarding;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.AddressPatterns;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.address.PatternTree;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.batch.BatchedPart;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.topology.Advert;
import io.trunkline.router.internal.topology.LinkState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routed addresses that are in use, and the way for a client to attach to one. */
public final class AddressTable {
    private final AddressPatterns patterns;
    private final LinkState linkState;
    private final MessageForwarder forwarder;
    private final CoreLinkContext context;
    private final Map<String, RoutedAddress> inUse = new HashMap<>();

    /** Senders that a shortage of memory, and not their own window, keeps from credit. */
    private final Set<BatchedPart> starved = new LinkedHashSet<>();

    private List<RoutedAddress> watched = new ArrayList<>();
    private final RoutedAddress.Owner owner = new RoutedAddress.Owner() {
        @Override
        public void drop(RoutedAddress address) {
            inUse.remove(address.name, address);
        }

        @Override
        public void watch(RoutedAddress address) {
            watched.add(address);
        }
    };

    public AddressTable(
            AddressPatterns patterns, LinkState linkState, MessageForwarder forwarder, CoreLinkContext context) {
        this.patterns = patterns;
        this.linkState = linkState;
        this.forwarder = forwarder;
        this.context = context;
    }

    /** Without a treatment, the pattern goes. Links that are attached follow the change, or are closed by it. */
    public void configure(String pattern, @Nullable Treatment treatment) {
        patterns.configure(pattern, treatment);
        if (treatment != null) {
            return;
        }
        Predicate<String> mayMatch = PatternTree.prefilter(pattern);
        for (String name : inUse.keySet()) {
            if (mayMatch.test(name) && patterns.treatmentOf(name) == null) {
                closeLinks(name, "the address pattern '" + pattern + "' has been deleted");
            }
        }
    }

    public void closeLinks(String name, String why) {
        RoutedAddress address = inUse.get(name);
        if (address != null) {
            List.copyOf(address.senders).forEach(link -> link.close(LinkError.deleted(why)));
            List.copyOf(address.consumers).forEach(link -> link.close(LinkError.deleted(why)));
        }
    }

    public void attach(Attach request, Client client, Treatment treatment) {
        String unsupported = unsupported(request, treatment);
        if (unsupported != null) {
            client.closed(new LinkError(
                    "amqp:not-implemented",
                    "'" + request.address() + "' is a routed address, which keeps no messages and offers no "
                            + unsupported + "; use a channel or queue, or a link route to one"));
            return;
        }
        RoutedAddress address = open(request.address());
        if (client instanceof Subscriber subscriber) {
            new RoutedConsumerLink(
                            context,
                            address,
                            request,
                            subscriber,
                            unsent -> takeBack(unsent, DropCounters.Reason.CONSUMER_LEFT))
                    .open();
        } else {
            new RoutedSenderLink(context, address, request, (Publisher) client, starved::add).open();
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

    private RoutedAddress open(String name) {
        return inUse.computeIfAbsent(
                name, unused -> new RoutedAddress(name, context.flushes(), patterns, linkState, forwarder, owner));
    }

    @Nullable
    RoutedAddress find(String name) {
        return inUse.get(name);
    }

    public void advertised(String router, String key, Advert advert) {
        String name = AddressClass.nameOf(key);
        AddressClass kind = AddressSyntax.classOf(name);
        if (kind.owns(key) && (kind == AddressClass.MOBILE || kind == AddressClass.AREA)) {
            open(name).advertised(router, advert);
        }
    }

    /** Finds another way for copies that never left, which are given oldest first. A multicast's has none. */
    void takeBack(List<RoutedMessage> unsent, DropCounters.Reason why) {
        for (int i = unsent.size() - 1; i >= 0; i--) {
            RoutedMessage routed = unsent.get(i);
            RoutedAddress address = inUse.get(routed.origin.address());
            routed.untarget();
            if (address == null || routed.treatment == Treatment.MULTICAST) {
                routed.drop(why);
            } else {
                address.takeBack(routed);
            }
        }
    }

    public void tick() {
        List<RoutedAddress> due = watched;
        watched = new ArrayList<>();
        due.forEach(RoutedAddress::review);
        starved.forEach(BatchedPart::touch);
        starved.clear();
    }

    public int size() {
        return inUse.size();
    }

    public Stream<Map<String, Object>> rows() {
        return inUse.values().stream().map(RoutedAddress::row);
    }
}
