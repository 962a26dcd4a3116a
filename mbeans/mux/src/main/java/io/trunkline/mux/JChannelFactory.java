package io.trunkline.mux;

import io.trunkline.base.spi.jmx.Bounds;
import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.mux.internal.factory.ConfiguredStacks;
import io.trunkline.mux.internal.jmx.ManagedStacks;
import io.trunkline.mux.internal.runtime.stack.MuxSettingsEditor;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.management.MBeanServer;
import javax.management.ObjectName;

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
    private final ManagedStacks stacks = new ManagedStacks();
    private final MuxSettingsEditor settings = new MuxSettingsEditor(stacks::domain);
    private final List<Consumer<AutoCloseable>> resourceListeners = new CopyOnWriteArrayList<>();
    private final ConfiguredStacks configured = new ConfiguredStacks(
            stacks,
            settings,
            Objects.requireNonNullElse(
                    Thread.currentThread().getContextClassLoader(), JChannelFactory.class.getClassLoader()));

    /** A factory of the built-in stacks, unless {@link #setMultiplexerConfig} names others. */
    public JChannelFactory() {
        super(JChannelFactoryMBean.class);
    }

    // Life cycle

    @Override
    public void create() {
        configured.create();
    }

    @Override
    public void start() {
        configured.start();
    }

    @Override
    public void stop() {
        configured.stop();
    }

    @Override
    public void destroy() {
        configured.destroy();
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

    /**
     * Reads the stack file again, and returns what changed.
     *
     * @throws IllegalArgumentException listing every problem of the file; nothing has changed then
     */
    @Override
    public String config() {
        return configured.reload();
    }

    @Override
    public String getMultiplexerConfig() {
        return configured.location();
    }

    /**
     * Names the stack file. Once the factory is created or in use, this reads it as {@link #config()} does.
     *
     * @throws IllegalArgumentException listing every problem of the file; the location stays as it was then
     */
    @Override
    public void setMultiplexerConfig(String newLocation) {
        configured.switchTo(Objects.requireNonNullElse(newLocation, "").strip());
    }

    @Override
    public String getConfigurationProblem() {
        return configured.problem();
    }

    @Override
    public String[] getStackNames() {
        return configured.names().toArray(String[]::new);
    }

    @Override
    public String[] getPendingRestart() {
        return configured.pendingRestart().toArray(String[]::new);
    }

    @Override
    public void restartStack(String name) throws Exception {
        configured.restart(name);
    }

    @Override
    public String dumpConfiguration() {
        return configured.configuration().file().dump();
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
    public MuxChannel createMultiplexerChannel(String stack, String id, boolean wantsState) {
        MuxChannel channel = configured.open(stack, id);
        if (wantsState) {
            channel.registerForState();
        }
        resourceListeners.forEach(listener -> listener.accept(channel));
        return channel;
    }

    /** Tells a container of every channel and membership listener, on the thread that adds it, so that it can close what an
     * application leaves behind. */
    public void addResourceListener(Consumer<AutoCloseable> listener) {
        resourceListeners.add(listener);
    }

    /** Reports what happens to the members of a stack from now on, until the factory is destroyed. */
    public void addMembershipListener(String stack, MembershipListener listener) {
        configured.stack(stack).addListener(listener);
        resourceListeners.forEach(container -> container.accept(() -> removeMembershipListener(stack, listener)));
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
        settings.portOffset = Bounds.within("PortOffset", offset, -65_535, 65_535);
    }

    @Override
    public String getRole() {
        return settings.role.name();
    }

    @Override
    public void setRole(String role) {
        settings.role = MuxSettingsEditor.role(role);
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
    public String getStateDirectory() {
        return settings.stateDirectory;
    }

    @Override
    public void setStateDirectory(String directory) {
        settings.stateDirectory = Path.of(directory.strip()).toString();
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
        settings.registrationTimeoutMillis = MuxSettingsEditor.millis("RegistrationTimeoutMillis", millis);
    }

    @Override
    public long getTransferTimeoutMillis() {
        return settings.transferTimeoutMillis;
    }

    @Override
    public void setTransferTimeoutMillis(long millis) {
        settings.transferTimeoutMillis = MuxSettingsEditor.millis("TransferTimeoutMillis", millis);
    }

    @Override
    public long getWindowBytes() {
        return settings.windowBytes;
    }

    @Override
    public void setWindowBytes(long bytes) {
        settings.windowBytes = MuxSettingsEditor.bytes("WindowBytes", bytes);
    }

    @Override
    public long getRetentionBytes() {
        return settings.retentionBytes;
    }

    @Override
    public void setRetentionBytes(long bytes) {
        settings.retentionBytes = MuxSettingsEditor.bytes("RetentionBytes", bytes);
    }

    @Override
    public long getSpoolBytes() {
        return settings.spoolBytes;
    }

    @Override
    public void setSpoolBytes(long bytes) {
        settings.spoolBytes = MuxSettingsEditor.bytes("SpoolBytes", bytes);
    }
}
