package io.trunkline.broker.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.broker.internal.state.StoreRestorer;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.internal.store.StoreContext;
import io.trunkline.broker.internal.store.runtime.FailoverGrace;
import io.trunkline.broker.internal.store.transaction.StoreTransactions;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.broker.spi.runtime.BlockingWorker;
import io.trunkline.broker.spi.runtime.CatalogResources;
import io.trunkline.broker.spi.runtime.StoreClock;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The stores of a running broker: their creation, their addresses and their deletion. Its changes block, one at a time. */
public final class StoreCatalog implements AutoCloseable {
    /** The memory budget does not cover what an idle store and its MBean take. */
    public static final long MOST_STORES = Math.min(20_000, Runtime.getRuntime().maxMemory() / (12 << 10));

    /** Takes users' requests about stores and lists. */
    public static final String STORES_ADDRESS = "$stores";

    private static final Set<String> RESERVED = Set.of(Routing.MANAGEMENT, STORES_ADDRESS);
    private static final System.Logger LOG = System.getLogger(StoreCatalog.class.getName());

    /** Keeps MBeans in step. */
    public interface Watcher {
        /** Comes before any other call. */
        default void watch(StoreCatalog catalog) {}

        void added(Store store);

        void removed(Store store);

        void added(Store channel, SubscriptionSettings subscription);

        void removed(Store channel, SubscriptionSettings subscription);
    }

    private final Supplier<ScheduledExecutorService> lanes;
    /** Null on the leader of the clustered stores, where every link comes through a gateway. */
    private final @Nullable AddressSpace addresses;

    private final Watcher watcher;
    private final StoreContext context;
    private final StoreTransactions transactions;
    private final @Nullable CatalogServices services;
    private final BlockingWorker subscriptionWorker = new BlockingWorker("subscriptions");
    private final StoreTicker ticker = new StoreTicker();
    private final Map<String, Store> stores = new ConcurrentSkipListMap<>();

    private final DeadStoreLinks deadStores =
            new DeadStoreLinks(name -> find(name).map(Store::settings));
    private final StoreUpkeep upkeep = new StoreUpkeep(this);
    private final SubscriptionNames subscriptions;
    private final long mostStores;

    private long lastKey;
    private boolean closed;
    private volatile BooleanSupplier autoCreate = () -> true;

    /** Brings back the stores of a journal that has just been opened, and takes the journal over. */
    public StoreCatalog(Journal journal, AddressSpace addresses, NodeRuntime runtime, StoreClock clock, Watcher watcher)
            throws IOException {
        this(journal, addresses, CatalogResources.of(runtime), clock, watcher, new FailoverGrace(false), MOST_STORES);
    }

    /** The same for local stores or, on their leader, for the clustered ones. */
    public StoreCatalog(
            Journal journal,
            @Nullable AddressSpace addresses,
            CatalogResources resources,
            StoreClock clock,
            Watcher watcher,
            FailoverGrace grace,
            long mostStores)
            throws IOException {
        this.addresses = addresses;
        lanes = resources.lanes();
        this.watcher = watcher;
        this.mostStores = mostStores;
        MemoryBudget memory = resources.memory();
        subscriptions = new SubscriptionNames(subscriptionWorker, resources.guard(), watcher);
        context = new StoreContext(
                journal, memory, new MemoryBudget(memory.limitBytes() / 4), clock, upkeep, subscriptions, grace);
        lastKey = StoreFormat.readLastKey(journal);
        List<Store> restored = new ArrayList<>();
        for (StoreState state : StoreRestorer.restoreAll(journal, grace.isClustered())) {
            lastKey = Math.max(lastKey, state.format.key());
            var store = new Store(state, lanes.get(), context);
            stores.put(state.settings().name(), store);
            restored.add(store);
        }
        // They open only now, since an event that expired meanwhile needs its dead-letter queue.
        grace.begin(clock.monotonicMillis());
        watcher.watch(this);
        restored.forEach(subscriptions::restore);
        restored.forEach(this::open);
        transactions = new StoreTransactions(journal);
        services = addresses == null ? null : new CatalogServices(this, addresses, subscriptions);
        addresses().ifPresent(it -> it.setBrokerServices(services));
    }

