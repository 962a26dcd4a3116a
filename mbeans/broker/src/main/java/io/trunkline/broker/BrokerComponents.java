package io.trunkline.broker;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.jmx.OwnMBeans;
import io.trunkline.broker.internal.access.Access;
import io.trunkline.broker.internal.admin.CatalogAdmin;
import io.trunkline.broker.internal.catalog.FirstUse;
import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.internal.jmx.ManagedStores;
import io.trunkline.broker.internal.jmx.StoreMBeans;
import io.trunkline.broker.internal.jmx.StoreMonitor;
import io.trunkline.broker.internal.placement.AllStoreServices;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.internal.placement.CarriedSubscriptionRecords;
import io.trunkline.broker.internal.placement.CarriedSubscriptions;
import io.trunkline.broker.internal.placement.Declarations;
import io.trunkline.broker.internal.placement.NoClusteredStores;
import io.trunkline.broker.internal.placement.RemoteStoreRecords;
import io.trunkline.broker.internal.placement.StoreOwnership;
import io.trunkline.broker.internal.placement.UnboundLinks;
import io.trunkline.broker.spi.cluster.BrokerParts;
import io.trunkline.broker.spi.cluster.ClusterFiles;
import io.trunkline.broker.spi.cluster.ClusterProvider;
import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.journal.spi.Journal;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.messaging.spi.address.Routing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.management.MBeanServer;
import org.jspecify.annotations.Nullable;

/** Wires the components of a {@link Broker}, from its create to its destroy. The broker's lock guards the steps. */
final class BrokerComponents {
    private static final String JOURNAL = "journal";

    final AllStores stores;
    final Declarations declarations;
    final Access access;

    private final Routing router;
    private final @Nullable MBeanServer server;
    private final BooleanSupplier autoCreate;
    private final OwnMBeans views;
    private @Nullable FirstUse firstUse;
    private @Nullable StoreMonitor monitor;

    /** Opens the journal, and brings back the users and the stores. */
    BrokerComponents(Routing router, Path data, @Nullable MBeanServer server, BooleanSupplier autoCreate)
            throws IOException {
        this.router = router;
        this.server = server;
        this.autoCreate = autoCreate;
        views = new OwnMBeans(server);
        ClusterProvider provider = ServiceLoader.load(
                        ClusterProvider.class, getClass().getClassLoader())
                .findFirst()
                .orElse(unused -> new NoClusteredStores());
        Journal journal = FileJournal.open(data.resolve(JOURNAL));
        try {
            access = Access.restore(journal, router, router.runtime());
            stores = restoreStores(journal, data, provider);
        } catch (IOException | RuntimeException | Error e) {
            journal.close();
            throw e;
        }
        declarations = new Declarations(stores);
    }

    private AllStores restoreStores(Journal journal, Path data, ClusterProvider provider) throws IOException {
        var remoteStores = new RemoteStoreRecords(journal);
        var remoteSubscriptions = new CarriedSubscriptionRecords(journal);
        var beans = new StoreMBeans(server);
        var ownership = new StoreOwnership(beans);
        var catalog = new StoreCatalog(journal, router, router.runtime(), System::currentTimeMillis, ownership);
        catalog.setAutoCreate(autoCreate);
        ClusteredStores cluster = provider.open(new BrokerParts(
                router,
                router.runtime(),
                ClusterFiles.directory(data),
                name -> catalog.find(name).isPresent(),
                catalog.subscriptions(),
                access.ledger(),
                beans,
                autoCreate));
        catalog.subscriptions().shareNamesWith(cluster.mirror()::vacate);
        var carried = new CarriedSubscriptions(remoteSubscriptions, catalog.subscriptions(), router);
        router.setBrokerServices(new AllStoreServices(router.brokerServices().orElseThrow(), cluster, carried));
        if (ClusterFiles.expectsGroup(router.runtime().settings().voters(), data)) {
            cluster.want();
        }
        ownership.whenRemoved(cluster.mirror()::uncover);
        ownership.open(router, remoteStores);
        return new AllStores(catalog, new CatalogAdmin(catalog), cluster, ownership);
    }

    /** Binds {@code $stores}, and registers the MBeans that are about all stores. */
    void openManagement(Function<StoreSettings, EventStore> handles, Supplier<String> journalProblem) {
        access.open(stores);
        if (server != null) {
            views.register(ObjectNames.of(AccessMXBean.NAME), new DescribedMBean(access.managed(), AccessMXBean.class));
            views.register(
                    ObjectNames.of(StoresMXBean.NAME),
                    new DescribedMBean(new ManagedStores(stores, handles), StoresMXBean.class));
            monitor = new StoreMonitor(stores, views, journalProblem);
        }
    }

    void startFirstUse() {
        if (firstUse == null) {
            firstUse = new FirstUse(stores.local(), autoCreate);
            stores.ownership().waitForMembers(true);
            router.setFallback(new UnboundLinks(stores, firstUse));
        }
    }

    void stopFirstUse() {
        if (firstUse != null) {
            router.setFallback(null);
            stores.ownership().waitForMembers(false);
            firstUse.close();
            firstUse = null;
        }
    }

    void closeManagement() {
        views.close();
        if (monitor != null) {
            monitor.close();
        }
        access.close();
    }

    void closeStores() throws IOException {
        try {
            // First, since the catalog then takes its stores away as if they were deleted.
            stores.ownership().directory().close();
            stores.cluster().close();
        } finally {
            stores.local().close();
        }
    }

    void backup(Path data) throws IOException {
        stores.local().journal().backup(data.resolve(JOURNAL));
    }
}
