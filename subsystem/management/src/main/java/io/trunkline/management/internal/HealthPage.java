package io.trunkline.management.internal;

import io.trunkline.base.spi.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The answers under {@code /health}. */
record HealthPage(int code, String json) {
    /** Whether the process serves at all. A restart mends a stuck thread, and none of the other problems. */
    static HealthPage live(Readiness node) {
        List<String> stuck = node.stuckThreads();
        return of(stuck.isEmpty(), Health.UP, stuck, List.of());
    }

    static HealthPage ready(Readiness node) {
        List<String> problems = node.problems();
        return of(problems.isEmpty(), node.life(), problems, both(node.unreachableMembers(), node.alarms()));
    }

    /** Probes that predate the other two use this one for either purpose, so it fails for no operator's request. */
    static HealthPage overall(Readiness node) {
        Health life = node.life();
        boolean up = life == Health.UP;
        List<String> unreachable = node.unreachableMembers();
        boolean passes = up && node.failures().isEmpty() && unreachable.isEmpty();
        return of(passes, life, up ? both(node.problems(), unreachable) : List.of(), node.alarms());
    }

    private static List<String> both(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static HealthPage of(boolean passes, Health life, List<String> problems, List<String> alarms) {
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("status", passes ? "UP" : life == Health.UP ? "DOWN" : life.name());
        if (!problems.isEmpty()) {
            answer.put("problems", problems);
        }
        if (!alarms.isEmpty()) {
            answer.put("alarms", alarms);
        }
        return new HealthPage(passes ? 200 : 503, Json.write(answer) + "\n");
    }
}
