package io.trunkline.cluster.internal.gateway;

import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.admin.SubscriptionConflict;
import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.cluster.BrokerParts;
import io.trunkline.broker.spi.cluster.CatalogMirror;
import io.trunkline.broker.spi.cluster.LeaderStatus;
import io.trunkline.broker.spi.cluster.LocalAccess;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.broker.spi.runtime.BlockingWorker;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a node knows of the clustered stores, their subscriptions and the users. It gives them their addresses and MBeans, on a
 * thread of its own, and keeps them while there is no leader.
 */
final class GatewayMirror implements CatalogMirror {
    private static final System.Logger LOG = System.getLogger(GatewayMirror.class.getName());

    private final Destination gateway;
    private final StoreAdmin admin;
    private final LeaderStatus status;
    private final Predicate<String> isLocalStore;
    private final AddressSpace addresses;
    private final AccessGuard guard;
    private final LocalAccess ledger;
    private final Listener watcher;
    private final BlockingWorker worker;
    private final Map<String, StoreSettings> stores = new ConcurrentSkipListMap<>();
    private final Map<Attach.SubscriptionName, GatewayFrame.Subscribed> subscriptions = new ConcurrentHashMap<>();
    /** The stores that no local one hid when they came. */
    private final Set<String> shown = new HashSet<>();

    private String group = "";
    private GatewayFrame.Shared users = new GatewayFrame.Shared(0, List.of());

    GatewayMirror(
            BrokerParts broker, Destination gateway, StoreAdmin admin, LeaderStatus status, BlockingWorker worker) {
        this.gateway = gateway;
        this.admin = admin;
        this.status = status;
        this.worker = worker;
        isLocalStore = broker.isLocalStore();
        addresses = broker.addresses();
        guard = broker.node().guard();
        ledger = broker.access();
        watcher = broker.mbeans();
    }

    @Override
    public Optional<StoreSettings> find(String name) {
        return Optional.ofNullable(stores.get(name));
    }

    @Override
    public Collection<StoreSettings> all() {
        return stores.values();
    }

    @Override
    public Optional<Attach> findSubscription(Attach.SubscriptionName name, Caller caller) {
        return Optional.ofNullable(subscriptions.get(name))
                .map(it -> it.settings().resumption(it.channel(), caller));
    }

    @Override
    public Optional<LinkError> vacate(Attach request) {
        SubscriptionSettings wanted = SubscriptionSettings.of(request);
        return Optional.ofNullable(subscriptions.get(wanted.name()))
                .flatMap(old -> SubscriptionConflict.between(old.settings(), wanted, request.caller())
                        .or(() -> guard.rules().refusal(request.caller(), Right.SUBSCRIBE, old.channel()))
                        .or(() -> admin.unsubscribe(old.channel(), wanted.name())));
    }

    /** Runs the step after the news that has come so far. */
    void then(Runnable step) {
        if (!worker.offer(step)) {
            step.run();
        }
    }

    void take(GatewayFrame news) {
        worker.offer(() -> {
            if (news instanceof GatewayFrame.Welcome welcome) {
                replace(welcome);
            } else if (news instanceof GatewayFrame.Defined defined) {
                define(defined.name(), defined.settings());
            } else if (news instanceof GatewayFrame.Subscribed subscribed) {
                subscribe(subscribed.settings().name(), subscribed.ended() ? null : subscribed);
            } else if (news instanceof GatewayFrame.Shared shared) {
                users = new GatewayFrame.Shared(shared.version(), AccessEntry.merge(users.entries(), shared.entries()));
                if (ledger.isAdoptedBy(group)) {
                    ledger.follow(group, users.version(), users.entries());
                }
            }
        });
    }

    /** Due once the group has adopted the node's own. */
    CompletableFuture<Void> followUsers() {
        return CompletableFuture.runAsync(() -> ledger.follow(group, users.version(), users.entries()), this::then);
    }

    private void replace(GatewayFrame.Welcome welcome) {
        group = welcome.group();
        users = welcome.users();
        Set<String> goneStores = new HashSet<>(stores.keySet());
        Set<Attach.SubscriptionName> goneSubscriptions = new HashSet<>(subscriptions.keySet());
        for (GatewayFrame.Defined store : welcome.stores()) {
            goneStores.remove(store.name());
            define(store.name(), store.settings());
        }
        for (GatewayFrame.Subscribed subscription : welcome.subscriptions()) {
            goneSubscriptions.remove(subscription.settings().name());
            subscribe(subscription.settings().name(), subscription);
        }
        goneSubscriptions.forEach(name -> subscribe(name, null));
        goneStores.forEach(name -> define(name, null));
    }

    private void define(String name, @Nullable StoreSettings now) {
        StoreSettings before = now == null ? stores.remove(name) : stores.put(name, now);
        if (before != null && (now == null || now.kind() != before.kind()) && shown.remove(name)) {
            addresses.unbind(name);
            watcher.removed(before);
        }
        if (now == null || shown.contains(name)) {
            return;
        }
        if (isLocalStore.test(name)) {
            LOG.log(
                    Level.WARNING,
                    () -> "the clustered " + now.label()
                            + " is hidden here by a local store of that name; delete one of them");
        } else {
            shown.add(name);
            addresses.bind(name, gateway);
            watcher.added(() -> stores.getOrDefault(name, now), admin, status);
        }
    }

    @Override
    public void uncover(String name) {
        if (stores.containsKey(name)) {
            worker.offer(() -> define(name, stores.get(name)));
        }
    }

    private void subscribe(Attach.SubscriptionName name, GatewayFrame.@Nullable Subscribed now) {
        GatewayFrame.Subscribed before = now == null ? subscriptions.remove(name) : subscriptions.put(name, now);
        if (before != null && (now == null || !now.channel().equals(before.channel()))) {
            watcher.removed(before.channel(), name);
        }
        if (now != null && (before == null || !now.channel().equals(before.channel()))) {
            watcher.added(now.channel(), name, admin);
        }
    }

    void close() {
        take(new GatewayFrame.Welcome(group, "", List.of(), List.of(), users));
        Answers.await(worker.close());
    }
}
