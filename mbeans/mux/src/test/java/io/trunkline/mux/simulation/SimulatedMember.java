package io.trunkline.mux.simulation;

import io.trunkline.mux.internal.protocol.MuxCore;
import io.trunkline.mux.internal.protocol.context.FrameNetwork;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.membership.MembershipObserver;
import io.trunkline.mux.internal.wire.FrameCodec;
import io.trunkline.mux.internal.wire.MuxFrame;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jgroups.Address;
import org.jgroups.View;
import org.jgroups.util.ByteArray;
import org.jgroups.util.NameCache;
import org.jgroups.util.UUID;

/** A real core on a simulated stack. As in JGroups, multicasts, unicasts and views each keep only their own order. */
final class SimulatedMember implements FrameNetwork, MembershipObserver {
    private static final int LONG_PAUSE_MILLIS = 1_000;

    final SimulatedNode node;
    final Address address;
    final MuxCore core;
    final Map<String, SimulatedService> services = new TreeMap<>();
    View view;
    boolean dead;

    /** Frames pass only between members on the same side. */
    int side;

    /** The members that get nothing from this one, although it may get theirs. */
    final Set<SimulatedMember> unheardBy = new HashSet<>();

    boolean stopping;

    private final SimulatedCluster cluster;
    private final Timeline time;
    private final Timeline.Queue views;
    private final Map<Address, Timeline.Queue> multicasts = new HashMap<>();
    private final Map<Address, Timeline.Queue> unicasts = new HashMap<>();
    private List<Runnable> whileFrozen;

    SimulatedMember(SimulatedCluster cluster, SimulatedNode node, MuxLimits limits) {
        this.node = node;
        node.member = this;
        this.cluster = cluster;
        time = cluster.time;
        views = time.new Queue();
        address = new UUID(time.random.nextLong(), time.random.nextLong());
        NameCache.add(address, node.name);
        core = new MuxCore(address, false, limits, this, this, time.now());
    }

    void run(Runnable step) {
        if (whileFrozen != null) {
            whileFrozen.add(step);
        } else if (!dead) {
            step.run();
        }
    }

    boolean reaches(SimulatedMember target) {
        return target.side == side && !unheardBy.contains(target);
    }

    boolean isRunning() {
        return !dead && whileFrozen == null && view != null;
    }

    void freeze(long millis) {
        whileFrozen = new ArrayList<>();
        time.after(millis, () -> {
            List<Runnable> missed = whileFrozen;
            whileFrozen = null;
            if (millis > LONG_PAUSE_MILLIS) {
                run(() -> core.doubtPlace("a pause"));
            }
            missed.forEach(this::run);
        });
    }

    void install(View next) {
        views.add(
                time.delay(300),
                () -> run(() -> {
                    time.trace(() -> this + " installs " + next);
                    boolean first = view == null;
                    view = next;
                    core.viewChanged(next);
                    if (first) {
                        cluster.started(this);
                        tick();
                    }
                }));
    }

    private void tick() {
        core.tick(time.now());
        if (stopping && services.isEmpty()) {
            core.announceDeparture();
        }
        time.after(MuxLimits.TICK_MILLIS, () -> run(this::tick));
    }

    /** A planned shutdown. */
    void stop() {
        stopping = true;
        List.copyOf(services.values()).stream().filter(it -> !it.closing).forEach(SimulatedService::close);
    }

    void open(String id) {
        time.trace(() -> this + " opens " + id);
        var service = new SimulatedService(cluster, this, id);
        services.put(id, service);
        core.open(id, service.stateful, service.restore(), service);
    }

    @Override
    public void multicast(MuxFrame frame) {
        for (Address member : view) {
            if (!member.equals(address)) {
                transmit(member, frame, multicasts);
            }
        }
    }

    @Override
    public void unicast(Address member, MuxFrame frame) {
        transmit(member, frame, unicasts);
    }

    private void transmit(Address member, MuxFrame frame, Map<Address, Timeline.Queue> links) {
        SimulatedMember target = cluster.member(member);
        ByteArray bytes = FrameCodec.encode(frame);
        Runnable arrival = () -> {
            // What a dead member had in flight reaches some and not others.
            if (reaches(target) && !time.chance(dead ? 0.5 : cluster.loss)) {
                target.run(() -> {
                    time.trace(() -> this + " -> " + target + " " + frame);
                    target.core.receive(address, FrameCodec.decode(bytes));
                });
            }
        };
        long delay = time.delay(cluster.worstDelayMillis);
        if (frame instanceof MuxFrame.Ack || time.chance(cluster.loss)) {
            time.after(delay, arrival);
        }
        if (!(frame instanceof MuxFrame.Ack)) {
            links.computeIfAbsent(member, unused -> time.new Queue()).add(delay, arrival);
        }
    }

    @Override
    public void exclude(Address member) {
        time.after(time.delay(100), () -> cluster.exclude(this, cluster.member(member)));
    }

    @Override
    public String locate(Address member) {
        return "";
    }

    @Override
    public void probe(Address member, String location) {
        SimulatedMember now = cluster.member(member).node.member;
        time.after(time.delay(100), () -> run(() -> core.probed(member, now.dead && reaches(now))));
    }

    @Override
    public void memberChanged(Change change, Address member, boolean spectator) {
        time.trace(() -> this + " hears " + change + " " + member);
    }

    @Override
    public void farewellHeard() {
        time.after(0, () -> cluster.crash(this, 0));
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
