package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Position;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The three checks that make a cut consistent: what a joiner needs, what a provider has, and whether the two fit. */
final class Cuts {
    private Cuts() {}

    /** A snapshot must reach each sender's mark, and the point where the joiner's held batches begin. */
    static List<Position> needed(Receivers joiner, Map<StreamId, Long> marks) {
        List<Position> needed = new ArrayList<>();
        for (Inbound stream : joiner.live()) {
            needed.add(new Position(stream.id, Math.max(stream.heldAbove, marks.getOrDefault(stream.id, 0L)), false));
        }
        joiner.endings.whileHolding().forEach((id, ending) -> needed.add(new Position(id, ending.last(), true)));
        return needed;
    }

    /** The cut of a snapshot taken after the batches handed over so far; empty while that would fall short. */
    static Optional<List<Position>> reached(Receivers provider, List<Position> needed) {
        if (!provider.isSteady() || provider.lingering()) {
            return Optional.empty();
        }
        Map<StreamId, Position> cut = new LinkedHashMap<>();
        provider.endings.recent().forEach(id -> cut.put(id, new Position(id, 0, true)));
        provider.live().forEach(stream -> cut.put(stream.id, new Position(stream.id, stream.position, false)));
        for (Position need : needed) {
            Position have = cut.get(need.stream());
            if (have == null ? !need.ended() : !have.ended() && have.number() < need.number()) {
                return Optional.empty();
            }
            cut.putIfAbsent(need.stream(), need);
        }
        return Optional.of(List.copyOf(cut.values()));
    }

    /** Whether the snapshot and the held batches together give exactly what the other hosts deliver. */
    static boolean fits(Receivers joiner, Cut cut, Roster roster) {
        for (Inbound stream : joiner.live()) {
            if (stream.heldAbove > cut.through(stream.id)) {
                return false;
            }
        }
        Map<StreamId, Ending> ended = joiner.endings.whileHolding();
        for (Map.Entry<StreamId, Ending> it : ended.entrySet()) {
            Ending ending = it.getValue();
            long through = cut.through(it.getKey());
            if (!cut.coversAll(it.getKey())
                    && !(ending.agreed() && ending.heldAbove() <= through && through <= ending.last())) {
                return false;
            }
        }
        return cut.numbers().keySet().stream()
                .noneMatch(id -> !cut.coversAll(id) && !ended.containsKey(id) && roster.isOver(id));
    }
}
