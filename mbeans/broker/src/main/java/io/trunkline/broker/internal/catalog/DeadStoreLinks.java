package io.trunkline.broker.internal.catalog;

import io.trunkline.broker.spi.model.StoreSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Which stores have named which as their dead-letter queue, and the rules for that. The catalog's lock guards it. */
final class DeadStoreLinks {
    private final Function<String, Optional<StoreSettings>> stores;

    /** For a dead-letter queue, the stores that have named it, so that a deletion need not look at all. */
    private final Map<String, Set<String>> sources = new HashMap<>();

    DeadStoreLinks(Function<String, Optional<StoreSettings>> stores) {
        this.stores = stores;
    }

    /** The default dead-letter queue may also be named, and need not exist then either. */
    void check(StoreSettings settings) {
        List<String> chain = new ArrayList<>(List.of(settings.name()));
        for (StoreSettings source = settings; source.namedDeadStore().isPresent(); ) {
            String next = source.deadStore();
            chain.add(next);
            if (next.equals(settings.name())) {
                throw new IllegalArgumentException("the dead-letter queues of " + settings.label() + " form a cycle: "
                        + String.join(" -> ", chain) + "; end it at a store that has none");
            }
            Optional<StoreSettings> target = stores.apply(next);
            if (target.isEmpty() && next.equals(source.name() + StoreSettings.DEAD_SUFFIX)) {
                break;
            }
            source = target.orElseThrow(() -> new IllegalArgumentException("the dead-letter queue '" + next + "' of "
                    + settings.label() + " does not exist; create it first"));
            if (source.keying().isKeyed() || source.isTemporary()) {
                throw new IllegalArgumentException("the dead-letter queue '" + next + "' of " + settings.label()
                        + " has a key or is temporary, and so could not keep every event; choose another");
            }
        }
        if (settings.keying().isKeyed()) {
            checkNamedByNone(settings, "cannot have a key");
        }
    }

    void add(StoreSettings settings) {
        settings.namedDeadStore().ifPresent(target -> sources.computeIfAbsent(target, unused -> new TreeSet<>())
                .add(settings.name()));
    }

    void remove(StoreSettings settings) {
        sources.remove(settings.name());
        Optional.ofNullable(sources.get(settings.deadStore())).ifPresent(others -> others.remove(settings.name()));
    }

    /** A store that has named this one. */
    Optional<StoreSettings> sourceOf(String name) {
        return sources.getOrDefault(name, Set.of()).stream()
                .flatMap(source -> stores.apply(source).stream())
                .filter(source -> source.deadStore().equals(name))
                .findFirst();
    }

    void checkNamedByNone(StoreSettings settings, String otherwise) {
        sourceOf(settings.name()).ifPresent(source -> {
            throw new IllegalStateException(settings.label() + " is the dead-letter queue of " + source.label()
                    + ", and so " + otherwise + "; delete that first, or give it another");
        });
    }
}
