package io.trunkline.router.internal.forwarding;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.AddressPatterns;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.batch.BatchedPart;
import io.trunkline.router.internal.batch.FlushQueue;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.topology.Advert;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.topology.Routes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A routed address that is in use: its senders here, its consumers anywhere, and the anycasts that wait for one. */
final class RoutedAddress extends BatchedPart {
    /** Keeps the addresses that are in use. */
    interface Owner {
        void drop(RoutedAddress address);

        /** Asks for a {@link RoutedAddress#review} at the next tick. */
        void watch(RoutedAddress address);
    }

    final String name;
    final Set<RoutedSenderLink> senders = new LinkedHashSet<>(2);
    final List<RoutedConsumerLink> consumers = new ArrayList<>(0);

    /** Of the bodies that this router's senders have left here, be they attached or not. */
    long heldBytes;

    long deliveries;

    /** For this router to find a consumer for. */
    private final ArrayDeque<RoutedMessage> fresh = new ArrayDeque<>(0);

    /** Sent here by another router, for this one's consumers. */
    private final ArrayDeque<RoutedMessage> arrived = new ArrayDeque<>(0);

    /** Only those of reachable routers. */
    private final List<RemoteConsumers> remotes = new ArrayList<>(0);

    private final AddressClass addressClass;
    private final AddressPatterns patterns;
    private final LinkState linkState;
    private final MessageForwarder forwarder;
    private final Owner owner;
    private final AnycastBalancer balancer = new AnycastBalancer();
    private Advert advertised = Advert.NONE;
    private Treatment treatment = Treatment.BALANCED;
    private long patternsVersion = -1;
    private boolean wasServed;
    private boolean arrivalsWaited;
    private boolean watched;

    RoutedAddress(
            String name,
            FlushQueue flushes,
            AddressPatterns patterns,
            LinkState linkState,
            MessageForwarder forwarder,
            Owner owner) {
        super(flushes);
        this.name = name;
        this.patterns = patterns;
        this.linkState = linkState;
        this.forwarder = forwarder;
        this.owner = owner;
        addressClass = AddressSyntax.classOf(name);
    }

    /** What this router's senders get. A message from another router brings its own. */
    Treatment treatment() {
        if (patternsVersion != patterns.version()) {
            patternsVersion = patterns.version();
            treatment = Objects.requireNonNullElse(patterns.treatmentOf(name), treatment);
        }
        return treatment;
    }

    boolean isServed() {
        return !consumers.isEmpty() || !remotes.isEmpty();
    }

    int waiting() {
        return fresh.size() + arrived.size();
    }

    void advertised(String router, Advert advert) {
        RemoteConsumers remote = remotes.stream()
                .filter(known -> known.router.equals(router))
                .findFirst()
                .orElse(null);
        if (advert.isNone()) {
            remotes.remove(remote);
        } else {
            if (remote == null) {
                remote = new RemoteConsumers(router, forwarder, this::mayFlow);
                remotes.add(remote);
            }
            remote.advert = advert;
        }
        touch();
    }

    /** Gives a copy to each consumer here, and to each neighbour that leads on along the ingress router's tree. */
    void multicast(RoutedMessage routed, String ingress) {
        deliveries++;
        boolean copied = !consumers.isEmpty();
        for (RoutedConsumerLink consumer : consumers) {
            consumer.queue(routed.copy());
        }
        if (!remotes.isEmpty()) {
            List<String> served = new ArrayList<>(2);
            for (RemoteConsumers remote : remotes) {
                String branch = linkState.routes().branch(ingress, remote.router);
                if (branch != null && !served.contains(branch)) {
                    served.add(branch);
                    copied = true;
                    if (!forwarder.multicast(routed.copy(), branch, ingress)) {
                        routed.drop(DropCounters.Reason.NO_ROUTE);
                    }
                }
            }
        }
        if (!copied) {
            routed.count(DropCounters.Reason.NO_CONSUMER);
        }
        routed.giveUp(Outcome.RELEASED, null);
    }

    void anycast(RoutedMessage routed, boolean forThisRouter) {
        deliveries++;
        (forThisRouter ? arrived : fresh).add(routed);
        touch();
    }

    /** An anycast that never left goes ahead of those that wait. */
    void takeBack(RoutedMessage routed) {
        fresh.addFirst(routed);
        touch();
    }

