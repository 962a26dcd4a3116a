package io.trunkline.mux.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jgroups.Address;

/** The services of a spectator. They are told who hosts them elsewhere, and nobody is told of them. */
final class Onlookers {
    private record Onlooker(Endpoint endpoint, ServiceViews views, long openedInTick) {}

    private final Local local;
    private final Roster roster;
    private final Map<String, Onlooker> byService = new HashMap<>();
    private final Set<String> untold = new LinkedHashSet<>();

    Onlookers(Local local, Roster roster) {
        this.local = local;
        this.roster = roster;
    }

    void add(String service, Endpoint endpoint) {
        var views = new ServiceViews(new StreamId(local.self, service, 0, StreamId.MULTICAST), local, endpoint);
        byService.put(service, new Onlooker(endpoint, views, local.ticks));
        views.numbering.ask();
        untold.add(service);
        endpoint.release();
    }

    void remove(String service) {
        untold.remove(service);
        Onlooker onlooker = byService.remove(service);
        if (onlooker != null) {
            local.closedViewNumber =
                    Math.max(local.closedViewNumber, onlooker.views().numbering.lastNumber());
            onlooker.endpoint().left(null);
        }
    }

    /** The service's hosts may have changed. */
    void changed(String service) {
        if (byService.containsKey(service)) {
            untold.add(service);
        }
    }

    void receive(Address member, Frame.ViewReport report) {
        Onlooker onlooker = byService.get(report.stream().service());
        if (onlooker != null) {
            onlooker.views().numbering.receive(member, report);
            untold.add(report.stream().service());
        }
    }

    void tick() {
        byService.values().forEach(it -> it.views().numbering.tick());
    }

    void viewChanged(Set<Address> stayed) {
        byService.values().forEach(it -> it.views().numbering.retain(stayed));
        untold.addAll(byService.keySet());
    }

    void review() {
        untold.removeIf(this::tell);
    }

    /** Returns false if the service's view must wait for a member's announcement, or for its id. */
    private boolean tell(String service) {
        Onlooker onlooker = requireNonNull(byService.get(service));
        boolean first = onlooker.views().awaitsEveryone();
        boolean overdue = first && local.ticks > onlooker.openedInTick() + Limits.CONNECT_TICKS;
        if (first && !roster.allCurrent() && !overdue) {
            return false;
        }
        if (onlooker.views().publish(roster.hosts(service), overdue) && first) {
            onlooker.endpoint().connected();
        }
        return onlooker.views().isCurrent();
    }
}
