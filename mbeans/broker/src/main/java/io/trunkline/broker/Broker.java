package io.trunkline.broker;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.internal.placement.Declarations;
import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.Answers;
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
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Keeps a node's channels and queues, and gives them their addresses in the router. */
public final class Broker extends DescribedMBean implements BrokerMBean {
    /** The ObjectName of the one that a node deploys. */
    public static final String NAME = "trunkline:type=Broker";

    // The settings in the order in which the operations take them. A shorter operation leaves out the last ones.
    private static final List<String> CHANNEL_SETTINGS =
            List.of("type", "ttl", "capacity", "whenFull", "deadStore", "keys", "merge", "clustered");
    private static final List<String> QUEUE_SETTINGS =
            List.of("type", "ttl", "capacity", "whenFull", "deadStore", "deliveryLimit", "clustered");

    private final Routing router;
    private volatile String dataDirectory = "data";
    private volatile boolean autoCreate = true;
    private volatile @Nullable MBeanServer server;
    private volatile @Nullable BrokerComponents components;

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
        if (components == null) {
            components = new BrokerComponents(router, Path.of(dataDirectory), server, this::isAutoCreate);
            components.openManagement(this::handle, this::getJournalProblem);
        }
    }

    @Override
    public synchronized void start() {
        running().startFirstUse();
    }

    @Override
    public synchronized void stop() {
        if (components != null) {
            components.stopFirstUse();
        }
    }

    @Override
    public synchronized void destroy() throws IOException {
        BrokerComponents closing = components;
        if (closing != null) {
            closing.stopFirstUse();
            closing.closeManagement();
            components = null;
            closing.closeStores();
        }
    }

    /** The users and access lists, as {@code trunkline:type=Access} has them, from {@link #create()} on. */
    public AccessMXBean access() {
        return running().access.managed();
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
        return running().stores;
    }

    /** For an application, which must find the stores that its descriptor has declared so far. */
    AllStores declaredStores() {
        declarations().decide();
        return stores();
    }

    Declarations declarations() {
        return running().declarations;
    }

    private BrokerComponents running() {
        BrokerComponents open = components;
        if (open == null) {
            throw new IllegalStateException("the broker is not running; start it first");
        }
        return open;
    }

    private EventStore handle(StoreSettings store) {
        return store.isQueue() ? Stores.queue(this, store.name()) : Stores.channel(this, store.name());
    }

    AddressSpace addresses() {
        return router;
    }

    private <T> T read(Function<AllStores, T> figure, T whenStopped) {
        return Optional.ofNullable(components)
                .map(it -> figure.apply(it.stores))
                .orElse(whenStopped);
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
        createStore(Kind.CHANNEL, name);
    }

    @Override
    public void createChannel(String name, String type, String ttl, long capacity, String whenFull, String deadStore) {
        createStore(Kind.CHANNEL, name, type, ttl, capacity, whenFull, deadStore);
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
        createStore(Kind.CHANNEL, name, type, ttl, capacity, whenFull, deadStore, keys, merge);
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
        createStore(Kind.CHANNEL, name, type, ttl, capacity, whenFull, deadStore, keys, merge, clustered);
    }

    @Override
    public void createQueue(String name) {
        createStore(Kind.QUEUE, name);
    }

    @Override
    public void createQueue(
            String name, String type, String ttl, long capacity, String whenFull, String deadStore, int deliveryLimit) {
        createStore(Kind.QUEUE, name, type, ttl, capacity, whenFull, deadStore, deliveryLimit);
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
        createStore(Kind.QUEUE, name, type, ttl, capacity, whenFull, deadStore, deliveryLimit, clustered);
    }

    /** A console may pass null for a field that was left empty, which chooses the default. */
    private void createStore(Kind kind, String name, @Nullable Object... values) {
        List<String> names = kind == Kind.CHANNEL ? CHANNEL_SETTINGS : QUEUE_SETTINGS;
        Map<String, @Nullable Object> given = new HashMap<>();
        for (int i = 0; i < values.length; i++) {
            given.put(names.get(i), values[i]);
        }
        stores().create(kind, name, SettingsText.forCreate(kind, name, given));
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
        running().backup(Path.of(directory));
    }
}
