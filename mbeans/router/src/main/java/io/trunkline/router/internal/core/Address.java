package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.Names;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.topology.Advert;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A routed address that is in use: its senders here, its consumers anywhere, and the anycasts that wait for one. */
final class Address extends Batched {
    final String name;
    final AddressClass addressClass;
    final Set<SenderLink> senders = new LinkedHashSet<>(2);
    final List<ConsumerLink> consumers = new ArrayList<>(0);

    /** Only those of reachable routers. */
    final List<RemoteConsumers> remotes = new ArrayList<>(0);

    /** Of the bodies that this router's senders have left here, be they attached or not. */
    long heldBytes;

    long deliveries;

    /** For this router to find a consumer for. */
    private final ArrayDeque<Parcel> fresh = new ArrayDeque<>(0);

    /** Sent here by another router, for this one's consumers. */
    private final ArrayDeque<Parcel> arrived = new ArrayDeque<>(0);

    private final Rotation rotation = new Rotation();
    private Advert advertised = Advert.NONE;
    private Treatment treatment = Treatment.BALANCED;
    private long patternsVersion = -1;
    private boolean wasServed;
    private boolean arrivalsWaited;
    private boolean watched;

    Address(Core core, String name) {
        super(core);
        this.name = name;
        addressClass = Names.classOf(name);
    }

    /** What this router's senders get. A parcel from another router brings its own. */
    Treatment treatment() {
        if (patternsVersion != core.addresses.version()) {
            patternsVersion = core.addresses.version();
            treatment = Objects.requireNonNullElse(core.addresses.treatmentOf(name), treatment);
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
                remote = new RemoteConsumers(this, router);
                remotes.add(remote);
            }
            remote.advert = advert;
        }
        touch();
    }

    /** Gives a copy to each consumer here, and to each neighbour that leads on along the ingress router's tree. */
    void multicast(Parcel parcel, String ingress) {
        deliveries++;
        boolean copied = !consumers.isEmpty();
        for (ConsumerLink consumer : consumers) {
            consumer.queue(parcel.copy());
        }
        if (!remotes.isEmpty()) {
            List<String> served = new ArrayList<>(2);
            for (RemoteConsumers remote : remotes) {
                String branch = core.routes().branch(ingress, remote.router);
                if (branch != null && !served.contains(branch)) {
                    served.add(branch);
                    copied = true;
                    if (!core.peers.forward(parcel.copy(), branch, ingress)) {
                        parcel.drop(Drops.Reason.NO_ROUTE);
                    }
                }
            }
        }
        if (!copied) {
            parcel.count(Drops.Reason.NO_CONSUMER);
        }
        parcel.giveUp(Outcome.RELEASED, null);
    }

    void anycast(Parcel parcel, boolean forThisRouter) {
        deliveries++;
        (forThisRouter ? arrived : fresh).add(parcel);
        touch();
    }

    /** An anycast that never left goes ahead of those that wait. */
    void takeBack(Parcel parcel) {
        fresh.addFirst(parcel);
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

    private void dispatch(ArrayDeque<Parcel> parcels, boolean mayLeave) {
        for (Parcel parcel = parcels.peek(); parcel != null; parcel = parcels.peek()) {
            Candidate candidate = choose(parcel, mayLeave);
            if (candidate != null) {
                candidate.take(parcels.remove());
            } else if (isServed()) {
                return;
            } else {
                parcels.remove().drop(Drops.Reason.NO_CONSUMER);
            }
        }
    }

    private @Nullable Candidate choose(Parcel parcel, boolean mayLeave) {
        Treatment wanted = parcel.treatment;
        for (ConsumerLink consumer : consumers) {
            if (consumer.hasRoom()) {
                rotation.offer(consumer, wanted);
            }
        }
        if (mayLeave && !remotes.isEmpty() && (wanted == Treatment.BALANCED || consumers.isEmpty())) {
            offerRemotes(parcel);
        }
        return rotation.choose();
    }

    private void offerRemotes(Parcel parcel) {
        Treatment wanted = parcel.treatment;
        List<RemoteConsumers> eligible = wanted == Treatment.CLOSEST && remotes.size() > 1 ? nearest() : remotes;
        // With no choice to make, it is better to wait beside the consumers than a round trip away from them.
        boolean sole = eligible.size() == 1 && consumers.isEmpty();
        for (RemoteConsumers remote : eligible) {
            if ((sole || remote.hasRoom()) && core.peers.admits(parcel, remote.router)) {
                rotation.offer(remote, wanted);
            }
        }
    }

    private List<RemoteConsumers> nearest() {
        List<RemoteConsumers> nearest = new ArrayList<>();
        long lowest = Long.MAX_VALUE;
        for (RemoteConsumers remote : remotes) {
            long cost = core.routes().cost(remote.router);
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
    void flush() {
        dispatch();
        if (wasServed != isServed()) {
            wasServed = isServed();
            senders.forEach(SenderLink::touch);
        }
        // Consumers' credit swings all the time. Only a leap is told at once, and the rest at the next review.
        if (consumers.size() != advertised.count() || (core.peers.any() && capacity() > 2L * advertised.measure())) {
            advertise();
        }
        if (!isServed() && senders.isEmpty()) {
            core.addresses.drop(this);
        } else if (!watched) {
            watched = true;
            core.addresses.watch(this);
        }
    }

    /** At the tick after it was last used. */
    void review() {
        watched = false;
        long capacity = capacity();
        if (capacity > advertised.measure() || 4 * capacity < advertised.measure()) {
            advertise();
        }
        if (arrivalsWaited && !arrived.isEmpty() && arrived.element().hops < Parcel.MOST_HOPS / 2) {
            // This router's consumers are stuck or slow, so another's that have room may as well help.
            dispatch(arrived, true);
        }
        arrivalsWaited = !arrived.isEmpty();
        mayFlow();
    }

    private long capacity() {
        long capacity = 0;
        for (ConsumerLink consumer : consumers) {
            capacity += consumer.capacity();
        }
        return Math.min(capacity, Integer.MAX_VALUE);
    }

    private void advertise() {
        advertised = new Advert(consumers.size(), (int) capacity());
        if (addressClass != AddressClass.LOCAL) {
            core.linkState.advertise(addressClass.key(name), advertised);
        }
    }
}
