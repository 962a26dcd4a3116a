package io.trunkline.broker;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.jmx.OwnMBeans;
import io.trunkline.broker.internal.access.Access;
import io.trunkline.broker.internal.catalog.FirstUse;
import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.internal.jmx.ManagedStores;
import io.trunkline.broker.internal.jmx.StoreMBeans;
import io.trunkline.broker.internal.jmx.StoreMonitor;
import io.trunkline.broker.internal.placement.AllStoreServices;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.internal.placement.Declarations;
import io.trunkline.broker.internal.placement.NoClusteredStores;
import io.trunkline.broker.internal.placement.RemoteStoreRecords;
import io.trunkline.broker.internal.placement.StoreOwnership;
import io.trunkline.broker.internal.placement.UnboundLinks;
import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.cluster.BrokerParts;
import io.trunkline.broker.spi.cluster.ClusterFiles;
import io.trunkline.broker.spi.cluster.ClusterProvider;
import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.journal.spi.Journal;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.address.StoreDirectory;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Keeps a node's channels and queues, and gives them their addresses in the router. */
public final class Broker extends DescribedMBean implements BrokerMBean {
    /** The ObjectName of the one that a node deploys. */
    public static final String NAME = "trunkline:type=Broker";

    private static final String JOURNAL = "journal";

    private final Routing router;
    private volatile String dataDirectory = "data";
    private volatile boolean autoCreate = true;
    private volatile @Nullable MBeanServer server;
    private volatile @Nullable AllStores stores;
    private volatile @Nullable Declarations declarations;
    private volatile @Nullable Access access;
    private @Nullable FirstUse firstUse;
    private @Nullable StoreMonitor monitor;
    private OwnMBeans views = new OwnMBeans(null);

    /** The router must have been created by the time that the broker is. */
    @Inject
    public Broker(@Named(AddressSpace.NAME) Routing router) {
        super(BrokerMBean.class);
        this.router = router;
    }

    @Override
    public ObjectName preRegister(MBeanServer registry, ObjectName name) throws Exception {
        server = registry;
        return super.preRegister(registry, name);
    }

    @Override
    public synchronized void create() throws IOException {
        if (stores != null) {
            return;
        }
        ClusterProvider provider = ServiceLoader.load(ClusterProvider.class, Broker.class.getClassLoader())
                .findFirst()
                .orElse(unused -> new NoClusteredStores());
        Journal journal = FileJournal.open(Path.of(dataDirectory, JOURNAL));
        try {
            Access restored = Access.restore(journal, router, router.runtime());
            var remoteStores = new RemoteStoreRecords(journal);
            var beans = new StoreMBeans(server);
            var ownership = new StoreOwnership(beans);
            var catalog = new StoreCatalog(journal, router, router.runtime(), System::currentTimeMillis, ownership);
            catalog.setAutoCreate(this::isAutoCreate);
            ClusteredStores cluster = provider.open(new BrokerParts(
                    router,
                    router.runtime(),
                    ClusterFiles.directory(Path.of(dataDirectory)),
                    name -> catalog.find(name).isPresent(),
                    catalog.subscriptions(),
                    restored.ledger(),
                    beans,
                    this::isAutoCreate));
            catalog.subscriptions().shareNamesWith(cluster.mirror()::vacate);
            router.setDepot(new AllStoreServices(router.depot().orElseThrow(), cluster));
            if (ClusterFiles.expectsGroup(settings().voters(), Path.of(dataDirectory))) {
                cluster.want();
            }
            ownership.whenRemoved(cluster.mirror()::uncover);
            ownership.open(router, remoteStores);
            stores = new AllStores(catalog, cluster, ownership);
            declarations = new Declarations(stores);
            restored.open(stores);
            access = restored;
            if (server != null) {
                views = new OwnMBeans(server);
                views.register(
                        ObjectNames.of(AccessMXBean.NAME), new DescribedMBean(restored.managed(), AccessMXBean.class));
                views.register(
                        ObjectNames.of(StoresMXBean.NAME),
                        new DescribedMBean(new ManagedStores(stores, this::handle), StoresMXBean.class));
                monitor = new StoreMonitor(stores, views, this::getJournalProblem);
            }
        } finally {
            if (stores == null) {
                journal.close();
            }
        }
    }

    @Override
    public synchronized void start() {
        if (firstUse == null) {
            AllStores all = stores();
            var local = new FirstUse(all.local(), this::isAutoCreate);
            firstUse = local;
            all.ownership().waitForMembers(true);
            router.setFallback(new UnboundLinks(all, local));
        }
    }

    @Override
    public synchronized void stop() {
        if (firstUse != null) {
            router.setFallback(null);
            stores().ownership().waitForMembers(false);
            firstUse.close();
            firstUse = null;
        }
    }

    @Override
    public synchronized void destroy() throws IOException {
        stop();
        views.close();
        if (monitor != null) {
            monitor.close();
            monitor = null;
        }
        if (access != null) {
            access.close();
            access = null;
        }
        AllStores closing = stores;
        stores = null;
        declarations = null;
        if (closing != null) {
            try {
                // First, since the catalog then takes its stores away as if they were deleted.
                closing.ownership().directory().close();
                closing.cluster().close();
            } finally {
                closing.local().close();
            }
        }
    }

    /** The users and access lists, as {@code trunkline:type=Access} has them, from {@link #create()} on. */
    public AccessMXBean access() {
        return running(access).managed();
    }

    /** For the replication service alone; it is no part of the API. */
    public ClusteredStores clusteredStores() {
        return stores().cluster();
    }

    /** For the replication service alone; it is no part of the API. */
    public NodeSettings settings() {
        return router.runtime().settings();
    }

    AllStores stores() {
        return running(stores);
    }

