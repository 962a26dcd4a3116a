package io.trunkline.mux.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceViews;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jgroups.Address;

/** The services of a spectator. They are told who hosts them elsewhere, and nobody is told of them. */
final class SpectatorServices {
    private record SpectatedService(ServiceEndpoint endpoint, ServiceViews views, long openedInTick) {}

    private final MemberContext local;
    private final HostDirectory directory;
    private final Map<String, SpectatedService> byService = new HashMap<>();
    private final Set<String> untold = new LinkedHashSet<>();

    SpectatorServices(MemberContext local, HostDirectory directory) {
        this.local = local;
        this.directory = directory;
    }

    void add(String service, ServiceEndpoint endpoint) {
        var views = new ServiceViews(new StreamId(local.self, service, 0, StreamId.MULTICAST), local, endpoint);
        byService.put(service, new SpectatedService(endpoint, views, local.ticks));
        views.numbering.ask();
        untold.add(service);
        endpoint.release();
    }

    void remove(String service) {
        untold.remove(service);
        SpectatedService spectated = byService.remove(service);
        if (spectated != null) {
            local.closedViewNumber =
                    Math.max(local.closedViewNumber, spectated.views().numbering.lastNumber());
            spectated.endpoint().left(null);
        }
    }

    /** The service's hosts may have changed. */
    void changed(String service) {
        if (byService.containsKey(service)) {
            untold.add(service);
        }
    }

    void receive(Address member, MuxFrame.ViewReport report) {
        SpectatedService spectated = byService.get(report.stream().service());
        if (spectated != null) {
            spectated.views().numbering.receive(member, report);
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
        SpectatedService spectated = requireNonNull(byService.get(service));
        boolean first = spectated.views().awaitsEveryone();
        boolean overdue = first && local.ticks > spectated.openedInTick() + MuxLimits.CONNECT_TICKS;
        if (first && !directory.allCurrent() && !overdue) {
            return false;
        }
        if (spectated.views().publish(directory.hosts(service), overdue) && first) {
            spectated.endpoint().connected();
        }
        return spectated.views().isCurrent();
    }
}
