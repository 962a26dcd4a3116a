package io.trunkline.router;

import io.trunkline.base.spi.jmx.Bounds;
import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.address.FailoverAddresses;
import io.trunkline.messaging.spi.address.RouterEntities;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.address.Routing.Registration;
import io.trunkline.messaging.spi.address.StoreDirectory;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.messaging.spi.transaction.RemoteParts;
import io.trunkline.peering.spi.directory.DirectoryParts;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.admin.EntityAdmin;
import io.trunkline.router.internal.admin.ManagementNode;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.core.CoreStoreDirectory;
import io.trunkline.router.internal.core.CoreThread;
import io.trunkline.router.internal.core.RouterCore;
import io.trunkline.router.internal.inprocess.InProcessSender;
import io.trunkline.router.internal.inprocess.InProcessSubscriber;
import io.trunkline.router.internal.jmx.ConnectorMBeans;
import io.trunkline.router.internal.jmx.TopologyOpenData;
import io.trunkline.router.internal.mesh.ClientPorts;
import io.trunkline.router.internal.mesh.MeshMembership;
import io.trunkline.security.spi.AdminPassword;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import jakarta.inject.Inject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/** Resolves every attach and forwards routed messages on its core thread. Broker and listeners depend on it. */
public final class Router extends DescribedMBean implements RouterMBean, Routing, FailoverAddresses, EntityOperations {
    private static final int MOST_LANES = 256;
    private static final long LEAST_MEMORY_BYTES = 1 << 20;

    private record Running(String id, CoreThread core, EntityAdmin management, MeshMembership mesh) {}

    private final ClientPorts clientPorts = new ClientPorts();
    private final NodeRuntime runtime;
    private final boolean closesRuntime;
    private final Runnable rightsWatcher = this::checkRights;
    private volatile @Nullable BrokerServices services;
    private volatile int laneCount = Runtime.getRuntime().availableProcessors();
    private volatile long memoryLimitBytes = Runtime.getRuntime().maxMemory() / 2;
    private volatile String id;
    private volatile String configurationFile;
    private volatile @Nullable Running running;
    private volatile @Nullable MBeanServer server;
    private @Nullable ManagementNode managementNode;
    private @Nullable ConnectorMBeans connectorMBeans;

    /**
     * A router outside a node. It makes a runtime from the system properties, whose threads run from {@link #create()}
     * to {@link #destroy()}.
     */
    public Router() {
        this(null);
    }

    /** For the kernel, which passes its node's runtime if it has one. Nothing runs before {@link #create()}. */
    @Inject
    public Router(@Nullable NodeRuntime node) {
        super(RouterMBean.class);
        closesRuntime = node == null;
        runtime = node != null ? node : new NodeRuntime(NodeSettings.from(System.getProperties()), AdminPassword.NONE);
        id = AddressSyntax.routerId(runtime.settings()
                .name()
                .orElse("router-" + UUID.randomUUID().toString().substring(0, 8)));
        configurationFile = runtime.settings()
                .home()
                .map(home -> home.resolve("conf/router.conf").toString())
                .orElse("");
    }

    @Override
    public ObjectName preRegister(MBeanServer registry, ObjectName name) throws Exception {
        server = registry;
        return super.preRegister(registry, name);
    }

    @Override
    public synchronized void create() {
        if (running == null) {
            runtime.claim();
            CoreThread core = null;
            try {
                runtime.resize(laneCount, memoryLimitBytes);
                core = new CoreThread(id, runtime, () -> brokerServices()
                        .map(BrokerServices::begin)
                        .orElseGet(RemoteParts::new));
                Path file = configurationFile.isEmpty() ? null : Path.of(configurationFile);
                running =
                        new Running(id, core, new EntityAdmin(core, file), new MeshMembership(id, core, this::clients));
            } catch (RuntimeException e) {
                close(core);
                throw e;
            }
            DirectoryParts.of(runtime).setRouter(running().mesh());
            runtime.guard().watch(rightsWatcher);
            managementNode = new ManagementNode(this);
            bind(MANAGEMENT, managementNode);
            MBeanServer registry = server;
            connectorMBeans = registry == null ? null : new ConnectorMBeans(entities(), registry);
        }
    }

