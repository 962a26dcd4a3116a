package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Hosting;
import io.trunkline.mux.internal.wire.Standing;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.ViewId;
import org.jspecify.annotations.Nullable;

/** Who runs which service: this member's announcements, and what it has heard of the others'. */
public final class Roster {
    /** What a member has announced: its standing, and whether each of its services is ready. */
    public record Member(Address address, Standing standing, Map<String, Boolean> services) {}


    private final Local local;
    private final Consumer<String> serviceChanged;
    private final Map<Address, Peer> peers = new HashMap<>();
    private final Peer own = new Peer(0);
    private final Set<String> unannounced = new LinkedHashSet<>();
    private Standing standing;
    private long announcedInTick;
    private boolean confirmationWanted;

    Roster(Local local, boolean spectator, Consumer<String> serviceChanged) {
        this.local = local;
        this.serviceChanged = serviceChanged;
        standing = new Standing(spectator, false, false);
        peers.put(local.self, own);
    }

    /** Follows a new view. Everything is forgotten about members that are not in {@code stayed}. */
    void viewChanged(Set<Address> stayed) {
        peers.keySet().retainAll(stayed);
        for (Address member : local.view) {
            peers.computeIfAbsent(
                    member, unused -> new Peer(local.view.getViewId().getId()));
        }
    }

    /** The version that the next announcement will have. */
    long nextVersion() {
        return own.version + 1;
    }

    void host(Hosting hosting) {
        if (!hosting.equals(own.services.put(hosting.service(), hosting))) {
            unannounced.add(hosting.service());
            serviceChanged.accept(hosting.service());
        }
    }

    void withdraw(String service) {
        own.services.remove(service);
        unannounced.add(service);
    }

    Standing standing() {
        return standing;
    }

    void stand(Standing newStanding) {
        standing = newStanding;
    }

    /** Returns the version of an announcement that only members who count this one in will acknowledge. */
    long askForConfirmation() {
        confirmationWanted = true;
        return nextVersion();
    }

    /** Tells the others what has changed, if anything has: everything in a new view, else only the changes. */
    void announce() {
        boolean whole = !current(own) || confirmationWanted;
        confirmationWanted = false;
        if (!whole && unannounced.isEmpty() && standing.equals(own.standing)) {
            return;
        }
        own.version++;
        own.acknowledged = own.version;
        own.announcedIn = local.view.getViewId();
        own.standing = standing;
        announcedInTick = local.ticks;
        local.sendToOthers(whole ? whole() : changes());
        unannounced.clear();
    }

    private Frame whole() {
        return announcement(true, List.copyOf(own.services.values()), List.of());
    }

    private Frame changes() {
        List<Hosting> hosted = new ArrayList<>();
        List<String> removed = new ArrayList<>();
        for (String service : unannounced) {
            Hosting hosting = own.services.get(service);
            if (hosting == null) {
                removed.add(service);
            } else {
                hosted.add(hosting);
            }
        }
        return announcement(false, hosted, removed);
    }

    private Frame announcement(boolean whole, List<Hosting> hosted, List<String> removed) {
        return new Frame.Announce(local.view.getViewId(), own.version, whole, standing, hosted, removed);
    }

    void receive(Address member, Peer peer, Frame.Announce announcement) {
        if (announcement.view().getId() < peer.sinceView) {
            return;
        }
        if (announcement.whole() ? announcement.version() > peer.version : announcement.version() == peer.version + 1) {
            apply(peer, announcement);
        }
        announce();
        local.send(member, new Frame.AnnounceAck(local.view.getViewId(), peer.version, own.version));
        // A member that installs a view after we do has had to ignore what we announced in it.
        if (announcement.whole() && current(peer) && peer.acknowledged < own.version && peer.nudgedWith < own.version) {
            peer.nudgedWith = own.version;
            local.send(member, whole());
        }
    }

    private void apply(Peer peer, Frame.Announce announcement) {
        if (announcement.whole()) {
            peer.services.keySet().forEach(serviceChanged);
            peer.services.clear();
        }
        for (String service : announcement.removed()) {
            peer.services.remove(service);
            serviceChanged.accept(service);
        }
        for (Hosting hosting : announcement.hosted()) {
            peer.services.put(hosting.service(), hosting);
            serviceChanged.accept(hosting.service());
        }
        peer.version = announcement.version();
        peer.announcedIn = announcement.view();
        peer.standing = announcement.standing();
    }

