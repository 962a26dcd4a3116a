package io.trunkline.broker.internal.store.keys;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.store.body.BodyLoader;
import io.trunkline.broker.internal.store.body.DeliveryBatch;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.messaging.spi.message.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads back the values that deltas are about to be merged into, where those are on disk alone. */
public final class MergeBaseLoader {
    private final StoreTurns turns;
    private final BodyLoader loader;
    private final Map<Long, Message> read = new HashMap<>();
    private boolean loading;

    public MergeBaseLoader(StoreTurns turns, BodyLoader loader) {
        this.turns = turns;
        this.loader = loader;
    }

    public @Nullable Message bodyOf(EventSlot base) {
        return base.body() != null ? base.body() : read.get(base.id());
    }

    public boolean isLoading() {
        return loading;
    }

    /** Reads the first of these values, until they come to {@code mostBytes}, in place of what it read before. */
    public void fetch(List<EventSlot> bases, long mostBytes, Runnable done, Consumer<String> failed) {
        NavigableMap<Long, EventSlot> absent = new TreeMap<>();
        long bytes = 0;
        for (EventSlot base : bases) {
            if (bytes < mostBytes && base.body() == null && absent.put(base.id(), base) == null) {
                bytes += base.size();
            }
        }

        var bodies = new DeliveryBatch();
        absent.values().forEach(base -> bodies.add(base, 0, turns.nowMillis()));
        forget();
        loading = true;
        loader.load(
                bodies,
                () -> {
                    loading = false;
                    bodies.deliveries().forEach(it -> read.put(it.eventId(), it.message()));
                    done.run();
                },
                problem -> {
                    loading = false;
                    failed.accept("its key's value cannot be read back: " + problem);
                });
    }

    public void forget() {
        if (!read.isEmpty()) {
            read.clear();
        }
    }
}
