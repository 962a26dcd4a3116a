package io.trunkline.peering.internal.directory;

import com.google.protobuf.ByteString;
import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.peering.spi.directory.ReplicationPart;
import java.lang.System.Logger.Level;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the latest announcement of each member of the view, and passes them on to this node's router and replication.
 *
 * @param <M> what identifies a member
 */
public final class DirectoryMember<M> {
    /** How long the router waits for a new member of the view to announce itself. Replication waits without limit. */
    static final long PATIENCE_MILLIS = 5_000;

    private static final System.Logger LOG = System.getLogger(DirectoryMember.class.getName());

    /** Of the process, since a directory that is redeployed may keep its address. */
    private static final AtomicLong SEQUENCE = new AtomicLong();

    private final Optional<MeshMember> mesh;
    private final Supplier<Optional<ReplicationPart>> replication;
    private final LongSupplier clockMillis;
    private final Runnable announceAgain;
    private final LogThrottle refusals = new LogThrottle(Duration.ofMinutes(1));
    private final Map<M, NodeAnnouncement> heard = new HashMap<>();
    private List<M> view = List.of();
    private long patientUntilMillis = Long.MAX_VALUE;
    private boolean left;

    /** {@code announceAgain} must not block. */
    public DirectoryMember(
            @Nullable MeshMember mesh,
            Supplier<Optional<ReplicationPart>> replication,
            LongSupplier clockMillis,
            Runnable announceAgain) {
        this.mesh = Optional.ofNullable(mesh);
        this.replication = replication;
        this.clockMillis = clockMillis;
        this.announceAgain = announceAgain;
    }

    synchronized byte[] announcement() {
        return new NodeAnnouncement(
                        SEQUENCE.incrementAndGet(),
                        mesh.map(MeshMember::announcement),
                        replication
                                .get()
                                .map(part -> ByteString.copyFrom(part.announcement()))
                                .orElse(ByteString.EMPTY))
                .encode();
    }

    synchronized void viewed(List<M> members) {
        if (!view.containsAll(members)) {
            patientUntilMillis = clockMillis.getAsLong() + PATIENCE_MILLIS;
        }
        view = List.copyOf(members);
        heard.keySet().retainAll(view);
        passOn();
    }

    /** This node's own announcements come back too. */
    synchronized void heard(M member, byte[] bytes) {
        try {
            NodeAnnouncement announcement = NodeAnnouncement.decode(bytes);
            heard.merge(member, announcement, (before, now) -> now.sequence() > before.sequence() ? now : before);
            announcement.router().filter(unused -> !left).ifPresent(router -> mesh.ifPresent(it -> it.heard(router)));
        } catch (ProtocolException e) {
            // It stays unheard, so no group of voters is founded while it is in the view.
            if (refusals.admits(member)) {
                LOG.log(
                        Level.ERROR,
                        () -> "The node " + member + " is left out of the mesh, and shares no clustered stores: "
                                + e.getMessage());
            }
        }
        passOn();
    }

    public synchronized void partsChanged() {
        passOn();
        announceAgain.run();
    }

    private void passOn() {
        if (!left) {
            replication.get().ifPresent(part -> part.heard(replicationAnnouncements(), hasHeardAll()));
            review();
        }
    }

    private Map<M, byte[]> replicationAnnouncements() {
        Map<M, byte[]> announcements = new HashMap<>();
        heard.forEach((member, announcement) -> {
            if (!announcement.replication().isEmpty()) {
                announcements.put(member, announcement.replication().toByteArray());
            }
        });
        return announcements;
    }

    private boolean hasHeardAll() {
        return !view.isEmpty() && heard.keySet().containsAll(view);
    }

    /** Due now and then: a listener may open or close at any time, and a node may learn of its group later. */
    public synchronized void review() {
        if (left || mesh.isEmpty()) {
            return;
        }
        List<RouterAnnouncement> routers =
                heard.values().stream().flatMap(it -> it.router().stream()).toList();
        if (mesh.get().review(routers, hasHeardAll() || clockMillis.getAsLong() >= patientUntilMillis)) {
            announceAgain.run();
        }
    }

    /** Nothing is passed on after this. */
    public synchronized void leave() {
        left = true;
    }
}
