package io.trunkline.mux.internal.protocol;

import java.util.HashMap;
import java.util.Map;

/** The services of a spectator. They are told who hosts them elsewhere, and nobody is told of them. */
final class Onlookers {
    private record Onlooker(Endpoint endpoint, ServiceViews views, long openedInTick) {}

    private final Local local;
    private final Roster roster;
    private final Map<String, Onlooker> byService = new HashMap<>();

    Onlookers(Local local, Roster roster) {
        this.local = local;
        this.roster = roster;
    }

    void add(String service, Endpoint endpoint) {
        byService.put(service, new Onlooker(endpoint, new ServiceViews(endpoint), local.ticks));
        endpoint.release(Cut.EMPTY);
    }

    void remove(String service) {
        Onlooker onlooker = byService.remove(service);
        if (onlooker != null) {
            onlooker.endpoint().left();
        }
    }

    void review() {
        byService.forEach((service, onlooker) -> {
            boolean first = onlooker.views().awaitsEveryone();
            if (!first || roster.allCurrent() || local.ticks > onlooker.openedInTick() + Limits.CONNECT_TICKS) {
                onlooker.views()
                        .publish(
                                roster.hosts(service).stream().map(Host::stream).toList());
                if (first) {
                    onlooker.endpoint().connected();
                }
            }
        });
    }
}
