package io.trunkline.broker.internal.jmx;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.jmx.OwnMBeans;
import io.trunkline.broker.internal.admin.CatalogAdmin;
import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.admin.StoreObjectNames;
import io.trunkline.broker.spi.cluster.CatalogMirror;
import io.trunkline.broker.spi.cluster.LeaderStatus;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import java.util.function.Supplier;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Registers an MBean for each store and subscription. */
public final class StoreMBeans implements StoreCatalog.Watcher, CatalogMirror.Listener {

    private final OwnMBeans beans;
    private volatile @Nullable StoreAdmin local;

    /** Without a server it does nothing. */
    public StoreMBeans(@Nullable MBeanServer server) {
        beans = new OwnMBeans(server);
    }

    private static ObjectName nameOf(String channel, SubscriptionName name) {
        return ObjectNames.of("trunkline:type=Subscription,channel=" + ObjectNames.value(channel)
                + (name.container().isEmpty() ? "" : ",client=" + ObjectNames.value(name.container()))
                + ",name=" + ObjectNames.value(name.name())
                + (name.durable() ? "" : ",durable=false"));
    }

    @Override
    public void watch(StoreCatalog catalog) {
        local = new CatalogAdmin(catalog);
    }

    @Override
    public void added(Store store) {
        beans.register(
                StoreObjectNames.of(store.settings()),
                ManagedStore.mbean(requireNonNull(local), store::settings, null));
    }

    @Override
    public void added(Supplier<StoreSettings> store, StoreAdmin admin, LeaderStatus cluster) {
        beans.register(StoreObjectNames.of(store.get()), ManagedStore.mbean(admin, store, cluster));
    }

    @Override
    public void removed(Store store) {
        removed(store.settings());
    }

    @Override
    public void removed(StoreSettings store) {
        beans.unregister(StoreObjectNames.of(store));
    }

    @Override
    public void added(Store channel, SubscriptionSettings subscription) {
        added(channel.settings().name(), subscription.name(), requireNonNull(local));
    }

    @Override
    public void added(String channel, SubscriptionName subscription, StoreAdmin admin) {
        beans.register(nameOf(channel, subscription), ManagedSubscription.mbean(admin, channel, subscription));
    }

    @Override
    public void removed(Store channel, SubscriptionSettings subscription) {
        removed(channel.settings().name(), subscription.name());
    }

    @Override
    public void removed(String channel, SubscriptionName subscription) {
        beans.unregister(nameOf(channel, subscription));
    }
}
