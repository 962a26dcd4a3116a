package io.trunkline.router.internal.mesh;

import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.router.internal.mesh.MeshAnnouncement.Lifetime;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the routers of one cluster have announced, and which of them this one must dial. A router takes part only once it
 * has heard all members and no older one has its name. A process that has crashed announces nothing, so it is no rival
 * to its successor even while it is still in the view.
 */
public final class MeshMembers<M> {
    /** How long a new member of the view may take to announce itself. */
    public static final long PATIENCE_MILLIS = 5_000;

    private final String router;
    private final Endpoint endpoint;
    private final Supplier<Lifetime> lifetime;
    private final Map<M, MeshAnnouncement> heard = new HashMap<>();
    private List<M> view = List.of();
    private Optional<Listener> clients = Optional.empty();
    private Optional<MeshAnnouncement> olderNamesake = Optional.empty();
    private long patientUntilMillis;
    private boolean admitted;

    /** The lifetime is this process's, and is also the clock. */
    public MeshMembers(String router, Endpoint endpoint, Supplier<Lifetime> lifetime) {
        this.router = router;
        this.endpoint = endpoint;
        this.lifetime = lifetime;
        patientUntilMillis = lifetime.get().ageMillis() + PATIENCE_MILLIS;
    }

    public synchronized MeshAnnouncement own() {
        return new MeshAnnouncement(router, endpoint, clients, lifetime.get(), admitted);
    }

    /** Returns whether the own announcement has changed. */
    public synchronized boolean review(Optional<Listener> ownClients) {
        boolean admit = olderNamesake.isEmpty() && (admitted || hasHeardAll());
        boolean changed = admit != admitted || !ownClients.equals(clients);
        admitted = admit;
        clients = ownClients;
        return changed;
    }

    public synchronized void heard(M member, MeshAnnouncement announcement) {
        heard.put(member, announcement);
        Lifetime own = lifetime.get();
        if (announcement.router().equals(router)
                && announcement.lifetime().id() != own.id()
                && own.isYoungerThan(announcement.lifetime())) {
            olderNamesake = Optional.of(announcement);
        }
    }

    public synchronized void viewed(Collection<M> members) {
        if (!view.containsAll(members)) {
            patientUntilMillis = lifetime.get().ageMillis() + PATIENCE_MILLIS;
        }
        view = List.copyOf(members);
        heard.keySet().retainAll(view);
    }

    /** Those that have had their time count as heard. */
    public synchronized boolean hasHeardAll() {
        return (!view.isEmpty() && heard.keySet().containsAll(view))
                || lifetime.get().ageMillis() >= patientUntilMillis;
    }

    /** The running node that had this one's name first. */
    public synchronized Optional<MeshAnnouncement> olderNamesake() {
        return olderNamesake;
    }

    private Stream<MeshAnnouncement> others() {
        return heard.values().stream().filter(other -> !other.router().equals(router));
    }

    public synchronized Set<String> otherNames() {
        return others().map(MeshAnnouncement::router).collect(Collectors.toSet());
    }

    /** One for each name, in the order of their names. */
    private Collection<MeshAnnouncement> admittedOthers() {
        return others().filter(MeshAnnouncement::admitted)
                .collect(Collectors.toMap(
                        MeshAnnouncement::router,
                        other -> other,
                        BinaryOperator.minBy(Comparator.comparing(MeshAnnouncement::lifetime, Lifetime.BY_START)),
                        TreeMap::new))
                .values();
    }

    /** Where the other routers serve clustered stores. */
    public synchronized List<Listener> otherListeners() {
        return admittedOthers().stream()
                .flatMap(other -> other.clients().stream())
                .toList();
    }

    /** Of each pair, the router with the lower name dials, unless only the other can be dialled. */
    public synchronized Set<Endpoint> toDial() {
        return admittedOthers().stream()
                .filter(other -> admitted && other.endpoint().port() != 0)
                .filter(other -> endpoint.port() == 0 || router.compareTo(other.router()) < 0)
                .map(MeshAnnouncement::endpoint)
                .collect(Collectors.toSet());
    }
}
