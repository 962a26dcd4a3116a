package io.trunkline.mux.internal.protocol.delivery;

import io.trunkline.mux.internal.wire.StreamId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** One service's memory of streams that are over. */
final class EndedStreams {
    /** Far more than can end between a joiner's request and its snapshot. */
    private static final int REMEMBERED = 256;

    /** @param admitted whether this host had a part in the stream; if not, the numbers are those of the others */
    record Ending(boolean admitted, long base, long last) {
        static Ending of(InboundStream stream) {
            return new Ending(stream.admitted(), stream.base, stream.position);
        }
    }

    private final Map<StreamId, Ending> recent = new LinkedHashMap<>();
    private final Map<StreamId, Long> floors = new LinkedHashMap<>();

    void add(StreamId stream, Ending ending) {
        recent.put(stream, ending);
        if (recent.size() > REMEMBERED) {
            recent.remove(recent.keySet().iterator().next());
        }
    }

    @Nullable
    Ending get(StreamId stream) {
        return recent.get(stream);
    }

    /** The streams of senders that a merge brought back are over no longer. Floors outlast the next merge. */
    void revive(Predicate<Address> returned) {
        recent.entrySet().removeIf(it -> {
            boolean back = returned.test(it.getKey().sender());
            if (back && it.getValue().admitted()) {
                floors.put(it.getKey(), it.getValue().last());
            }
            return back;
        });
        while (floors.size() > REMEMBERED) {
            floors.remove(floors.keySet().iterator().next());
        }
    }

    /** The last batch received before the partition, or 0. */
    long floor(StreamId stream) {
        return floors.getOrDefault(stream, 0L);
    }
}
