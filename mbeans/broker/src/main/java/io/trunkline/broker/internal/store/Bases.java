package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Slot;
import io.trunkline.messaging.spi.message.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads back the values that deltas are about to be merged into, where those are on disk alone. */
final class Bases {
    private final StoreTurns turns;
    private final BodyLoader loader;
    private final Map<Long, Message> read = new HashMap<>();
    private boolean loading;

    Bases(StoreTurns turns, BodyLoader loader) {
        this.turns = turns;
        this.loader = loader;
    }

    @Nullable
    Message bodyOf(Slot base) {
        return base.body() != null ? base.body() : read.get(base.id());
    }

    boolean isLoading() {
        return loading;
    }

    /** Reads the first of these values, until they come to {@code mostBytes}, in place of what it read before. */
    void fetch(List<Slot> bases, long mostBytes, Runnable done, Consumer<String> failed) {
        NavigableMap<Long, Slot> absent = new TreeMap<>();
        long bytes = 0;
        for (Slot base : bases) {
            if (bytes < mostBytes && base.body() == null && absent.put(base.id(), base) == null) {
                bytes += base.size();
            }
        }

        var bodies = new Bodies();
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

    void forget() {
        if (!read.isEmpty()) {
            read.clear();
        }
    }
}
