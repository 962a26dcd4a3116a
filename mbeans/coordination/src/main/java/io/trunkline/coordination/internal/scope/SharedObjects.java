package io.trunkline.coordination.internal.scope;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.jmx.OwnMBeans;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.management.DynamicMBean;
import javax.management.ObjectName;

/** One kind of a node's named objects. Each has an MBean, and stays open for as long as an application uses it. Any thread may call. */
public final class SharedObjects<T> {
    private static final class Usage<T> {
        final T object;
        int users;

        Usage(T object) {
            this.object = object;
        }
    }

    private final String type;
    private final OwnMBeans mbeans;
    private final Function<String, T> opener;
    private final Function<T, DynamicMBean> management;
    private final Consumer<T> closer;
    private final Map<String, Usage<T>> open = new HashMap<>();

    /** The {@code type} is that of the ObjectNames. */
    SharedObjects(
            String type,
            OwnMBeans mbeans,
            Function<String, T> opener,
            Function<T, DynamicMBean> management,
            Consumer<T> closer) {
        this.type = type;
        this.mbeans = mbeans;
        this.opener = opener;
        this.management = management;
        this.closer = closer;
    }

    private ObjectName objectName(String name) {
        return ObjectNames.of("trunkline:type=" + type + ",name=" + ObjectNames.value(name));
    }

    synchronized T acquire(String name) {
        Usage<T> usage = open.get(name);
        if (usage == null) {
            usage = new Usage<>(opener.apply(name));
            open.put(name, usage);
            mbeans.register(objectName(name), management.apply(usage.object));
        }
        usage.users++;
        return usage.object;
    }

    void release(String name) {
        Usage<T> usage;
        synchronized (this) {
            usage = requireNonNull(open.get(name));
            if (--usage.users > 0) {
                return;
            }
            open.remove(name);
            mbeans.unregister(objectName(name));
        }
        closer.accept(usage.object);
    }
}
