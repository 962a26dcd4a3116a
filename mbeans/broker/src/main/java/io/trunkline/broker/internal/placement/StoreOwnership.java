package io.trunkline.broker.internal.placement;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.address.StoreDirectory;
import io.trunkline.messaging.spi.address.StoreDirectory.Owner;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells the cluster's directory which local stores this node has, and claims the names of new ones. */
public final class StoreOwnership implements StoreCatalog.Watcher {
    private final StoreCatalog.Watcher next;
    private final Set<String> stores = new HashSet<>();

    /** How many claims are under way for a name. It stays this node's meanwhile, even if its last store is deleted. */
    private final Map<String, Integer> claims = new HashMap<>();

    private volatile @Nullable StoreDirectory directory;
    private volatile boolean waitsForMembers;
    private volatile Consumer<String> removals = name -> {};

    public StoreOwnership(StoreCatalog.Watcher next) {
        this.next = next;
    }

    /** Due once the catalog has brought back its stores. */
    public synchronized void open(Routing router, RemoteStoreRecords records) {
        directory = router.openDirectory(Set.copyOf(stores), records.stores(), records);
    }

    /** The step hears the name of each local store that has gone, whoever has deleted it. It must only hand off. */
    public void whenRemoved(Consumer<String> step) {
        removals = step;
    }

    /** Only while the broker is started. Before that the mesh cannot start either, so there is nobody to wait for. */
    public void waitForMembers(boolean waits) {
        waitsForMembers = waits;
    }

    /** Whether a claim asks the other nodes, and does not only go by what this one remembers. */
    public boolean asksMembers() {
        return waitsForMembers;
    }

    public StoreDirectory directory() {
        return requireNonNull(directory);
    }

    CompletableFuture<Optional<Owner>> locate(List<String> names) {
        return waitsForMembers ? directory().locate(names) : directory().known(names);
    }

    /** However it ends, {@link #endClaim} is due for the first name, after any attempt to create its store. */
    synchronized CompletableFuture<Optional<Owner>> claim(List<String> names) {
        claims.merge(names.get(0), 1, Integer::sum);
        return waitsForMembers ? directory().claim(names) : directory().known(names);
    }

    synchronized void endClaim(String name) {
        claims.computeIfPresent(name, (unused, count) -> count == 1 ? null : count - 1);
        releaseIfUnused(name);
    }

    private void releaseIfUnused(String name) {
        if (directory != null && !stores.contains(name) && !claims.containsKey(name)) {
            directory.release(name);
        }
    }

    @Override
    public void watch(StoreCatalog catalog) {
        next.watch(catalog);
    }

    @Override
    public void added(Store store) {
        if (!store.settings().isTemporary()) {
            synchronized (this) {
                stores.add(store.settings().name());
                if (directory != null) {
                    directory.hold(store.settings().name());
                }
            }
        }
        next.added(store);
    }

    @Override
    public void removed(Store store) {
        synchronized (this) {
            if (stores.remove(store.settings().name())) {
                releaseIfUnused(store.settings().name());
            }
        }
        next.removed(store);
        removals.accept(store.settings().name());
    }

    @Override
    public void added(Store channel, SubscriptionSettings subscription) {
        next.added(channel, subscription);
    }

    @Override
    public void removed(Store channel, SubscriptionSettings subscription) {
        next.removed(channel, subscription);
    }
}
