package io.trunkline.mux;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.config.ActiveConfiguration;
import io.trunkline.mux.internal.jmx.DescribedMBean;
import io.trunkline.mux.internal.jmx.ManagedStacks;
import io.trunkline.mux.internal.runtime.Multiplexer;
import io.trunkline.mux.internal.runtime.SettingsEditor;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Hands out {@link MuxChannel}s, so that all services on a stack share one JChannel. That channel connects with the
 * stack's first service and closes with its last.
 *
 * <p>It is an MBean, and registers those of its stacks and services once it is registered itself. It also works alone:
 *
 * <pre>{@code
 * var factory = new JChannelFactory();
 * MuxChannel orders = factory.createMultiplexerChannel("tcp", "orders");
 * orders.setReceiver(receiver);
 * orders.connect();
 * }</pre>
 */
public final class JChannelFactory extends DescribedMBean implements JChannelFactoryMBean, AutoCloseable {
    private final SettingsEditor settings = new SettingsEditor();
    private final ManagedStacks stacks = new ManagedStacks();
    private final List<Consumer<MuxChannel>> channelListeners = new CopyOnWriteArrayList<>();
    private final ClassLoader resources = Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), JChannelFactory.class.getClassLoader());

    // Guarded by lifecycle.
    private final Object lifecycle = new Object();
    private volatile String location = "";
    private volatile @Nullable ActiveConfiguration configuration;
    private boolean stopped;
    private boolean destroyed;

    /** A factory of the built-in stacks, unless {@link #setMultiplexerConfig} names others. */
    public JChannelFactory() {
        super(JChannelFactoryMBean.class);
    }

    // Life cycle

    @Override
    public void create() {
        synchronized (lifecycle) {
            if (configuration == null) {
                configuration = new ActiveConfiguration(location, resources);
                destroyed = false;
                stopped = false;
                followConfiguration();
            }
        }
    }

    @Override
    public void start() {
        synchronized (lifecycle) {
            create();
            stopped = false;
            stacks.all().forEach(Multiplexer::start);
            configuration().startWatching();
        }
    }

    @Override
    public void stop() {
        synchronized (lifecycle) {
            stopped = true;
            Optional.ofNullable(configuration).ifPresent(ActiveConfiguration::stopWatching);
        }
        stacks.all().forEach(Multiplexer::stop);
    }

    @Override
    public void destroy() {
        stop();
        synchronized (lifecycle) {
            stacks.removeIf(stack -> true);
            configuration = null;
            destroyed = true;
        }
    }

    /** The same as {@link #destroy()}. */
    @Override
    public void close() {
        destroy();
    }

    @Override
    public ObjectName preRegister(MBeanServer server, ObjectName name) throws Exception {
        ObjectName registered =
                super.preRegister(server, name != null ? name : new ObjectName("jgroups.mux:name=Multiplexer"));
        stacks.registered(server, registered);
        return registered;
    }

    @Override
    public void postRegister(Boolean done) {
        super.postRegister(done);
        if (!done) {
            stacks.unregistered();
        }
    }

    @Override
    public void postDeregister() {
        super.postDeregister();
        stacks.unregistered();
    }

    // Configuration

    /** Without a container nobody calls {@code create()}, so first use does. */
    private ActiveConfiguration configuration() {
        synchronized (lifecycle) {
            if (destroyed) {
                throw new IllegalStateException("the factory is destroyed; call create() and start() first");
            }
            create();
            return requireNonNull(configuration);
        }
    }

    private void followConfiguration() {
        Set<String> configured = configuration().file().stacks().keySet();
        configured.forEach(this::stack);
        stacks.removeIf(
                stack -> !configured.contains(stack.name()) && stack.services().isEmpty());
    }

    /** Fails with a list of the stacks there are. */
    private Multiplexer stack(String name) {
        synchronized (lifecycle) {
            ActiveConfiguration active = configuration();
            Multiplexer stack = stacks.computeIfAbsent(
                    active.definition(name).name(), unused -> new Multiplexer(name, active, settings));
            if (stopped) {
                stack.refuseConnects();
            }
            return stack;
        }
    }

    @Override
    public String config() {
        String changes = configuration().reload();
        followConfiguration();
        return changes;
    }

    @Override
    public String getMultiplexerConfig() {
        return location;
    }

    @Override
    public void setMultiplexerConfig(String newLocation) {
        synchronized (lifecycle) {
            ActiveConfiguration active = configuration;
            if (active != null) {
                active.switchTo(newLocation.strip());
                followConfiguration();
            }
            location = newLocation.strip();
        }
    }

    @Override
    public String[] getStackNames() {
        synchronized (lifecycle) {
            return destroyed
                    ? new String[0]
                    : configuration().file().stacks().keySet().toArray(String[]::new);
        }
    }

    @Override
    public String[] getPendingRestart() {
        ActiveConfiguration active = configuration;
        return active == null ? new String[0] : active.pendingRestart().toArray(String[]::new);
    }

    @Override
    public void restartStack(String name) throws Exception {
        stack(name).restart();
    }

    @Override
    public String dumpConfiguration() {
        return configuration().file().dump();
    }

    // Services

    /**
     * Opens an unconnected channel for a service.
     *
     * @throws IllegalArgumentException if there is no such stack
     * @throws IllegalStateException if the id is open on that stack already
     */
    @Override
    public MuxChannel createMultiplexerChannel(String stack, String id) {
        return createMultiplexerChannel(stack, id, false);
    }

    /** The same, with a call of {@link MuxChannel#registerForState()} if {@code wantsState}. */
    @Override
    public MuxChannel createMultiplexerChannel(String stack, String id, boolean wantsState) {
        MuxChannel channel;
        synchronized (lifecycle) {
            channel = stack(stack).open(id);
        }
        if (wantsState) {
            channel.registerForState();
        }
        channelListeners.forEach(listener -> listener.accept(channel));
        return channel;
    }

    /** Tells a container of every channel, on the thread that creates it, so that it can close what an application leaves open. */
    public void addChannelListener(Consumer<MuxChannel> listener) {
        channelListeners.add(listener);
    }

    /** Reports what happens to the members of a stack from now on, until the factory is destroyed. */
    public void addMembershipListener(String stack, MembershipListener listener) {
        stack(stack).addListener(listener);
    }

    /** Undoes {@link #addMembershipListener}. */
    public void removeMembershipListener(String stack, MembershipListener listener) {
        stacks.find(stack).ifPresent(it -> it.removeListener(listener));
    }

    @Override
    public String dumpChannels() {
        return stacks.dump();
    }

    // Plain attributes

    @Override
    public String getDomain() {
        return stacks.domain();
    }

    @Override
    public void setDomain(String domain) {
        stacks.setDomain(domain.strip());
    }

    @Override
    public boolean isExposeChannels() {
        return stacks.exposesChannels();
    }

    @Override
    public void setExposeChannels(boolean expose) {
        stacks.expose(expose, isExposeProtocols());
    }

    @Override
    public boolean isExposeProtocols() {
        return stacks.exposesProtocols();
    }

    @Override
    public void setExposeProtocols(boolean expose) {
        stacks.expose(isExposeChannels(), expose);
    }

    @Override
    public String getNodeName() {
        return settings.nodeName;
    }

    @Override
    public void setNodeName(String name) {
        settings.nodeName = name.strip();
    }

    @Override
    public String getClusterName() {
        return settings.clusterName;
    }

    @Override
    public void setClusterName(String name) {
        settings.clusterName = name.strip();
    }

    @Override
    public int getPortOffset() {
        return settings.portOffset;
    }

    @Override
    public void setPortOffset(int offset) {
        settings.portOffset = (int) SettingsEditor.between("PortOffset", offset, -65_535, 65_535);
    }

    @Override
    public String getRole() {
        return settings.role.name();
    }

    @Override
    public void setRole(String role) {
        settings.role = SettingsEditor.role(role);
    }

    @Override
    public String getSpoolDirectory() {
        return settings.spoolDirectory.toString();
    }

    @Override
    public void setSpoolDirectory(String directory) {
        settings.spoolDirectory = Path.of(directory);
    }

    @Override
    public String getExpectedServices() {
        return String.join(",", settings.expectedServices);
    }

    @Override
    public void setExpectedServices(String services) {
        settings.expectedServices = Arrays.stream(services.split(","))
                .map(String::strip)
                .filter(id -> !id.isEmpty())
                .toList();
    }

    @Override
    public long getRegistrationTimeoutMillis() {
        return settings.registrationTimeoutMillis;
    }

    @Override
    public void setRegistrationTimeoutMillis(long millis) {
        settings.registrationTimeoutMillis = SettingsEditor.millis("RegistrationTimeoutMillis", millis);
    }

    @Override
    public long getTransferTimeoutMillis() {
        return settings.transferTimeoutMillis;
    }

    @Override
    public void setTransferTimeoutMillis(long millis) {
        settings.transferTimeoutMillis = SettingsEditor.millis("TransferTimeoutMillis", millis);
    }

    @Override
    public long getWindowBytes() {
        return settings.windowBytes;
    }

    @Override
    public void setWindowBytes(long bytes) {
        settings.windowBytes = SettingsEditor.bytes("WindowBytes", bytes);
    }

    @Override
    public long getRetentionBytes() {
        return settings.retentionBytes;
    }

    @Override
    public void setRetentionBytes(long bytes) {
        settings.retentionBytes = SettingsEditor.bytes("RetentionBytes", bytes);
    }

    @Override
    public long getSpoolBytes() {
        return settings.spoolBytes;
    }

    @Override
    public void setSpoolBytes(long bytes) {
        settings.spoolBytes = SettingsEditor.bytes("SpoolBytes", bytes);
    }
}
