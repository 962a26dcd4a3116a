package io.trunkline.mux.simulation;

import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What outlasts a member: its name and its disk. */
final class SimulatedNode {
    /** A snapshot, if there is one, and batches: the contents of a transfer or a file. */
    record Contents(StateHoldings holdings, Updates state, List<Spooled> batches) {}

    final String name;
    final Map<String, Contents> states = new HashMap<>();
    final Map<String, Contents> handovers = new HashMap<>();
    /** For each service, the updates that the snapshot has, and those of the node's own that it has spooled. */
    final Map<String, Updates> kept = new HashMap<>();

    SimulatedMember member;

    SimulatedNode(String name) {
        this.name = name;
    }

    boolean isDown() {
        return member.dead;
    }
}
