package io.trunkline.mux.internal.protocol.delivery;

import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.wire.StreamBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Consecutive batches of one stream, kept until every receiver has them. */
final class RetainedBatches {
    private record Entry(StreamBatch batch, long bytesBefore) {}

    private final NavigableMap<Long, Entry> byNumber = new TreeMap<>();
    private long bytesEver;

    void add(StreamBatch batch) {
        byNumber.put(batch.number(), new Entry(batch, bytesEver));
        bytesEver += batch.weight();
    }

    void dropThrough(long number) {
        while (!byNumber.isEmpty() && byNumber.firstKey() <= number) {
            byNumber.pollFirstEntry();
        }
    }

    void forEach(Consumer<StreamBatch> action) {
        byNumber.values().forEach(entry -> action.accept(entry.batch()));
    }

    int size() {
        return byNumber.size();
    }

    long bytes() {
        return bytesAbove(0);
    }

    long bytesAbove(long number) {
        Map.Entry<Long, Entry> next = byNumber.higherEntry(number);
        return next == null ? 0 : bytesEver - next.getValue().bytesBefore();
    }

    /** The first of the batches in {@code (after, through]}, as many as one repair may carry. */
    List<StreamBatch> repair(long after, long through) {
        List<StreamBatch> batches = new ArrayList<>();
        long bytes = 0;
        for (Entry entry : byNumber.tailMap(after, false).values()) {
            if (entry.batch().number() > through || bytes >= MuxLimits.REPAIR_BYTES) {
                break;
            }
            batches.add(entry.batch());
            bytes += entry.batch().weight();
        }
        return batches;
    }
}