    @Override
    public synchronized void destroy() {
        Running stopping = running;
        if (stopping != null) {
            Optional.ofNullable(managementNode).ifPresent(ManagementNode::close);
            Optional.ofNullable(connectorMBeans).ifPresent(ConnectorMBeans::close);
            unplug(stopping);
            DirectoryParts.of(runtime).setRouter(null);
            running = null;
            runtime.guard().unwatch(rightsWatcher);
            close(stopping.core());
        }
    }

    private void close(@Nullable CoreThread core) {
        if (core != null) {
            core.close();
        }
        runtime.release();
        if (closesRuntime) {
            runtime.close();
        }
    }

    private void checkRights() {
        tellIfRunning(CoreActions.Group.LINKS, core -> core.resolver().checkRights());
    }

    private void tellIfRunning(CoreActions.Group group, Consumer<RouterCore> action) {
        Optional.ofNullable(running).ifPresent(it -> it.core().tell(group, action));
    }

    private Running running() {
        Running current = running;
        if (current == null) {
            throw new IllegalStateException("the router is not running; call create() first");
        }
        return current;
    }

    @Override
    public void attach(Attach request, Client client) {
        running().core().tell(CoreActions.Group.LINKS, core -> core.resolver().attach(request, client));
    }

    @Override
    public void bind(String name, Destination store) {
        running().core().tell(CoreActions.Group.MANAGEMENT, core -> core.resolver()
                .bind(name, store));
    }

    @Override
    public void unbind(String name) {
        running().core().tell(CoreActions.Group.MANAGEMENT, core -> core.resolver()
                .unbind(name));
    }

    @Override
    public void setFallback(@Nullable Destination fallback) {
        running().core().tell(CoreActions.Group.MANAGEMENT, core -> core.resolver()
                .setFallback(fallback));
    }

    @Override
    public Runnable connectionOpened(Caller caller) {
        var token = new Object();
        tellIfRunning(CoreActions.Group.CONNECTIONS, core -> core.liveEntities().connectionOpened(token, caller));
        return () -> tellIfRunning(
                CoreActions.Group.CONNECTIONS, core -> core.liveEntities().closed(token));
    }

    @Override
    public Runnable attachListed(Attach request, Client client) {
        var token = new Object();
        running().core().tell(CoreActions.Group.LINKS, core -> core.liveEntities()
                .attach(token, request, client));
        return () -> tellIfRunning(
                CoreActions.Group.LINKS, core -> core.liveEntities().closed(token));
    }

    @Override
    public Runnable listenerOpened(String host, int port) {
        Runnable unlist = running().management().declareListener(new Endpoint(host, port));
        Runnable withdraw = clientPorts.opened(host, port, runtime.settings().host());
        return () -> {
            withdraw.run();
            unlist.run();
        };
    }

    @Override
    public List<Listener> otherNodes() {
        return clustered() ? read(it -> it.mesh().otherClients(), List.<Listener>of()) : List.of();
    }

    /** On a node that is not clustered, a client that failed over would make local stores of the same names. */
    private Optional<Listener> clients() {
        return clientPorts.own().filter(listener -> clustered());
    }

    private boolean clustered() {
        return brokerServices().filter(BrokerServices::isClustered).isPresent();
    }

    @Override
    public Registration subscribe(String address, Executor executor, Consumer<Message> receiver) {
        var subscriber = new InProcessSubscriber(executor, receiver);
        Attach request = Attach.to(address, Attach.Wants.ANY, Caller.inProcess("the node"));
        running().core().tell(CoreActions.Group.IN_PROCESS, core -> core.resolver()
                .attach(request, subscriber));
        return subscriber;
    }

    @Override
    public CompletableFuture<WriteOutcome> send(String address, Caller caller, Message message) {
        String name = address.split("\\?", 2)[0];
        Optional<LinkError> refusal = running == null
                ? Optional.of(LinkError.stopped("the router is not running"))
                : runtime.guard().rules().refusal(caller, Right.PUBLISH, name);
        if (refusal.isPresent()) {
            return CompletableFuture.completedFuture(WriteOutcome.refused(refusal.get()));
        }
        var sender = new InProcessSender(message);
        Attach request = Attach.to(address, Attach.Wants.ANY, caller);
        tellIfRunning(CoreActions.Group.IN_PROCESS, core -> core.resolver().attach(request, sender));
        return sender.outcome();
    }

