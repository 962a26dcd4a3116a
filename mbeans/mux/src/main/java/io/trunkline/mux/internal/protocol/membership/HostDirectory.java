package io.trunkline.mux.internal.protocol.membership;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.wire.MemberStatus;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.ServiceHosting;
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
public final class HostDirectory {
    /** What a member has announced: its status, and whether each of its services is ready. */
    public record Member(Address address, MemberStatus memberStatus, Map<String, Boolean> services) {}

    private final MemberContext local;
    private final Consumer<String> serviceChanged;
    private final Map<Address, KnownMember> peers = new HashMap<>();
    private final KnownMember own = new KnownMember(0);
    private final Set<String> unannounced = new LinkedHashSet<>();
    private MemberStatus memberStatus;
    private long announcedInTick;
    private boolean confirmationWanted;

    public HostDirectory(MemberContext local, boolean spectator, Consumer<String> serviceChanged) {
        this.local = local;
        this.serviceChanged = serviceChanged;
        memberStatus = new MemberStatus(spectator, false, false);
        peers.put(local.self, own);
    }

    /** Follows a new view. Everything is forgotten about members that are not in {@code stayed}. */
    public void viewChanged(Set<Address> stayed) {
        peers.keySet().retainAll(stayed);
        for (Address member : local.view) {
            peers.computeIfAbsent(
                    member, unused -> new KnownMember(local.view.getViewId().getId()));
        }
    }

    /** The version that the next announcement will have. */
    public long nextVersion() {
        return own.version + 1;
    }

    public void host(ServiceHosting hosting) {
        if (!hosting.equals(own.services.put(hosting.service(), hosting))) {
            unannounced.add(hosting.service());
            serviceChanged.accept(hosting.service());
        }
    }

    public void withdraw(String service) {
        own.services.remove(service);
        unannounced.add(service);
    }

    public MemberStatus memberStatus() {
        return memberStatus;
    }

    public void setMemberStatus(MemberStatus newStatus) {
        memberStatus = newStatus;
    }

    /** Returns the version of an announcement that only members who count this one in will acknowledge. */
    long askForConfirmation() {
        confirmationWanted = true;
        return nextVersion();
    }

    /** Tells the others what has changed, if anything has: everything in a new view, else only the changes. */
    public void announce() {
        boolean whole = !current(own) || confirmationWanted;
        confirmationWanted = false;
        if (!whole && unannounced.isEmpty() && memberStatus.equals(own.memberStatus)) {
            return;
        }
        own.version++;
        own.acknowledged = own.version;
        own.announcedIn = local.view.getViewId();
        own.memberStatus = memberStatus;
        announcedInTick = local.ticks;
        local.sendToOthers(whole ? whole() : changes());
        unannounced.clear();
    }

    private MuxFrame whole() {
        return announcement(true, List.copyOf(own.services.values()), List.of());
    }

    private MuxFrame changes() {
        List<ServiceHosting> hosted = new ArrayList<>();
        List<String> removed = new ArrayList<>();
        for (String service : unannounced) {
            ServiceHosting hosting = own.services.get(service);
            if (hosting == null) {
                removed.add(service);
            } else {
                hosted.add(hosting);
            }
        }
        return announcement(false, hosted, removed);
    }

    private MuxFrame announcement(boolean whole, List<ServiceHosting> hosted, List<String> removed) {
        return new MuxFrame.Announce(local.view.getViewId(), own.version, whole, memberStatus, hosted, removed);
    }

    public void receive(Address member, KnownMember peer, MuxFrame.Announce announcement) {
        if (announcement.view().getId() < peer.sinceView) {
            return;
        }
        if (announcement.whole() ? announcement.version() > peer.version : announcement.version() == peer.version + 1) {
            apply(peer, announcement);
        }
        announce();
        local.send(member, new MuxFrame.AnnounceAck(local.view.getViewId(), peer.version, own.version));
        // A member that installs a view after we do has had to ignore what we announced in it.
        if (announcement.whole() && current(peer) && peer.acknowledged < own.version && peer.nudgedWith < own.version) {
            peer.nudgedWith = own.version;
            local.send(member, whole());
        }
    }

    private void apply(KnownMember peer, MuxFrame.Announce announcement) {
        if (announcement.whole()) {
            peer.services.keySet().forEach(serviceChanged);
            peer.services.clear();
        }
        for (String service : announcement.removed()) {
            peer.services.remove(service);
            serviceChanged.accept(service);
        }
        for (ServiceHosting hosting : announcement.hosted()) {
            peer.services.put(hosting.service(), hosting);
            serviceChanged.accept(hosting.service());
        }
        peer.version = announcement.version();
        peer.announcedIn = announcement.view();
        peer.memberStatus = announcement.memberStatus();
    }

