package io.trunkline.mux.simulation;

import io.trunkline.mux.internal.protocol.endpoint.StateChange;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What has happened in a run, as no member can know it. */
final class Ledger {
    /** Every connection there has been; a message names its sender by its place here. */
    final List<SimulatedService> connections = new ArrayList<>();

    final ViewHistory views = new ViewHistory();

    /** The updates that a host had when it crashed, and that no other host or disk had then. */
    final Updates crashedWith = new Updates();

    /** The updates of states that were written to a file because they could not be joined with another. */
    final Updates setAside = new Updates();

    final Map<StateChange, Integer> changes = new EnumMap<>(StateChange.class);

    long delivered;
    long installed;

    /** The core states a service's credit whenever it looks at it, so this counts the core's work. */
    long creditUpdates;

    private final Set<Set<SimulatedMember>> parted = new HashSet<>();

    void part(SimulatedMember one, SimulatedMember other) {
        if (one != other) {
            parted.add(Set.of(one, other));
        }
    }

    /** Whether the two have been in different groups. Only multicasts to a service with state are made up for. */
    boolean wereParted(SimulatedMember one, SimulatedMember other) {
        return one != other && parted.contains(Set.of(one, other));
    }

    /** A host that has begun to leave does not count as a survivor, since it may be relying on the victim's word. */
    void crashed(SimulatedMember victim, List<SimulatedNode> nodes) {
        for (SimulatedService lost : victim.services.values()) {
            Updates only = lost.handled.copy();
            for (SimulatedService host : connections) {
                if (host.isAlive() && !host.closing) {
                    only.removeAll(host.had);
                }
            }
            nodes.forEach(node -> only.removeAll(node.kept.getOrDefault(lost.id, new Updates())));
            crashedWith.addAll(only);
        }
    }
}
