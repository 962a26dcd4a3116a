package io.trunkline.mux;

import io.trunkline.base.spi.jmx.Bounds;
import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.mux.internal.factory.ConfiguredStacks;
import io.trunkline.mux.internal.jmx.ManagedStacks;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.runtime.stack.MuxSettings;
import io.trunkline.mux.spi.ordered.OrderedLogs;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
 *
 * <p>A plain program saves state only after {@link #setStateDirectory}, or with {@code -Dtrunkline.state.dir}. No other
 * member may use that directory. Without one, a state that is set aside goes to the spool directory.
 */
public final class JChannelFactory extends DescribedMBean implements JChannelFactoryMBean, AutoCloseable {
    private static final long SMALLEST_BYTES = 64 << 10;
    private static final long YOUTH_MILLIS = TimeUnit.HOURS.toMillis(1);

    // A node gives all its factories their defaults through system properties.
    private volatile String nodeName = System.getProperty("trunkline.node.name", "");
    private volatile String clusterName = System.getProperty("trunkline.cluster.name", "");
    private volatile int portOffset = Integer.getInteger("trunkline.port.offset", 0);
    private volatile Role role = parseRole(System.getProperty("trunkline.role", "CORE"));
    private volatile Path spoolDirectory =
            Path.of(System.getProperty("trunkline.spool.dir", System.getProperty("java.io.tmpdir")));
    private volatile String stateDirectory = System.getProperty("trunkline.state.dir", "");
    private volatile List<String> expectedServices = List.of();
    private volatile long registrationTimeoutMillis = 10_000;
    private volatile long transferTimeoutMillis = 30_000;
    private volatile long windowBytes = 2 << 20;
    private volatile long retentionBytes =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8);
    private volatile long spoolBytes = 1 << 30;

    private volatile Supplier<Optional<OrderedLogs>> orderedLogs = Optional::empty;
    private final ManagedStacks stacks = new ManagedStacks();
    private final List<Consumer<AutoCloseable>> resourceListeners = new CopyOnWriteArrayList<>();
    private final ConfiguredStacks configured = new ConfiguredStacks(
            stacks,
            this::settings,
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
        configured.stack(name).restart();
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

    /**
     * Lets a container close what an application leaves open. The listener is given each new MuxChannel and membership
     * listener, on the thread that adds it.
     */
    public void addResourceListener(Consumer<AutoCloseable> listener) {
        resourceListeners.add(listener);
    }

    /**
     * Lets a container supply the logs of ordered services. It is asked at each connect of such a service, on the connecting thread,
     * and has nothing while the node knows of no voters.
     */
    public void provideOrderedLogs(Supplier<Optional<OrderedLogs>> logs) {
        orderedLogs = logs;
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
        return nodeName;
    }

    @Override
    public void setNodeName(String name) {
        nodeName = name.strip();
    }

    @Override
    public String getClusterName() {
        return clusterName;
    }

    @Override
    public void setClusterName(String name) {
        clusterName = name.strip();
    }

    @Override
    public int getPortOffset() {
        return portOffset;
    }

    @Override
    public void setPortOffset(int offset) {
        portOffset = Bounds.within("PortOffset", offset, -65_535, 65_535);
    }

    @Override
    public String getRole() {
        return role.name();
    }

    @Override
    public void setRole(String role) {
        this.role = parseRole(role);
    }

    @Override
    public String getSpoolDirectory() {
        return spoolDirectory.toString();
    }

    @Override
    public void setSpoolDirectory(String directory) {
        spoolDirectory = Path.of(directory);
    }

    @Override
    public String getStateDirectory() {
        return stateDirectory;
    }

    @Override
    public void setStateDirectory(String directory) {
        stateDirectory = Path.of(directory.strip()).toString();
    }

    @Override
    public String getExpectedServices() {
        return String.join(",", expectedServices);
    }

    @Override
    public void setExpectedServices(String services) {
        expectedServices = Arrays.stream(services.split(","))
                .map(String::strip)
                .filter(id -> !id.isEmpty())
                .toList();
    }

    @Override
    public long getRegistrationTimeoutMillis() {
        return registrationTimeoutMillis;
    }

    @Override
    public void setRegistrationTimeoutMillis(long millis) {
        registrationTimeoutMillis = checkedMillis("RegistrationTimeoutMillis", millis);
    }

    @Override
    public long getTransferTimeoutMillis() {
        return transferTimeoutMillis;
    }

    @Override
    public void setTransferTimeoutMillis(long millis) {
        transferTimeoutMillis = checkedMillis("TransferTimeoutMillis", millis);
    }

    @Override
    public long getWindowBytes() {
        return windowBytes;
    }

    @Override
    public void setWindowBytes(long bytes) {
        windowBytes = checkedBytes("WindowBytes", bytes);
    }

    @Override
    public long getRetentionBytes() {
        return retentionBytes;
    }

    @Override
    public void setRetentionBytes(long bytes) {
        retentionBytes = checkedBytes("RetentionBytes", bytes);
    }

    @Override
    public long getSpoolBytes() {
        return spoolBytes;
    }

    @Override
    public void setSpoolBytes(long bytes) {
        spoolBytes = checkedBytes("SpoolBytes", bytes);
    }

    private MuxSettings settings() {
        return new MuxSettings(
                nodeName,
                clusterName,
                portOffset,
                role,
                spoolDirectory,
                stacks.domain(),
                stacks.ownDomain(),
                stateDirectory.isEmpty() ? null : Path.of(stateDirectory),
                expectedServices,
                registrationTimeoutMillis,
                new MuxLimits(windowBytes, retentionBytes, spoolBytes, YOUTH_MILLIS, transferTimeoutMillis),
                orderedLogs);
    }

    private static Role parseRole(String name) {
        for (Role role : Role.values()) {
            if (role.name().equalsIgnoreCase(name.strip())) {
                return role;
            }
        }
        throw new IllegalArgumentException(
                "Role is '" + name + "', and must be one of " + Arrays.toString(Role.values()));
    }

    private static long checkedBytes(String attribute, long value) {
        return Bounds.within(attribute, value, SMALLEST_BYTES, 1L << 40);
    }

    private static long checkedMillis(String attribute, long value) {
        return Bounds.within(attribute, value, 1, TimeUnit.DAYS.toMillis(1));
    }
}
