package io.trunkline.router.internal.topology;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The shortest paths in one picture of the network. Ties are broken by name, so routers with the same picture agree on
 * every origin's tree.
 */
public final class Routes {
    /** A message or link that has made so many hops is going round in circles. */
    public static final int MOST_HOPS = 255;

    /**
     * How a router is reached from an origin.
     *
     * @param parent the router before it
     * @param branch the neighbour by which the path leaves this router; null if it does not pass through here
     */
    private record Step(
            String router,
            long cost,
            String parent,
            @Nullable String branch) {}

    private static final Comparator<Step> NEAREST =
            Comparator.comparingLong(Step::cost).thenComparing(Step::parent);

    private final String self;
    private final Map<String, Map<String, Integer>> claims;
    private final Map<String, Map<String, Step>> trees = new HashMap<>();
    private final Map<String, Step> own;

    /** An edge counts only if both its ends claim it, at the higher of their costs. */
    Routes(String self, Map<String, Map<String, Integer>> claims) {
        this.self = self;
        this.claims = claims;
        own = grow(self);
    }

    private Map<String, Step> grow(String origin) {
        Map<String, Step> tree = new HashMap<>();
        PriorityQueue<Step> frontier = new PriorityQueue<>(NEAREST);
        frontier.add(new Step(origin, 0, origin, null));
        for (Step step = frontier.poll(); step != null; step = frontier.poll()) {
            if (tree.putIfAbsent(step.router(), step) != null) {
                continue;
            }
            for (Map.Entry<String, Integer> edge : neighbours(step.router()).entrySet()) {
                String next = edge.getKey();
                Integer back = tree.containsKey(next) ? null : neighbours(next).get(step.router());
                if (back != null) {
                    String branch = step.router().equals(self) ? next : step.branch();
                    frontier.add(new Step(next, step.cost() + Math.max(back, edge.getValue()), step.router(), branch));
                }
            }
        }
        return tree;
    }

    private @Nullable Step step(String origin, String router) {
        if (origin.equals(self)) {
            return own.get(router);
        }
        return reaches(origin) ? trees.computeIfAbsent(origin, this::grow).get(router) : null;
    }

    public Map<String, Integer> neighbours(String router) {
        return claims.getOrDefault(router, Map.of());
    }

    /** This one included. */
    public Set<String> reachable() {
        return own.keySet();
    }

    public boolean reaches(String router) {
        return own.containsKey(router);
    }

    /** {@link Long#MAX_VALUE} if there is no path. */
    public long cost(String router) {
        Step step = own.get(router);
        return step == null ? Long.MAX_VALUE : step.cost();
    }

    public @Nullable String nextHop(String router) {
        return branch(self, router);
    }

    /** Where a multicast from that origin goes on towards a router; null unless the origin is valid for that router. */
    public @Nullable String branch(String origin, String router) {
        Step step = step(origin, router);
        return step == null ? null : step.branch();
    }

    /** Whether multicasts from that origin are due from this neighbour. */
    public boolean comesBy(String origin, String neighbour) {
        Step step = step(origin, self);
        return step != null && step.parent().equals(neighbour);
    }

    /** The other routers whose path to that one leads through this one. */
    public List<String> validOrigins(String router) {
        return reachable().stream()
                .filter(origin -> !origin.equals(self) && branch(origin, router) != null)
                .sorted()
                .toList();
    }
}
