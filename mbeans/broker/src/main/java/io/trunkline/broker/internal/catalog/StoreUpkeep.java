package io.trunkline.broker.internal.catalog;

import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.internal.store.StoreContext;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.BlockingWorker;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Does for a catalog's stores what they cannot do on their lanes: create, delete and reload stores. */
final class StoreUpkeep implements StoreContext.Upkeep {
    private static final System.Logger LOG = System.getLogger(StoreUpkeep.class.getName());

    /** So that a store which fails again at once does not keep a processor busy. */
    private static final long RELOAD_PAUSE_MILLIS = 500;

    private final StoreCatalog catalog;
    private final BlockingWorker worker = new BlockingWorker("upkeep");

    /** A reload may wait for the disk for a long time. */
    private final BlockingWorker reloader = new BlockingWorker("reload");

    StoreUpkeep(StoreCatalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public CompletableFuture<Store> deadStoreOf(StoreSettings source) {
        String name = source.effectiveDeadStore().orElseThrow();
        return catalog.find(name)
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> CompletableFuture.supplyAsync(
                        () -> catalog.findOrCreate(StoreSettings.defaults(name, Kind.QUEUE, true)), worker::offer))
                .thenApply(target -> {
                    if (source.namedDeadStore().isEmpty() && target.settings().keepsOnDemand()) {
                        throw new IllegalStateException(
                                target.settings().label() + " keeps events only while someone is attached;"
                                        + " delete it, or choose another dead-letter queue");
                    }
                    return target;
                });
    }

    @Override
    public void failed(Store store) {
        CompletableFuture.delayedExecutor(RELOAD_PAUSE_MILLIS, TimeUnit.MILLISECONDS, reloader::offer)
                .execute(() -> reload(store));
    }

    private void reload(Store store) {
        try {
            if (catalog.has(store)) {
                catalog.replace(store, store.reloaded());
            }
        } catch (IOException | RuntimeException e) {
            LOG.log(Level.ERROR, () -> store.settings().label() + " cannot be loaded again yet: " + e);
            failed(store);
        }
    }

    @Override
    public void unused(Store store) {
        worker.offer(() -> catalog.deleteUnused(List.of(store), false));
    }

    @Override
    public void attachAnew(StoreSettings deleted, Attach request, Client client) {
        Runnable attach = () -> {
            try {
                catalog.attachAnew(deleted, request, client);
            } catch (IllegalStateException e) {
                client.closed(LinkError.overLimit(String.valueOf(e.getMessage())));
            }
        };
        if (!worker.offer(attach)) {
            client.closed(LinkError.stopped("the broker is stopping"));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void close() {
        worker.close();
        reloader.close();
    }
}
