package io.trunkline.management.internal.http;

import io.trunkline.base.spi.text.Json;
import io.trunkline.management.spi.health.NodeHealth;
import io.trunkline.management.spi.health.NodeReadiness;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The answers under {@code /health}. */
public record HealthPage(int code, String json) {
    /** Whether the process serves at all. A restart mends a stuck thread, and none of the other problems. */
    public static HealthPage live(NodeReadiness node) {
        List<String> stuck = node.stuckThreads();
        return of(stuck.isEmpty(), NodeHealth.UP, stuck, List.of());
    }

    public static HealthPage ready(NodeReadiness node) {
        List<String> problems = node.problems();
        return of(problems.isEmpty(), node.life(), problems, both(node.unreachableMembers(), node.alarms()));
    }

    /** Probes that predate the other two use this one for either purpose, so it fails for no operator's request. */
    public static HealthPage overall(NodeReadiness node) {
        NodeHealth life = node.life();
        boolean up = life == NodeHealth.UP;
        List<String> unreachable = node.unreachableMembers();
        boolean passes = up && node.failures().isEmpty() && unreachable.isEmpty();
        return of(passes, life, up ? both(node.problems(), unreachable) : List.of(), node.alarms());
    }

    private static List<String> both(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static HealthPage of(boolean passes, NodeHealth life, List<String> problems, List<String> alarms) {
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("status", passes ? "UP" : life == NodeHealth.UP ? "DOWN" : life.name());
        if (!problems.isEmpty()) {
            answer.put("problems", problems);
        }
        if (!alarms.isEmpty()) {
            answer.put("alarms", alarms);
        }
        return new HealthPage(passes ? 200 : 503, Json.write(answer) + "\n");
    }
}
