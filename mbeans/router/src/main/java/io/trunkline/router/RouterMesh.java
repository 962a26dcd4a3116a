package io.trunkline.router;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.address.NodeNameClash;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.mux.spi.Announcer;
import io.trunkline.router.internal.mesh.MeshAnnouncement;
import io.trunkline.router.internal.mesh.MeshAnnouncement.Lifetime;
import io.trunkline.router.internal.mesh.MeshMembers;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Announces this router to its cluster. The router does not depend on it, and so outlives the factory and its stacks. */
public final class RouterMesh extends DescribedMBean implements RouterMeshMBean {
    private static final String SERVICE = "trunkline.router";
    private static final long REVIEW_MILLIS = 500;

    private static final System.Logger LOG = System.getLogger(RouterMesh.class.getName());

    // Of the process, so that a redeployment makes no newcomer of a node.
    private static final long PROCESS_ID = new SecureRandom().nextLong();
    private static final long STARTED_AT_MILLIS = System.currentTimeMillis();
    private static final long STARTED_AT_NANOS = System.nanoTime();

    private final Router router;
    private final Announcer announcer;
    private volatile String stack = "tcp";
    private volatile String clash = "";
    private volatile @Nullable Member member;
    private volatile Future<?> review = CompletableFuture.completedFuture(true);

    /** Nothing runs before {@link #start()}. */
    @Inject
    public RouterMesh(
            @Named(AddressSpace.NAME) Router router,
            @Named("jgroups.mux:name=Multiplexer") JChannelFactoryMBean factory) {
        super(RouterMeshMBean.class);
        this.router = router;
        announcer = new Announcer(factory, SERVICE);
    }

    private static Lifetime lifetime() {
        return new Lifetime(
                PROCESS_ID, STARTED_AT_MILLIS, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - STARTED_AT_NANOS));
    }

    /** A client can come between this and the start, since every create of a batch comes before any start. */
    @Override
    public void create() {
        if (!stack.isEmpty() && !announcer.isJoined()) {
            router.meshHas(Set.of(), false);
        }
    }

    @Override
    public void start() throws InterruptedException {
        if (announcer.isJoined()) {
            return;
        }
        create();
        clash = "";
        Endpoint endpoint = router.endpoint().orElse(new Endpoint("none", 0));
        var joining = new Member(new MeshMembers<>(router.routerId(), endpoint, RouterMesh::lifetime));
        member = joining;
        announcer.join(stack, joining, "The router joins no mesh");
        if (!announcer.isJoined()) {
            withdraw();
            return;
        }
        review = router.runtime()
                .lanes()
                .group()
                .scheduleWithFixedDelay(joining::review, 0, REVIEW_MILLIS, TimeUnit.MILLISECONDS);
        // So that a node whose name is taken does not call itself ready.
        if (!joining.decided.await(2 * MeshMembers.PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
            LOG.log(Level.INFO, "The router has yet to hear from the other members of its cluster");
        }
    }

    /** On a node that is not clustered, a client that failed over would make local stores of the same names. */
    private Optional<Listener> clients() {
        return router.clientPorts.own().filter(listener -> router.clustered());
    }

    @Override
    public void stop() {
        review.cancel(false);
        announcer.leave();
        withdraw();
    }

    @Override
    public void destroy() {
        stop();
    }

    private void withdraw() {
        Optional.ofNullable(member).ifPresent(Member::leave);
        member = null;
        router.clientPorts.setOthers(List.of());
        router.meshWith(Set.of());
        router.meshHas(Set.of(), true);
    }

    @Override
    public String getStack() {
        return stack;
    }

    @Override
    public void setStack(String name) {
        stack = name.strip();
    }

    @Override
    public String getProblem() {
        return clash.isEmpty() ? announcer.problem() : clash;
    }

    private final class Member implements Announcer.Speaker {
        /** Opens when the router has found its name free, or taken. */
        final CountDownLatch decided = new CountDownLatch(1);

        private final MeshMembers<Address> members;
        private boolean left;

        Member(MeshMembers<Address> members) {
            this.members = members;
        }

        @Override
        public byte[] announcement() {
            return members.own().encode();
        }

        @Override
        public void viewed(List<Address> view) {
            members.viewed(view);
            review();
        }

        @Override
        public void heard(Address from, byte[] bytes) {
            MeshAnnouncement.decode(bytes)
                    .ifPresentOrElse(
                            heard -> members.heard(from, heard),
                            () -> LOG.log(
                                    Level.WARNING,
                                    "The router of node " + from
                                            + " is of another release, and is left out of the mesh; run the same release on all nodes"));
            review();
        }

        /** Also due now and then: a listener may open or close at any time, and a node may learn of its group later. */
        synchronized void review() {
            if (left) {
                return;
            }
            if (members.review(clients())) {
                announcer.announceAgain();
            }
            members.olderNamesake().filter(unused -> clash.isEmpty()).ifPresent(this::giveWayTo);
            boolean heardAll = members.hasHeardAll();
            if (heardAll || !clash.isEmpty()) {
                router.meshWith(members.toDial());
                decided.countDown();
            }
            router.meshHas(clash.isEmpty() ? members.otherNames() : Set.of(), heardAll);
            router.clientPorts.setOthers(members.otherListeners());
        }

        private void giveWayTo(MeshAnnouncement older) {
            clash = "the name '" + older.router() + "' is in use by another node of this cluster, whose router is at "
                    + older.endpoint() + "; give this node its own --name, or stop that one first";
            LOG.log(Level.ERROR, "The router takes no part in the mesh: " + clash);
            NodeNameClash.report(clash);
        }

        synchronized void leave() {
            left = true;
        }
    }
}
