package io.trunkline.peering.internal.directory;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.peering.spi.directory.RouterPart;
import io.trunkline.peering.spi.directory.RouterPart.Mesh;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Decides whether this node's router takes part in the mesh, and which others it dials. It takes part only once it has heard
 * all members and no older one has its name. A process that has crashed announces nothing, so it is no rival to its
 * successor even while it is still in the view. The {@link DirectoryMember}'s lock guards the fields.
 */
public final class MeshMember {
    private static final System.Logger LOG = System.getLogger(MeshMember.class.getName());

    private final RouterPart router;
    private final Supplier<ProcessLifetime> lifetime;
    private final Consumer<String> clashListener;

    /** Opens when the router has found its name free, or taken. */
    private final CountDownLatch decided = new CountDownLatch(1);

    /** The processes that have announced an endpoint. Any other that lacks one is taken to be still starting. */
    private final Set<Long> hadNetwork = new HashSet<>();

    private Optional<Listener> clients = Optional.empty();
    private boolean nameIsTaken;
    private boolean admitted;

    /** The listener gets the words for the operator, if an older node has the router's name. */
    public MeshMember(RouterPart router, Supplier<ProcessLifetime> lifetime, Consumer<String> clashListener) {
        this.router = router;
        this.lifetime = lifetime;
        this.clashListener = clashListener;
    }

    public void awaitDecision() throws InterruptedException {
        if (!decided.await(2 * DirectoryMember.PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
            LOG.log(Level.INFO, "The router is still waiting for the other members of its cluster");
        }
    }

    RouterAnnouncement announcement() {
        return new RouterAnnouncement(router.routerId(), router.endpoint(), clients, lifetime.get(), admitted);
    }

    /** Due as an announcement arrives, since the age in it is true only then. */
    void heard(RouterAnnouncement other) {
        if (other.endpoint().isPresent()) {
            hadNetwork.add(other.lifetime().id());
        }
        ProcessLifetime own = lifetime.get();
        if (!nameIsTaken
                && other.id().equals(router.routerId())
                && other.lifetime().id() != own.id()
                && own.isYoungerThan(other.lifetime())) {
            nameIsTaken = true;
            String clash = "the name '" + other.id() + "' is in use by another node of this cluster"
                    + other.endpoint().map(it -> ", whose router is at " + it).orElse("")
                    + "; give this node its own --name, or stop that one first";
            LOG.log(Level.ERROR, "The router takes no part in the mesh: " + clash);
            clashListener.accept(clash);
        }
    }

    /** Tells the router of the others, and returns whether its own announcement has changed. */
    boolean review(List<RouterAnnouncement> heard, boolean complete) {
        boolean admit = !nameIsTaken && (admitted || complete);
        Optional<Listener> ownClients = router.clients();
        boolean changed = admit != admitted || !ownClients.equals(clients);
        admitted = admit;
        clients = ownClients;

        hadNetwork.retainAll(heard.stream().map(other -> other.lifetime().id()).collect(toSet()));
        // A router whose network has yet to start is named too, so that the first use of a store's name waits for it.
        List<RouterAnnouncement> others = heard.stream()
                .filter(other -> !other.id().equals(router.routerId()))
                .filter(other -> other.endpoint().isPresent()
                        || !hadNetwork.contains(other.lifetime().id()))
                .toList();
        Collection<RouterAnnouncement> members = admittedOf(others);
        router.update(new Mesh(
                nameIsTaken
                        ? Set.of()
                        : others.stream().map(RouterAnnouncement::id).collect(toSet()),
                complete || nameIsTaken,
                admitted ? toDial(members) : Set.of(),
                members.stream().flatMap(other -> other.clients().stream()).toList()));
        if (complete || nameIsTaken) {
            decided.countDown();
        }
        return changed;
    }

    /** One for each name, in the order of their names. */
    private static Collection<RouterAnnouncement> admittedOf(List<RouterAnnouncement> others) {
        return others.stream()
                .filter(other -> other.admitted() && other.endpoint().isPresent())
                .collect(toMap(
                        RouterAnnouncement::id,
                        other -> other,
                        BinaryOperator.minBy(
                                Comparator.comparing(RouterAnnouncement::lifetime, ProcessLifetime.BY_START)),
                        TreeMap::new))
                .values();
    }

    /** Of each pair, the router with the lower name dials, unless only the other can be dialled. */
    private Set<Endpoint> toDial(Collection<RouterAnnouncement> members) {
        boolean listens = router.endpoint().filter(own -> own.port() != 0).isPresent();
        return members.stream()
                .filter(other -> !listens || router.routerId().compareTo(other.id()) < 0)
                .flatMap(other -> other.endpoint().stream())
                .filter(endpoint -> endpoint.port() != 0)
                .collect(toSet());
    }
}
