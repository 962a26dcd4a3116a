package io.trunkline.cli.internal.store;

import io.trunkline.base.spi.text.Durations;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import java.util.ArrayList;
import java.util.List;

/** Says what a new store keeps, where, and for how long. */
final class RetentionText {
    private RetentionText() {}

    static String of(StoreSettings store, boolean clustered) {
        if (store.keepsOnDemand()) {
            return "It keeps an event only for those who are attached.";
        }
        List<String> ends = new ArrayList<>(List.of(store.isQueue() ? "it is consumed" : "it is purged"));
        if (store.keying().isKeyed()) {
            ends.add("newer events of its key replace it");
        }
        if (store.ttlMillis() != 0) {
            ends.add("it is " + Durations.format(store.ttlMillis()) + " old");
        }
        if (store.whenFull() == WhenFull.DROP_OLDEST && store.capacity() + store.maxBytes() != 0) {
            ends.add("newer events need its room");
        }
        boolean unbounded = !store.isQueue() && ends.size() == 1 && store.capacity() + store.maxBytes() == 0;
        return "It keeps each event until " + String.join(", or ", ends) + ". " + place(store, clustered)
                + (unbounded
                        ? "\nSubscribers remove nothing, so it grows until you bound it with 'trunkline channel update' and --ttl, --capacity or --max-bytes."
                        : "");
    }

    private static String place(StoreSettings store, boolean clustered) {
        if (clustered || store.keepsAcrossRestarts(false)) {
            return "All events outlast a restart.";
        }
        return store.mayBeOnDisk() ? "Only durable events outlast a restart." : "No event outlasts a restart.";
    }
}
