package io.trunkline.broker.internal.jmx;

import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.internal.Catalog;
import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.broker.internal.store.Store;
import io.trunkline.mux.internal.jmx.DescribedMBean;
import io.trunkline.mux.internal.jmx.ObjectNames;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Registers an MBean for each store. */
public final class StoreMBeans implements Catalog.Watcher {
    private static final System.Logger LOG = System.getLogger(StoreMBeans.class.getName());

    private final @Nullable MBeanServer server;
    private final Set<Store> registered = ConcurrentHashMap.newKeySet();

    /** Without a server it does nothing. */
    public StoreMBeans(@Nullable MBeanServer server) {
        this.server = server;
    }

    public static ObjectName nameOf(StoreSettings settings) {
        try {
            return new ObjectName("trunkline:type=" + (settings.isQueue() ? "Queue" : "Channel") + ",name="
                    + ObjectNames.value(settings.name()));
        } catch (MalformedObjectNameException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void added(Store store) {
        try {
            if (server != null) {
                server.registerMBean(
                        new DescribedMBean(new ManagedStore(store), StoreMXBean.class), nameOf(store.settings()));
                registered.add(store);
            }
        } catch (JMException e) {
            LOG.log(Level.WARNING, () -> store.settings().label() + " runs without an MBean: " + e);
        }
    }

    @Override
    public void removed(Store store) {
        try {
            if (server != null && registered.remove(store)) {
                server.unregisterMBean(nameOf(store.settings()));
            }
        } catch (JMException e) {
            LOG.log(Level.DEBUG, () -> store.settings().label() + " had no MBean: " + e);
        }
    }
}
