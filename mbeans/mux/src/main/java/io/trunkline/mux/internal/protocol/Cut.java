package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.Position;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jgroups.Address;

/** The ordered multicasts whose effect a snapshot holds. */
public record Cut(Map<StreamId, Long> numbers) {
    static final Cut EMPTY = new Cut(Map.of());
    private static final long ALL = Long.MAX_VALUE;

    static Cut of(List<Position> positions) {
        Map<StreamId, Long> numbers = new HashMap<>();
        positions.forEach(it -> numbers.put(it.stream(), it.ended() ? ALL : it.number()));
        return new Cut(numbers);
    }

    /** Whether a cut can stand in for such a batch at all. */
    public static boolean applies(StreamId stream, Batch batch) {
        return stream.isMulticast() && !batch.outOfBand();
    }

    public boolean covers(StreamId stream, Batch batch) {
        return applies(stream, batch) && batch.number() <= through(stream);
    }

    long through(StreamId stream) {
        return numbers.getOrDefault(stream, 0L);
    }

    boolean coversAll(StreamId stream) {
        return through(stream) == ALL;
    }

    Cut onlyFrom(Set<Address> senders) {
        Map<StreamId, Long> kept = new HashMap<>(numbers);
        kept.keySet().removeIf(stream -> !senders.contains(stream.sender()));
        return new Cut(kept);
    }
}
