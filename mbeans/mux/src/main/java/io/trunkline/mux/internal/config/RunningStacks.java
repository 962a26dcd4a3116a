package io.trunkline.mux.internal.config;

import io.trunkline.mux.internal.config.StackDiff.Change;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jgroups.JChannel;

/** The open channels and what each one runs with, set against what the file says. Its owner holds the lock. */
final class RunningStacks {
    private record Running(JChannel channel, StackDefinition definition) {}

    private final Map<String, Running> stacks = new LinkedHashMap<>();

    void opened(JChannel channel, StackDefinition definition) {
        stacks.put(definition.name(), new Running(channel, definition));
    }

    Optional<StackDefinition> definition(String stack) {
        forgetClosed();
        return Optional.ofNullable(stacks.get(stack)).map(Running::definition);
    }

    /** The stacks in use that run with something other than what the file says. */
    List<String> pendingRestart(Map<String, StackDefinition> configured) {
        forgetClosed();
        return stacks.values().stream()
                .map(Running::definition)
                .filter(running -> !running.equals(configured.get(running.name())))
                .map(StackDefinition::name)
                .toList();
    }

    /** Applies what can be applied live, and describes each difference between the two files on a line. */
    List<String> update(Map<String, StackDefinition> before, Map<String, StackDefinition> after) {
        forgetClosed();
        List<String> lines = new ArrayList<>();
        after.forEach((name, wanted) -> {
            List<Change> applied = applyLive(wanted);
            StackDefinition old = before.get(name);
            if (old == null) {
                lines.add("stack '" + name + "' added");
            } else if (!old.equals(wanted)) {
                lines.add("stack '" + name + "' changed");
                StackDiff diff = StackDiff.between(old, wanted);
                diff.structure().forEach(change -> lines.add("  " + change));
                diff.attributes()
                        .forEach(change ->
                                lines.add("  " + change + (isAmong(change, applied) ? " (applied live)" : "")));
            }
        });
        before.keySet().stream()
                .filter(name -> !after.containsKey(name))
                .forEach(name -> lines.add("stack '" + name + "' removed"
                        + (stacks.containsKey(name) ? "; it runs until its last service closes" : "")));
        return lines;
    }

    /** Returns the changes that the stack's channel took. */
    private List<Change> applyLive(StackDefinition wanted) {
        Running running = stacks.get(wanted.name());
        if (running == null) {
            return List.of();
        }
        StackDefinition old = running.definition();
        StackDefinition now = LiveAttributes.apply(
                running.channel(), old, StackDiff.between(old, wanted).attributes());
        opened(running.channel(), now);
        return StackDiff.between(old, now).attributes();
    }

    private static boolean isAmong(Change change, List<Change> applied) {
        return applied.stream()
                .anyMatch(other -> other.protocol().equals(change.protocol())
                        && other.attribute().equals(change.attribute()));
    }

    private void forgetClosed() {
        stacks.values().removeIf(running -> running.channel().isClosed());
    }
}
