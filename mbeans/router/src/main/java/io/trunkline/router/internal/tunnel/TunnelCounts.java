package io.trunkline.router.internal.tunnel;

import java.util.HashMap;
import java.util.Map;

/** Counts the whole links that this router has sent to each other one, and those that others have sent to it. */
final class TunnelCounts {

    private final Map<Tunnel, String> targets = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();

    void add(Tunnel tunnel, String target) {
        targets.put(tunnel, target);
        counts.merge(target, 1, Integer::sum);
    }

    void remove(Tunnel tunnel) {
        String target = targets.remove(tunnel);
        if (target != null) {
            counts.computeIfPresent(target, (router, count) -> count == 1 ? null : count - 1);
        }
    }

    int sentTo(String router) {
        return counts.getOrDefault(router, 0);
    }
}