    @Override
    public Registration plug(RouterTransport network) {
        Running current = running();
        current.mesh().networkStarted(current.management().plug(network));
        DirectoryParts.of(runtime).changed();
        return () -> unplug(current);
    }

    private void unplug(Running current) {
        current.mesh().networkStopped();
        DirectoryParts.of(runtime).changed();
        current.management().unplug();
    }

    @Override
    public StoreDirectory openDirectory(
            Set<String> stores, Map<String, Set<String>> recorded, StoreDirectory.Recorder recorder) {
        return new CoreStoreDirectory(running().core(), stores, recorded, recorder);
    }

    @Override
    public RouterEntities entities() {
        return running().management();
    }

    @Override
    public String routerId() {
        return read(Running::id, id);
    }

    @Override
    public String getRouterId() {
        return id;
    }

    @Override
    public void setRouterId(String name) {
        if (!AddressSyntax.isRouterId(name)) {
            throw new IllegalArgumentException("RouterId is '" + name + "', and must be up to "
                    + AddressSyntax.LONGEST_ROUTER_ID + " letters, digits and . : _ -, other than 'all'");
        }
        id = name;
    }

    @Override
    public String getConfigurationFile() {
        return configurationFile;
    }

    @Override
    public void setConfigurationFile(String path) {
        configurationFile = path.strip();
    }

    @Override
    public String[] getRouters() {
        return read(
                it -> it.core()
                        .ask(core -> core.routes().reachable().stream().sorted().toArray(String[]::new)),
                new String[0]);
    }

    @Override
    public CompositeData[] getEdges() {
        return read(it -> it.core().ask(core -> TopologyOpenData.of(core.routes())), new CompositeData[0]);
    }

    @Override
    public String[] getActionCounts() {
        return read(it -> it.core().actionCounts().toArray(String[]::new), new String[0]);
    }

    @Override
    public long getDroppedMessages() {
        return read(it -> it.core().drops().total(), 0L);
    }

    @Override
    public String[] getDropCounts() {
        return read(it -> it.core().drops().byReason().toArray(String[]::new), new String[0]);
    }

    @Override
    public NodeRuntime runtime() {
        return runtime;
    }

    @Override
    public Optional<BrokerServices> brokerServices() {
        return Optional.ofNullable(services);
    }

    @Override
    public void setBrokerServices(@Nullable BrokerServices running) {
        services = running;
    }

    @Override
    public String freshAddress() {
        return AddressSyntax.dynamic(routerId(), UUID.randomUUID());
    }

    @Override
    public int getLanes() {
        return laneCount;
    }

    @Override
    public void setLanes(int count) {
        laneCount = Bounds.within("Lanes", count, 1, MOST_LANES);
    }

    @Override
    public long getMemoryLimitBytes() {
        return memoryLimitBytes;
    }

    @Override
    public void setMemoryLimitBytes(long bytes) {
        long heapBytes = Runtime.getRuntime().maxMemory();
        if (bytes < LEAST_MEMORY_BYTES || bytes > heapBytes) {
            throw new IllegalArgumentException("MemoryLimitBytes is " + bytes + ", and must be from "
                    + LEAST_MEMORY_BYTES + " to the heap's " + heapBytes);
        }
        memoryLimitBytes = bytes;
    }

    @Override
    public long getMemoryUsedBytes() {
        return runtime.memory().usedBytes();
    }

    @Override
    public int getAddressCount() {
        return read(it -> it.core().addressCount(), 0);
    }

    @Override
    public int getActionQueueDepth() {
        return read(it -> it.core().queueDepth(), 0);
    }

    @Override
    public long getLongestStallMicros() {
        return read(it -> it.core().longestStallMicros(), 0L);
    }

    private <T> T read(Function<Running, T> figure, T whenStopped) {
        return Optional.ofNullable(running).map(figure).orElse(whenStopped);
    }
}
