package io.trunkline.mux.internal.jmx;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.jmx.OwnMBeans;
import io.trunkline.mux.ServiceMXBean;
import io.trunkline.mux.internal.runtime.Multiplexer;
import io.trunkline.mux.internal.runtime.ServiceChannel;
import java.util.ArrayList;
import java.util.List;
import javax.management.DynamicMBean;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jgroups.jmx.JmxConfigurator;
import org.jgroups.stack.Protocol;

/** Keeps the MBeans of one stack registered: its own, its services', and JGroups' if they are wanted. */
final class StackMBeans implements Multiplexer.Watcher, AutoCloseable {
    private final Multiplexer stack;
    private final String domain;
    private final OwnMBeans beans;
    private final MembershipNotifier notifier;
    private final List<ObjectName> jgroupsNames = new ArrayList<>();
    private boolean exposeChannels;
    private boolean exposeProtocols;

    StackMBeans(Multiplexer stack, MBeanServer server, String domain, boolean channels, boolean protocols) {
        this.stack = stack;
        this.domain = domain;
        exposeChannels = channels;
        exposeProtocols = protocols;
        beans = new OwnMBeans(server);
        notifier = new MembershipNotifier(stack);
        register("type=Stack,name=" + ObjectNames.value(stack.name()), notifier);
        stack.addListener(notifier);
        stack.history().addListener(notifier);
        stack.addWatcher(this);
    }

    /** Changes which of JGroups' own MBeans are registered. */
    synchronized void expose(boolean channels, boolean protocols) {
        exposeChannels = channels;
        exposeProtocols = protocols;
        groupChanged();
    }

    @Override
    public synchronized void serviceOpened(ServiceChannel service) {
        register(keys(service), new DescribedMBean(new ManagedService(service), ServiceMXBean.class));
    }

    @Override
    public synchronized void serviceClosed(ServiceChannel service) {
        beans.unregister(name(keys(service)));
    }

    private String keys(ServiceChannel service) {
        return "type=Service,stack=" + ObjectNames.value(stack.name()) + ",name="
                + ObjectNames.value(service.getServiceId());
    }

    /** The names are those that JGroups itself would give. */
    @Override
    public synchronized void groupChanged() {
        jgroupsNames.forEach(beans::unregister);
        jgroupsNames.clear();
        String cluster = ",cluster=" + ObjectName.quote(stack.name());
        stack.channel().ifPresent(channel -> {
            if (exposeChannels) {
                registerJGroups("type=channel" + cluster, JmxConfigurator.wrap(channel));
            }
            if (exposeProtocols) {
                for (Protocol protocol : channel.getProtocolStack().getProtocols()) {
                    registerJGroups(
                            "type=protocol" + cluster + ",protocol=" + ObjectNames.value(protocol.getName()),
                            JmxConfigurator.wrap(protocol));
                }
            }
        });
    }

    private void registerJGroups(String keys, DynamicMBean mbean) {
        register(keys, new PlainValues(mbean));
        jgroupsNames.add(name(keys));
    }

    private void register(String keys, DynamicMBean mbean) {
        beans.register(name(keys), mbean, "; give each factory a Domain of its own");
    }

    private ObjectName name(String keys) {
        return ObjectNames.of(domain + ":" + keys);
    }

    @Override
    public void close() {
        stack.removeWatcher(this);
        stack.removeListener(notifier);
        stack.history().removeListener(notifier);
        synchronized (this) {
            beans.close();
        }
    }
}