    public void receive(KnownMember peer, MuxFrame.AnnounceAck ack) {
        if (local.inView(ack.view()) && ack.known() > peer.acknowledged) {
            peer.acknowledged = ack.known();
            peer.versionWhenAcknowledging = ack.own();
        }
    }

    public void tick() {
        peers.forEach((member, peer) -> {
            boolean behind = peer.acknowledged < own.version || !current(peer);
            if (!behind && !peer.doubted) {
                return;
            }
            peer.expect(local.ticks);
            if (peer.doubted && peer.silent()) {
                peer.doubted = false;
                local.network.exclude(member);
            } else if (peer.doubted || local.ticks == announcedInTick + 2 || local.repeatDue()) {
                local.send(member, whole());
            }
        });
    }

    /** Checks on a member that another has given up on; if it is silent here too, it is excluded. */
    public void doubt(Address member) {
        KnownMember peer = peers.get(member);
        if (peer != null && !member.equals(local.self)) {
            peer.doubted = true;
        }
    }

    public @Nullable KnownMember peer(Address member) {
        return peers.get(member);
    }

    public Member describe(Address member) {
        KnownMember peer = peers.get(member);
        Map<String, Boolean> services = new TreeMap<>();
        if (peer == null || peer.memberStatus == null) {
            return new Member(member, new MemberStatus(false, false, false), services);
        }
        peer.services.forEach((id, hosting) -> services.put(id, hosting.ready()));
        return new Member(member, peer.memberStatus, services);
    }

    /** In cluster order, so members that know the same hosts agree on the oldest. */
    public List<ServiceHost> hosts(String service) {
        List<ServiceHost> hosts = new ArrayList<>();
        for (Address member : local.view) {
            ServiceHosting hosting = hosting(member, service);
            if (hosting != null) {
                hosts.add(new ServiceHost(member, hosting));
            }
        }
        return hosts;
    }

    public List<Address> hostAddresses(String service) {
        return hosts(service).stream().map(ServiceHost::member).toList();
    }

    public @Nullable ServiceHosting hosting(Address member, String service) {
        KnownMember peer = peers.get(member);
        return peer == null ? null : peer.services.get(service);
    }

    public boolean isLive(StreamId stream) {
        ServiceHosting hosting = hosting(stream.sender(), stream.service());
        return hosting != null && hosting.incarnation() == stream.incarnation();
    }

    /** Whether the stream's sender is known to have gone. A stream that is not live may also be too new. */
    public boolean isOver(StreamId stream) {
        KnownMember peer = peers.get(stream.sender());
        return peer == null || (peer.version >= stream.incarnation() && !isLive(stream));
    }

    /** A digest of the view and a service's hosts in it. */
    public long scope(String service) {
        ViewId view = local.view.getViewId();
        long digest = MemberContext.mix(0, view.getCreator(), view.getId());
        for (ServiceHost host : hosts(service)) {
            digest = MemberContext.mix(digest, host.member(), host.hosting().incarnation());
        }
        return digest;
    }

    private boolean current(KnownMember peer) {
        return peer.announcedIn != null && local.inView(peer.announcedIn);
    }

    /** Whether the member has announced itself in this view. */
    public boolean isCurrent(Address member) {
        KnownMember peer = peers.get(member);
        return peer != null && current(peer);
    }

    public boolean allCurrent() {
        return peers.values().stream().allMatch(this::current);
    }

    /** Whether the member knows our announcement {@code version}, and we know all it had announced by then. */
    public boolean inStep(Address member, long version) {
        KnownMember peer = peers.get(member);
        return peer != null
                && current(peer)
                && peer.acknowledged >= version
                && peer.version >= peer.versionWhenAcknowledging;
    }

    /** Whether every member that answers knows the latest announcement. */
    public boolean acknowledged() {
        return peers.values().stream().allMatch(peer -> peer.silent() || peer.acknowledged >= own.version);
    }

    public boolean silentFor(Address member, int ticks) {
        KnownMember peer = peers.get(member);
        return peer != null && peer.silentFor(ticks);
    }

    public boolean silent(Address member) {
        return silentFor(member, MuxLimits.SILENT_TICKS);
    }

    public void expect(Address member) {
        KnownMember peer = peers.get(member);
        if (peer != null && !member.equals(local.self)) {
            peer.expect(local.ticks);
        }
    }
}
