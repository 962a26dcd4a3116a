package io.trunkline.router.internal.jmx;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.jmx.OwnMBeans;
import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.address.RouterEntities;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Keeps an MBean registered for each connector. */
public final class ConnectorMBeans implements AutoCloseable {
    private static final String PREFIX = "trunkline:type=Connector,name=";

    private final RouterEntities entities;
    private final OwnMBeans beans;
    private final AtomicLong looks = new AtomicLong();
    private long newestLook;

    public ConnectorMBeans(RouterEntities entities, MBeanServer server) {
        this.entities = entities;
        beans = new OwnMBeans(server);
        entities.watch(this::refresh);
        refresh();
    }

    /** Asks outside our lock, since a watcher may be called inside that of the entities. */
    private void refresh() {
        long look = looks.incrementAndGet();
        show(
                look,
                entities.query(EntityType.CONNECTOR).stream()
                        .map(connector -> String.valueOf(connector.get("name")))
                        .collect(Collectors.toSet()));
    }

    private synchronized void show(long look, Set<String> names) {
        if (look < newestLook) {
            return;
        }
        newestLook = look;
        Set<ObjectName> gone = new HashSet<>(beans.names());
        for (String name : names) {
            ObjectName mbean = ObjectNames.of(PREFIX + ObjectNames.value(name));
            if (!gone.remove(mbean)) {
                beans.register(mbean, new DescribedMBean(new ManagedConnector(entities, name), ConnectorMXBean.class));
            }
        }
        gone.forEach(beans::unregister);
    }

    @Override
    public void close() {
        show(Long.MAX_VALUE, Set.of());
    }
}
