package io.trunkline.router.internal;

import io.trunkline.messaging.internal.link.Destination;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What each address stands for. Only the core thread uses it. */
public final class AddressTable {
    private final Map<String, Destination> stores = new HashMap<>();
    private @Nullable Destination fallback;

    Optional<Destination> resolve(String name) {
        return Optional.ofNullable(stores.getOrDefault(name, fallback));
    }

    void bind(String name, Destination store) {
        stores.put(name, store);
    }

    void unbind(String name) {
        stores.remove(name);
    }

    void setFallback(@Nullable Destination newFallback) {
        fallback = newFallback;
    }

    int size() {
        return stores.size();
    }
}
