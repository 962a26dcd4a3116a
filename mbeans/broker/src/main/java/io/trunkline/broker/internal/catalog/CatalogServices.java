package io.trunkline.broker.internal.catalog;

import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.BlockingWorker;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A running broker as its listeners see it. */
final class CatalogServices implements BrokerServices {
    private static final System.Logger LOG = System.getLogger(CatalogServices.class.getName());

    private final StoreCatalog catalog;
    private final AddressSpace addresses;
    private final SubscriptionNames subscriptions;
    private final BlockingWorker worker = new BlockingWorker("temporaries");

    private final class TemporaryStore implements Temporary {
        private final StoreSettings settings;

        TemporaryStore(StoreSettings settings) {
            this.settings = settings;
        }

        @Override
        public String address() {
            return settings.name();
        }

        @Override
        public void delete() {
            // At once, so that no link which its owner asks for later can find it.
            addresses.unbind(address());
            worker.offer(() -> {
                try {
                    catalog.delete(settings.kind(), address());
                } catch (IllegalArgumentException | IllegalStateException e) {
                    LOG.log(Level.DEBUG, () -> settings.label() + " has gone before its owner: " + e.getMessage());
                }
            });
        }
    }

    CatalogServices(StoreCatalog catalog, AddressSpace addresses, SubscriptionNames subscriptions) {
        this.catalog = catalog;
        this.addresses = addresses;
        this.subscriptions = subscriptions;
    }

    @Override
    public Transaction begin() {
        return catalog.begin();
    }

    @Override
    public CompletableFuture<Temporary> createTemporary(Attach.Wants wants, Caller owner) {
        var made = new CompletableFuture<Temporary>();
        Kind kind = wants == Attach.Wants.CHANNEL ? Kind.CHANNEL : Kind.QUEUE;
        boolean taken = worker.offer(() -> {
            try {
                StoreSettings settings = StoreSettings.temporary(addresses.freshAddress(), kind, owner);
                made.complete(new TemporaryStore(catalog.create(settings).settings()));
            } catch (RuntimeException e) {
                made.completeExceptionally(e);
            }
        });
        return taken ? made : CompletableFuture.failedFuture(new IllegalStateException("the broker is stopping"));
    }

    @Override
    public Optional<Attach> findSubscription(Attach.SubscriptionName name, Caller caller) {
        return subscriptions.find(name, caller);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void close() {
        worker.close();
    }
}
