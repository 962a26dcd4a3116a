package io.trunkline.base.spi.jmx;

import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * The MBeans that one service has registered beside its own. The service runs on without one whose name is taken, and
 * never unregisters another's. Without a server, nothing is registered.
 */
public final class OwnMBeans implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(OwnMBeans.class.getName());

    private final @Nullable MBeanServer server;
    private final Set<ObjectName> registered = ConcurrentHashMap.newKeySet();

    public OwnMBeans(@Nullable MBeanServer server) {
        this.server = server;
    }

    public void register(ObjectName name, DynamicMBean bean) {
        register(name, bean, "");
    }

    /** The {@code advice} ends the warning about a name that is taken. */
    public void register(ObjectName name, DynamicMBean bean, String advice) {
        try {
            if (server != null) {
                server.registerMBean(bean, name);
                registered.add(name);
            }
        } catch (JMException e) {
            LOG.log(Level.WARNING, () -> name + " runs without an MBean: " + e + advice);
        }
    }

    public void unregister(ObjectName name) {
        try {
            if (server != null && registered.remove(name)) {
                server.unregisterMBean(name);
            }
        } catch (JMException e) {
            LOG.log(Level.DEBUG, () -> name + " has gone already: " + e);
        }
    }

    public Set<ObjectName> names() {
        return Set.copyOf(registered);
    }

    @Override
    public void close() {
        registered.forEach(this::unregister);
    }
}