    /** A candidate has more room. */
    void mayFlow() {
        if (waiting() > 0) {
            touch();
        }
    }

    void dispatch() {
        dispatch(arrived, consumers.isEmpty());
        dispatch(fresh, true);
    }

    private void dispatch(ArrayDeque<RoutedMessage> messages, boolean mayLeave) {
        for (RoutedMessage routed = messages.peek(); routed != null; routed = messages.peek()) {
            AnycastCandidate candidate = choose(routed, mayLeave);
            if (candidate != null) {
                candidate.take(messages.remove());
            } else if (isServed()) {
                return;
            } else {
                messages.remove().drop(DropCounters.Reason.NO_CONSUMER);
            }
        }
    }

    private @Nullable AnycastCandidate choose(RoutedMessage routed, boolean mayLeave) {
        Treatment wanted = routed.treatment;
        for (RoutedConsumerLink consumer : consumers) {
            if (consumer.hasRoom()) {
                balancer.offer(consumer, wanted);
            }
        }
        if (mayLeave && !remotes.isEmpty() && (wanted == Treatment.BALANCED || consumers.isEmpty())) {
            offerRemotes(routed);
        }
        return balancer.choose();
    }

    private void offerRemotes(RoutedMessage routed) {
        Treatment wanted = routed.treatment;
        List<RemoteConsumers> eligible = wanted == Treatment.CLOSEST && remotes.size() > 1 ? nearest() : remotes;
        // With no choice to make, it is better to wait beside the consumers than a round trip away from them.
        boolean sole = eligible.size() == 1 && consumers.isEmpty();
        for (RemoteConsumers remote : eligible) {
            if ((sole || remote.hasRoom()) && forwarder.admits(routed, remote.router)) {
                balancer.offer(remote, wanted);
            }
        }
    }

    private List<RemoteConsumers> nearest() {
        List<RemoteConsumers> nearest = new ArrayList<>();
        long lowest = Long.MAX_VALUE;
        for (RemoteConsumers remote : remotes) {
            long cost = linkState.routes().cost(remote.router);
            if (cost < lowest) {
                lowest = cost;
                nearest.clear();
            }
            if (cost == lowest) {
                nearest.add(remote);
            }
        }
        return nearest;
    }

    @Override
    protected void flush() {
        dispatch();
        if (wasServed != isServed()) {
            wasServed = isServed();
            senders.forEach(RoutedSenderLink::touch);
        }
        // Consumers' credit swings all the time. Only a leap is told at once, and the rest at the next review.
        if (consumers.size() != advertised.count()
                || (forwarder.hasNeighbours() && capacity() > 2L * advertised.measure())) {
            advertise();
        }
        if (!isServed() && senders.isEmpty()) {
            owner.drop(this);
        } else if (!watched) {
            watched = true;
            owner.watch(this);
        }
    }

    /** At the tick after it was last used. */
    void review() {
        watched = false;
        long capacity = capacity();
        if (capacity > advertised.measure() || 4 * capacity < advertised.measure()) {
            advertise();
        }
        if (arrivalsWaited && !arrived.isEmpty() && arrived.element().hops < Routes.MOST_HOPS / 2) {
            // This router's consumers are stuck or slow, so another's that have room may as well help.
            dispatch(arrived, true);
        }
        arrivalsWaited = !arrived.isEmpty();
        mayFlow();
    }

    private long capacity() {
        long capacity = 0;
        for (RoutedConsumerLink consumer : consumers) {
            capacity += consumer.capacity();
        }
        return Math.min(capacity, Integer.MAX_VALUE);
    }

    private void advertise() {
        advertised = new Advert(consumers.size(), (int) capacity());
        if (addressClass != AddressClass.LOCAL) {
            linkState.advertise(addressClass.key(name), advertised);
        }
    }

    Map<String, Object> row() {
        Treatment configured = patterns.treatmentOf(name);
        return EntityType.ROUTE.row(
                addressClass.key(name),
                addressClass.label(),
                name,
                configured == null ? "" : configured.label(),
                senders.size(),
                consumers.size()
                        + remotes.stream().mapToLong(RemoteConsumers::consumers).sum(),
                remotes.stream().map(remote -> remote.router).sorted().collect(Collectors.joining(",")),
                waiting(),
                deliveries);
    }
}