    private Optional<AddressSpace> addresses() {
        return Optional.ofNullable(addresses);
    }

    public Transaction begin() {
        return transactions.begin();
    }

    private void open(Store store) {
        deadStores.add(store.settings());
        ticker.add(store);
        addresses().ifPresent(it -> it.bind(store.settings().name(), store));
        watcher.added(store);
    }

    public Journal journal() {
        return context.journal();
    }

    public Optional<Store> find(String name) {
        return Optional.ofNullable(stores.get(name));
    }

    /** By name. */
    public Collection<Store> all() {
        return stores.values();
    }

    public Store get(String name) {
        return find(name)
                .orElseThrow(() -> new IllegalArgumentException("there is no channel or queue '" + name + "'"));
    }

    public Store get(Kind kind, String name) {
        Store store = stores.get(name);
        if (store == null || store.settings().kind() != kind) {
            throw new IllegalArgumentException("there is no " + StoreSettings.word(kind) + " '" + name + "'"
                    + (store == null
                            ? "; create it first"
                            : ", but there is " + store.settings().label()));
        }
        return store;
    }

    public synchronized Store create(StoreSettings settings) {
        Store existing = stores.get(settings.name());
        if (existing != null) {
            throw new IllegalStateException(
                    existing.settings().label() + " exists already; delete it, or choose another name");
        }
        if (closed) {
            throw new IllegalStateException("the broker is stopping");
        }
        boolean dynamic = settings.name().startsWith(AddressSpace.DYNAMIC_PREFIX);
        if (RESERVED.contains(settings.name()) || dynamic != settings.isTemporary()) {
            throw new IllegalArgumentException(
                    "the address '" + settings.name() + "' is the node's own; choose another name");
        }
        if (stores.size() >= mostStores) {
            deleteUnused(stores.values().stream().filter(Store::looksUnused).toList(), true);
        }
        if (stores.size() >= mostStores) {
            throw new IllegalStateException(
                    settings.label() + " cannot be created, because the broker has its limit of " + mostStores
                            + " stores; delete some, or give it a larger heap for up to 20000");
        }
        deadStores.check(settings);
        var store =
                new Store(new StoreState(++lastKey, settings, context.grace().isClustered()), lanes.get(), context);
        journal().failure().filter(unused -> !settings.isTemporary()).ifPresent(problem -> {
            throw new IllegalStateException(settings.label() + " cannot be created for now: " + problem);
        });
        try {
            Answers.await(store.define(settings));
        } finally {
            // If the outcome is unknown, the journal may come to have it, and a second store of its name must not be
            // made.
            stores.put(settings.name(), store);
            open(store);
        }
        LOG.log(level(store), () -> settings.label() + " is created" + (settings.autoCreated() ? " by first use" : ""));
        return store;
    }

    private static Level level(Store store) {
        return store.settings().isTemporary() ? Level.DEBUG : Level.INFO;
    }

    /** The store of this name, whatever its settings, or else a new one. */
    public synchronized Store findOrCreate(StoreSettings settings) {
        return find(settings.name()).orElseGet(() -> create(settings));
    }

    /** Creates the store, or gives an existing one these settings and leaves it its events. */
    public synchronized void define(StoreSettings settings) {
        Store store = findOrCreate(settings);
        if (store.settings().kind() != settings.kind()) {
            throw new IllegalStateException(store.settings().label() + " cannot become a "
                    + StoreSettings.word(settings.kind()) + "; delete it, or choose another name");
        }
        if (!store.settings().equals(settings)) {
            deadStores.check(settings);
            deadStores.add(settings);
            Answers.await(store.define(settings));
        }
    }

    /** No other change comes between reading the store's settings and giving it the new ones. */
    public synchronized void update(String name, UnaryOperator<StoreSettings> edit) {
        StoreSettings next = edit.apply(get(name).settings());
        if (context.grace().isClustered() && !next.mayBeOnDisk()) {
            throw new IllegalArgumentException(
                    next.label() + " is clustered, and so needs the type persistent or mixed");
        }
        define(next);
    }

