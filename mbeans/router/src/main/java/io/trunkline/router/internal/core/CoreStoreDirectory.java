package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.address.StoreDirectory;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.directory.StoreNameDirectory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** Hands a broker's calls to the core thread. */
public final class CoreStoreDirectory implements StoreDirectory {
    private final CoreThread core;

    /** Of the core thread. */
    private boolean closed;

    public CoreStoreDirectory(
            CoreThread core, Set<String> stores, Map<String, Set<String>> recorded, Recorder recorder) {
        this.core = core;
        tell(names -> names.open(stores, recorded, recorder));
    }

    private void tell(Consumer<StoreNameDirectory> action) {
        core.tell(CoreActions.Group.MANAGEMENT, tables -> {
            if (!closed) {
                action.accept(tables.storeNames());
            }
        });
    }

    private <T> CompletableFuture<T> await(BiConsumer<StoreNameDirectory, CompletableFuture<T>> question) {
        var answer = new CompletableFuture<T>();
        core.tell(CoreActions.Group.LINKS, tables -> {
            try {
                if (closed) {
                    throw new IllegalStateException("the broker is stopping");
                }
                question.accept(tables.storeNames(), answer);
            } catch (IllegalArgumentException | IllegalStateException e) {
                answer.completeExceptionally(e);
            }
        });
        return answer;
    }

    private <T> CompletableFuture<T> ask(Function<StoreNameDirectory, T> question) {
        return await((names, answer) -> answer.complete(question.apply(names)));
    }

    @Override
    public void hold(String store) {
        tell(names -> names.hold(store));
    }

    @Override
    public void release(String store) {
        tell(names -> names.release(store));
    }

    @Override
    public CompletableFuture<Optional<Owner>> known(List<String> stores) {
        return ask(names -> names.ownerOf(stores));
    }

    @Override
    public CompletableFuture<Optional<Owner>> locate(List<String> stores) {
        return await((names, answer) -> names.claims().lookUp(stores, false, answer));
    }

    @Override
    public CompletableFuture<Optional<Owner>> claim(List<String> stores) {
        return await((names, answer) -> names.claims().lookUp(stores, true, answer));
    }

    @Override
    public void carry(Owner owner, Attach request, Client client) {
        core.tell(CoreActions.Group.LINKS, tables -> tables.storeNames().carry(owner, request, client));
    }

    @Override
    public CompletableFuture<Integer> forget(String node) {
        return ask(names -> names.forget(node));
    }

    @Override
    public CompletableFuture<List<String>> nodes() {
        return ask(StoreNameDirectory::nodes);
    }

    @Override
    public CompletableFuture<List<String>> clashes() {
        return ask(StoreNameDirectory::clashes);
    }

    @Override
    public void close() {
        core.ask(tables -> {
            tables.storeNames().close();
            closed = true;
            return true;
        });
    }
}