    /** For an application, which must find the stores that its descriptor has declared so far. */
    AllStores declaredStores() {
        declarations().decide();
        return stores();
    }

    Declarations declarations() {
        return running(declarations);
    }

    private static <T> T running(@Nullable T part) {
        if (part == null) {
            throw new IllegalStateException("the broker is not running; start it first");
        }
        return part;
    }

    private EventStore handle(StoreSettings store) {
        return store.isQueue() ? Stores.queue(this, store.name()) : Stores.channel(this, store.name());
    }

    AddressSpace addresses() {
        return router;
    }

    private <T> T read(Function<AllStores, T> figure, T whenStopped) {
        return Optional.ofNullable(stores).map(figure).orElse(whenStopped);
    }

    @Override
    public String getDataDirectory() {
        return dataDirectory;
    }

    @Override
    public void setDataDirectory(String directory) {
        dataDirectory = Path.of(directory).toString();
    }

    @Override
    public boolean isAutoCreate() {
        return autoCreate;
    }

    @Override
    public void setAutoCreate(boolean enabled) {
        autoCreate = enabled;
    }

    @Override
    public String[] getChannelNames() {
        return read(it -> it.names(Kind.CHANNEL).toArray(String[]::new), new String[0]);
    }

    @Override
    public String[] getQueueNames() {
        return read(it -> it.names(Kind.QUEUE).toArray(String[]::new), new String[0]);
    }

    @Override
    public String getJournalProblem() {
        return read(it -> it.local().journal().obstacle().orElse(""), "");
    }

    @Override
    public String getJournalFailure() {
        return read(it -> it.local().journal().failure().orElse(""), "");
    }

    @Override
    public long getJournalFileBytes() {
        return read(it -> it.local().journal().usage().fileBytes(), 0L);
    }

    @Override
    public long getJournalLiveBytes() {
        return read(it -> it.local().journal().usage().liveBytes(), 0L);
    }

    @Override
    public long getJournalSyncs() {
        return read(it -> it.local().journal().usage().syncs(), 0L);
    }

    @Override
    public void createChannel(String name) {
        createStore(Kind.CHANNEL, name, Map.of(), Map.of());
    }

    @Override
    public void createChannel(String name, String type, String ttl, long capacity, String whenFull, String deadStore) {
        createStore(Kind.CHANNEL, name, settings(type, ttl, capacity, whenFull, deadStore), Map.of());
    }

    @Override
    public void createChannel(
            String name,
            String type,
            String ttl,
            long capacity,
            String whenFull,
            String deadStore,
            String keys,
            boolean merge) {
        createStore(
                Kind.CHANNEL,
                name,
                settings(type, ttl, capacity, whenFull, deadStore),
                Map.of("keys", text(keys), "merge", merge));
    }

    @Override
    public void createChannel(
            String name,
            String type,
            String ttl,
            long capacity,
            String whenFull,
            String deadStore,
            String keys,
            boolean merge,
            boolean clustered) {
        createStore(
                Kind.CHANNEL,
                name,
                settings(type, ttl, capacity, whenFull, deadStore),
                Map.of("keys", text(keys), "merge", merge, "clustered", clustered));
    }

    @Override
    public void createQueue(String name) {
        createStore(Kind.QUEUE, name, Map.of(), Map.of());
    }

    @Override
    public void createQueue(
            String name, String type, String ttl, long capacity, String whenFull, String deadStore, int deliveryLimit) {
        createStore(
                Kind.QUEUE,
                name,
                settings(type, ttl, capacity, whenFull, deadStore),
                Map.of("deliveryLimit", deliveryLimit));
    }

    @Override
    public void createQueue(
            String name,
            String type,
            String ttl,
            long capacity,
            String whenFull,
            String deadStore,
            int deliveryLimit,
            boolean clustered) {
        createStore(
                Kind.QUEUE,
                name,
                settings(type, ttl, capacity, whenFull, deadStore),
                Map.of("deliveryLimit", deliveryLimit, "clustered", clustered));
    }

    private void createStore(Kind kind, String name, Map<String, Object> settings, Map<String, Object> further) {
        Map<String, Object> given = new HashMap<>(settings);
        given.putAll(further);
        stores().create(kind, name, SettingsText.forCreate(kind, name, given));
    }

    private static Map<String, Object> settings(
            String type, String ttl, long capacity, String whenFull, String deadStore) {
        return Map.of(
                "type",
                text(type),
                "ttl",
                text(ttl),
                "capacity",
                capacity,
                "whenFull",
                text(whenFull),
                "deadStore",
                text(deadStore));
    }

    /** A console may pass null for a field that was left empty. */
    private static String text(@Nullable String given) {
        return given == null ? "" : given;
    }

    @Override
    public void deleteChannel(String name) {
        stores().delete(Kind.CHANNEL, name);
    }

    @Override
    public void deleteQueue(String name) {
        stores().delete(Kind.QUEUE, name);
    }

    @Override
    public String[] getStoresOnOtherNodes() {
        return fromDirectory(StoreDirectory::nodes);
    }

    @Override
    public String[] getNameClashes() {
        return fromDirectory(StoreDirectory::clashes);
    }

    private String[] fromDirectory(Function<StoreDirectory, CompletableFuture<List<String>>> question) {
        return read(
                it -> Answers.await(question.apply(it.ownership().directory())).toArray(String[]::new), new String[0]);
    }

    @Override
    public String whereIs(String name) {
        return stores().whereElse(name).orElse("");
    }

    @Override
    public int forgetNode(String node) {
        return Answers.await(stores().ownership().directory().forget(node));
    }

    @Override
    public void backup(String directory) throws IOException {
        stores().local().journal().backup(Path.of(directory, JOURNAL));
    }
}