    public synchronized void delete(Kind kind, String name) {
        Store store = get(kind, name);
        if (!store.settings().isTemporary()) {
            deadStores.checkNamedByNone(store.settings(), "cannot be deleted");
        }
        stores.remove(name);
        deadStores.remove(store.settings());
        Changes last =
                Answers.await(close(store, LinkError.deleted(store.settings().label() + " was deleted"), true));
        if (context.grace().isClustered()) {
            StoreFormat.putLastKey(lastKey, last);
        }
        if (!last.list().isEmpty()) {
            Answers.await(journal().commit(last));
        }
        LOG.log(level(store), () -> store.settings().label() + " is deleted");
    }

    /** While {@code AutoCreate} is off no store is deleted as unused, since its next use would not make it again. */
    public void setAutoCreate(BooleanSupplier enabled) {
        autoCreate = enabled;
    }

    /** Deletes those that first use made, and that are unused: for a long time, or {@code atOnce} just now. */
    synchronized void deleteUnused(List<Store> candidates, boolean atOnce) {
        Map<Store, CompletableFuture<Optional<Changes>>> asked = new LinkedHashMap<>();
        candidates.stream()
                .filter(store -> autoCreate.getAsBoolean()
                        && has(store)
                        && deadStores.sourceOf(store.settings().name()).isEmpty())
                .forEach(store -> asked.put(store, store.deleteIfUnused(atOnce)));
        var changes = new Changes();
        List<String> deleted = new ArrayList<>();
        asked.forEach((store, answer) -> Answers.await(answer).ifPresent(last -> {
            stores.remove(store.settings().name());
            withdraw(store);
            changes.addAll(last);
            deleted.add(store.settings().label());
        }));
        if (!deleted.isEmpty()) {
            if (context.grace().isClustered()) {
                StoreFormat.putLastKey(lastKey, changes);
            }
            journal().append(changes);
            LOG.log(
                    Level.INFO,
                    () -> deleted.get(0)
                            + (deleted.size() == 1 ? " is" : " and " + (deleted.size() - 1) + " more stores are")
                            + " deleted, as made by first use, empty and unused");
        }
    }

    /** For a link that came as its store was deleted. A local store's name is free by now, so first use must claim it again. */
    synchronized void attachAnew(StoreSettings deleted, Attach request, Client client) {
        (context.grace().isClustered() ? findOrCreate(deleted) : requireNonNull(addresses)).attach(request, client);
    }

    boolean has(Store store) {
        return store.equals(stores.get(store.settings().name()));
    }

    /** Puts a store that has been loaded again in the place of the one that failed, unless that was deleted meanwhile. */
    synchronized void replace(Store failed, Store reloaded) {
        if (has(failed)) {
            watcher.removed(failed);
            ticker.remove(failed);
            stores.put(reloaded.settings().name(), reloaded);
            reloaded.subscriptions.restored().forEach(subscription -> subscriptions.added(reloaded, subscription));
            failed.subscriptions.withdrawNames();
            open(reloaded);
            LOG.log(Level.INFO, () -> reloaded.settings().label() + " is loaded again");
        }
    }

    /** The names of this catalog's subscriptions. */
    public SubscriptionNames subscriptions() {
        return subscriptions;
    }

    private void withdraw(Store store) {
        addresses().ifPresent(it -> it.unbind(store.settings().name()));
        watcher.removed(store);
        ticker.remove(store);
    }

    private CompletableFuture<Changes> close(Store store, LinkError reason, boolean delete) {
        withdraw(store);
        return store.close(reason, delete);
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        upkeep.close();
        addresses().ifPresent(it -> it.setBrokerServices(null));
        try (Journal journal = journal()) {
            Optional.ofNullable(services).ifPresent(CatalogServices::close);
            Answers.await(transactions.close());
            stores.values().stream()
                    .map(store -> close(store, LinkError.stopped("the broker is stopping"), false))
                    .toList()
                    .forEach(last -> journal.append(Answers.await(last)));
        } finally {
            ticker.close();
            stores.clear();
            Answers.await(subscriptionWorker.close());
        }
    }
}
