package io.trunkline.mux.internal.protocol.state;

import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Which updates a host has, in the form that is compared with another's.
 *
 * @param followed the streams of present hosts that it has without a gap, and so will go on receiving whole
 */
public record UpdateCoverage(Map<StreamId, Long> applied, BatchSpans spooled, Collection<StreamId> followed) {
    public static UpdateCoverage of(StateHoldings holdings, Collection<StreamId> followed) {
        return new UpdateCoverage(holdings.applied(), BatchSpans.of(holdings.spooled()), followed);
    }

    public long applied(StreamId stream) {
        return applied.getOrDefault(stream, 0L);
    }

    /** The last batch that the host has, or can apply from its spool. */
    public long reach(StreamId stream) {
        return spooled.reach(stream, applied(stream));
    }

    public Map<StreamId, Long> reach() {
        Map<StreamId, Long> all = new LinkedHashMap<>(applied);
        spooled.streams().forEach(stream -> all.put(stream, reach(stream)));
        all.values().removeIf(number -> number == 0);
        return all;
    }

    public boolean hasHadUpdates() {
        return !applied.isEmpty();
    }

    public boolean reaches(Map<StreamId, Long> target) {
        return target.entrySet().stream().allMatch(it -> reach(it.getKey()) >= it.getValue());
    }

    /** Whether the other has updates that will not arrive here by themselves. */
    public boolean lacksFrom(UpdateCoverage other) {
        return other.reach().entrySet().stream()
                .anyMatch(it -> !followed.contains(it.getKey()) && it.getValue() > reach(it.getKey()));
    }

    /** Whether the other's spool has the next of the updates that are lacking here. */
    public boolean canReplayFrom(UpdateCoverage other) {
        return other.spooled.streams().stream()
                .anyMatch(stream -> !followed.contains(stream) && other.spooled.contains(stream, reach(stream) + 1));
    }

    /** Whether the other's snapshot and the two spools together have every update that is applied here. */
    public boolean canYieldTo(UpdateCoverage other) {
        BatchSpans both = BatchSpans.of(spooled.list());
        other.spooled.list().forEach(both::add);
        return applied.entrySet().stream()
                .allMatch(it -> other.followed.contains(it.getKey())
                        || both.reach(it.getKey(), other.applied(it.getKey())) >= it.getValue());
    }
}
