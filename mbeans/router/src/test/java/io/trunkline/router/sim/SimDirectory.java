package io.trunkline.router.sim;

import io.trunkline.messaging.spi.address.StoreDirectory.Change;
import io.trunkline.messaging.spi.address.StoreDirectory.Owner;
import io.trunkline.router.internal.directory.StoreNameDirectory;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A broker as the directory sees it. Its stores and its records are on a disk, which outlives its router. */
final class SimDirectory {
    final String name;
    final Set<String> stores = new HashSet<>();
    final Map<String, Set<String>> recorded = new HashMap<>();

    private final SimNetwork network;

    SimDirectory(SimNetwork network, String name) {
        this.network = network;
        this.name = name;
    }

    StoreNameDirectory names() {
        return network.router(name).core.storeNames();
    }

    void tell(Consumer<StoreNameDirectory> action) {
        StoreNameDirectory names = names();
        network.router(name).submit(() -> action.accept(names));
    }

    void open() {
        tell(names -> names.open(Set.copyOf(stores), recorded, changes -> changes.forEach(this::record)));
    }

    private void record(Change change) {
        Set<String> known = recorded.computeIfAbsent(change.node(), unused -> new HashSet<>());
        if (change.exists()) {
            known.add(change.store());
        } else {
            known.remove(change.store());
        }
    }

    void sees(List<String> view) {
        Set<String> others = view.stream().filter(node -> !node.equals(name)).collect(Collectors.toSet());
        tell(names -> names.meshHas(others, true));
    }

    /** Creates the first store, unless another node has one of them. */
    CompletableFuture<Optional<Owner>> use(String... relatives) {
        var answer = new CompletableFuture<Optional<Owner>>();
        tell(names -> names.claims().lookUp(List.of(relatives), true, answer));
        return answer.thenApply(owner -> {
            if (owner.isEmpty()) {
                stores.add(relatives[0]);
            }
            return owner;
        });
    }

    void delete(String store) {
        stores.remove(store);
        tell(names -> names.release(store));
    }
}
