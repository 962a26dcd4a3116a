package io.trunkline.broker.spi.catalog;

import io.trunkline.broker.internal.admin.CatalogAdmin;
import io.trunkline.broker.internal.catalog.FirstUse;
import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.internal.store.runtime.FailoverGrace;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.broker.spi.runtime.CatalogResources;
import io.trunkline.broker.spi.runtime.StoreClock;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Runs the stores of any {@link Journal} as clustered ones: they have no addresses or MBeans here, and keep for a while what
 * the links of an earlier run held.
 */
public final class JournalCatalog {
    /** Hears of the stores and subscriptions that are restored, and of later ones. It must only hand off. */
    public interface Listener {
        void added(StoreSettings store);

        void removed(StoreSettings store);

        void added(String channel, SubscriptionSettings subscription);

        void removed(String channel, SubscriptionSettings subscription);
    }

    /** A store, with a key that no earlier or later store of its name has. */
    public record Found(long key, StoreSettings settings, Destination destination) {}

    private record Watcher(Listener listener) implements StoreCatalog.Watcher {
        @Override
        public void added(Store store) {
            listener.added(store.settings());
        }

        @Override
        public void removed(Store store) {
            listener.removed(store.settings());
        }

        @Override
        public void added(Store channel, SubscriptionSettings subscription) {
            listener.added(channel.settings().name(), subscription);
        }

        @Override
        public void removed(Store channel, SubscriptionSettings subscription) {
            listener.removed(channel.settings().name(), subscription);
        }
    }

    private final StoreCatalog catalog;
    private final StoreAdmin admin;
    private final FirstUse creating;
    private final FirstUse refusing;

    /** Brings back the journal's stores, and takes the journal over. Unused stores are deleted only while {@code autoCreate} holds. */
    public JournalCatalog(
            Journal journal,
            CatalogResources resources,
            StoreClock clock,
            BooleanSupplier autoCreate,
            Listener listener)
            throws IOException {
        catalog = new StoreCatalog(
                journal,
                null,
                resources,
                clock,
                new Watcher(listener),
                new FailoverGrace(true),
                StoreCatalog.MOST_STORES);
        catalog.setAutoCreate(autoCreate);
        admin = new CatalogAdmin(catalog);
        creating = new FirstUse(catalog, () -> true);
        refusing = new FirstUse(catalog, () -> false);
    }

    /** Whether a subscriber that was cut off from its store for this long may have missed events. */
    public static boolean mayHaveMissedEvents(long cutOffMillis) {
        return FailoverGrace.isLate(cutOffMillis);
    }

    public Optional<Found> find(String name) {
        return catalog.find(name).map(store -> new Found(store.key(), store.settings(), store));
    }

    /** Takes the links to names that no store has. */
    public Destination firstUse(boolean mayCreate) {
        return mayCreate ? creating : refusing;
    }

    public StoreAdmin admin() {
        return admin;
    }

    public Transaction begin() {
        return catalog.begin();
    }

    /** Closes the stores, and then the journal. */
    public void close() throws IOException {
        creating.close();
        refusing.close();
        catalog.close();
    }
}
