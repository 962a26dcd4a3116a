package io.trunkline.mux.internal.jmx;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.mux.ServiceMXBean;
import io.trunkline.mux.internal.runtime.Multiplexer;
import io.trunkline.mux.internal.runtime.ServiceChannel;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jgroups.jmx.JmxConfigurator;
import org.jgroups.stack.Protocol;

/** Keeps the MBeans of one stack registered: its own, its services', and JGroups' if they are wanted. */
public final class StackMBeans implements Multiplexer.Watcher, AutoCloseable {
    private static final System.Logger LOG = System.getLogger(StackMBeans.class.getName());

    /** Where MBeans go, and which of JGroups' own. */
    public record Exposure(MBeanServer server, String domain, boolean channels, boolean protocols) {}

    private final Multiplexer stack;
    private final MembershipNotifier notifier;
    private final Set<String> registered = new HashSet<>();
    private final List<String> jgroupsNames = new ArrayList<>();
    private Exposure exposure;

    public StackMBeans(Multiplexer stack, Exposure exposure) {
        this.stack = stack;
        this.exposure = exposure;
        notifier = new MembershipNotifier(stack);
        register("type=Stack,name=" + ObjectNames.value(stack.name()), notifier);
        stack.addListener(notifier);
        stack.history().addListener(notifier);
        stack.addWatcher(this);
    }

    /** Changes which of JGroups' own MBeans are registered. */
    public synchronized void expose(boolean channels, boolean protocols) {
        exposure = new Exposure(exposure.server(), exposure.domain(), channels, protocols);
        groupChanged();
    }

    @Override
    public synchronized void serviceOpened(ServiceChannel service) {
        register(keys(service), new DescribedMBean(new ManagedService(service), ServiceMXBean.class));
    }

    @Override
    public synchronized void serviceClosed(ServiceChannel service) {
        unregister(keys(service));
    }

    private String keys(ServiceChannel service) {
        return "type=Service,stack=" + ObjectNames.value(stack.name()) + ",name="
                + ObjectNames.value(service.getServiceId());
    }

    /** The names are those that JGroups itself would give. */
    @Override
    public synchronized void groupChanged() {
        jgroupsNames.forEach(this::unregister);
        jgroupsNames.clear();
        String cluster = ",cluster=" + ObjectName.quote(stack.name());
        stack.channel().ifPresent(channel -> {
            if (exposure.channels()) {
                registerJGroups("type=channel" + cluster, JmxConfigurator.wrap(channel));
            }
            if (exposure.protocols()) {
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
        jgroupsNames.add(keys);
    }

    private void register(String keys, Object mbean) {
        try {
            exposure.server().registerMBean(mbean, new ObjectName(exposure.domain() + ":" + keys));
            registered.add(keys);
        } catch (JMException e) {
            LOG.log(
                    Level.WARNING,
                    () -> "cannot register " + exposure.domain() + ":" + keys + " (" + e
                            + "); give each factory a Domain of its own");
        }
    }

    private void unregister(String keys) {
        try {
            if (registered.remove(keys)) {
                exposure.server().unregisterMBean(new ObjectName(exposure.domain() + ":" + keys));
            }
        } catch (JMException e) {
            LOG.log(Level.DEBUG, () -> keys + " was unregistered by someone else", e);
        }
    }

    @Override
    public void close() {
        stack.removeWatcher(this);
        stack.removeListener(notifier);
        stack.history().removeListener(notifier);
        synchronized (this) {
            List.copyOf(registered).forEach(this::unregister);
        }
    }
}