    void receive(Peer peer, Frame.AnnounceAck ack) {
        if (local.inView(ack.view()) && ack.known() > peer.acknowledged) {
            peer.acknowledged = ack.known();
            peer.versionWhenAcknowledging = ack.own();
        }
    }

    void tick() {
        peers.forEach((member, peer) -> {
            boolean behind = peer.acknowledged < own.version || !current(peer);
            if (!behind && !peer.doubted) {
                return;
            }
            peer.expect(local.ticks);
            if (peer.doubted && peer.silent()) {
                peer.doubted = false;
                local.exclude(member);
            } else if (peer.doubted || local.ticks == announcedInTick + 2 || local.repeatDue()) {
                local.send(member, whole());
            }
        });
    }

    /** Checks on a member that another has given up on; if it is silent here too, it is excluded. */
    void doubt(Address member) {
        Peer peer = peers.get(member);
        if (peer != null && !member.equals(local.self)) {
            peer.doubted = true;
        }
    }

    @Nullable
    Peer peer(Address member) {
        return peers.get(member);
    }

    Member describe(Address member) {
        Peer peer = peers.get(member);
        Map<String, Boolean> services = new TreeMap<>();
        if (peer == null || peer.standing == null) {
            return new Member(member, new Standing(false, false, false), services);
        }
        peer.services.forEach((id, hosting) -> services.put(id, hosting.ready()));
        return new Member(member, peer.standing, services);
    }

    /** In cluster order, so members that know the same hosts agree on the oldest. */
    List<Host> hosts(String service) {
        List<Host> hosts = new ArrayList<>();
        for (Address member : local.view) {
            Hosting hosting = hosting(member, service);
            if (hosting != null) {
                hosts.add(new Host(member, hosting));
            }
        }
        return hosts;
    }

    @Nullable
    Hosting hosting(Address member, String service) {
        Peer peer = peers.get(member);
        return peer == null ? null : peer.services.get(service);
    }

    boolean isLive(StreamId stream) {
        Hosting hosting = hosting(stream.sender(), stream.service());
        return hosting != null && hosting.incarnation() == stream.incarnation();
    }

    /** Whether the stream's sender is known to have gone. A stream that is not live may also be too new. */
    boolean isOver(StreamId stream) {
        Peer peer = peers.get(stream.sender());
        return peer == null || (peer.version >= stream.incarnation() && !isLive(stream));
    }

    /** A digest of the view and a service's hosts in it. */
    long scope(String service) {
        ViewId view = local.view.getViewId();
        long digest = Local.mix(0, view.getCreator(), view.getId());
        for (Host host : hosts(service)) {
            digest = Local.mix(digest, host.member(), host.hosting().incarnation());
        }
        return digest;
    }

    private boolean current(Peer peer) {
        return peer.announcedIn != null && local.inView(peer.announcedIn);
    }

    /** Whether the member has announced itself in this view. */
    boolean isCurrent(Address member) {
        Peer peer = peers.get(member);
        return peer != null && current(peer);
    }

    boolean allCurrent() {
        return peers.values().stream().allMatch(this::current);
    }

    /** Whether the member knows our announcement {@code version}, and we know all it had announced by then. */
    boolean inStep(Address member, long version) {
        Peer peer = peers.get(member);
        return peer != null
                && current(peer)
                && peer.acknowledged >= version
                && peer.version >= peer.versionWhenAcknowledging;
    }

    /** Whether every member that answers knows the latest announcement. */
    boolean acknowledged() {
        return peers.values().stream().allMatch(peer -> peer.silent() || peer.acknowledged >= own.version);
    }

    boolean silentFor(Address member, int ticks) {
        Peer peer = peers.get(member);
        return peer != null && peer.silentFor(ticks);
    }

    boolean silent(Address member) {
        return silentFor(member, Limits.SILENT_TICKS);
    }

    void expect(Address member) {
        Peer peer = peers.get(member);
        if (peer != null && !member.equals(local.self)) {
            peer.expect(local.ticks);
        }
    }
}
