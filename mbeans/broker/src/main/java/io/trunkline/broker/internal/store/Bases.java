package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Slot;
import io.trunkline.messaging.spi.message.Message;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads back the values that deltas are about to be merged into, where those are on disk alone. */
final class Bases {
    private final Store store;
    private final Map<Long, Message> read = new HashMap<>();
    private boolean loading;

    Bases(Store store) {
        this.store = store;
    }

    @Nullable
    Message bodyOf(Slot base) {
        return base.body() != null ? base.body() : read.get(base.id());
    }

    boolean isLoading() {
        return loading;
    }

    /** Reads those of the first deltas, until they come to {@code mostBytes}, in place of what it read before. */
    void fetch(Iterator<Offer> offers, long mostBytes, Runnable done, Consumer<String> failed) {
        NavigableMap<Long, Slot> absent = new TreeMap<>();
        for (long bytes = 0; offers.hasNext() && bytes < mostBytes; ) {
            Offer offer = offers.next();
            Slot base = offer.purpose() == Offer.Purpose.DELTA ? store.admission.base(offer) : null;
            if (base != null && base.body() == null && absent.put(base.id(), base) == null) {
                bytes += base.size();
            }
        }

        var bodies = new Bodies();
        absent.values().forEach(base -> bodies.add(base, 0, store.nowMillis()));
        forget();
        loading = true;
        bodies.load(
                store,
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
