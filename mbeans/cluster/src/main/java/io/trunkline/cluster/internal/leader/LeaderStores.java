package io.trunkline.cluster.internal.leader;

import io.trunkline.broker.spi.catalog.JournalAccess;
import io.trunkline.broker.spi.catalog.JournalCatalog;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.cluster.internal.failover.CommitOutcomeLog;
import io.trunkline.cluster.internal.protocol.ClusterRuntime;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.incoming.DelayedExecutor;
import io.trunkline.peering.spi.incoming.LinkHost;
import io.trunkline.peering.spi.incoming.LinkServer;
import io.trunkline.peering.spi.incoming.ServedLinks;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;

/**
 * The clustered stores as one leader runs them, from its election until it loses its place. They are ordinary stores, on a
 * journal whose commit is a majority's.
 */
public final class LeaderStores {
    private static final System.Logger LOG = System.getLogger(LeaderStores.class.getName());

    final ScheduledExecutorService lane;

    final Journal journal;
    final MemoryBudget memory;

    final AdminCallDispatcher adminCalls;

    private final JournalCatalog catalog;
    private final ClusterRuntime runtime;
    private final LinkServer linkServer;
    private final LinkHost linkHost;

    /** All connections of one gateway get the same lane, so that an earlier one has ended before the next is welcomed. */
    private final Map<Long, Executor> lanes = new ConcurrentHashMap<>();

    private final String group;
    private final String leader;
    private final JournalAccess access;

    // Guarded by this, so that each gateway gets every change after its welcome and none before.
    private final Map<String, StoreSettings> stores = new HashMap<>();
    private final Map<Attach.SubscriptionName, GatewayFrame.Subscribed> subscriptions = new HashMap<>();
    private final Map<Long, GatewaySession> sessions = new HashMap<>();
    private volatile boolean over;

    /** The journal has every change of earlier leaders, and fails no commit before {@link #closeConnections()}. */
    public LeaderStores(
            Journal journal, ClusterRuntime runtime, BooleanSupplier autoCreate, String group, String leader)
            throws IOException {
        this.journal = journal;
        this.group = group;
        this.leader = leader;
        lane = runtime.nextLane();
        memory = runtime.memory();
        this.runtime = runtime;
        linkServer = new LinkServer(memory, DelayedExecutor.on(lane), runtime.clock()::monotonicMillis);
        access = new JournalAccess(journal, runtime.random().nextLong(), change -> announce(frameOf(change)));
        var outcomes = new CommitOutcomeLog(journal, runtime.clock());
        catalog = new JournalCatalog(journal, runtime.resources(), runtime.clock(), autoCreate, new Announcer());
        linkHost = new LeaderLinkHost(catalog, outcomes, this::isOver);
        adminCalls = new AdminCallDispatcher(catalog.admin(), access, this::review, runtime);
    }

    private static GatewayFrame.Shared frameOf(JournalAccess.Revision users) {
        return new GatewayFrame.Shared(users.version(), users.entries());
    }

    /** Returns the end that takes what the gateway sends. */
    public PeerConnection accept(PeerConnection toGateway) {
        return new GatewaySession(this, toGateway);
    }

    public boolean isOver() {
        return over;
    }

    Executor laneOf(long gateway) {
        return lanes.computeIfAbsent(gateway, unused -> runtime.nextLane());
    }

    ServedLinks serve(PeerConnection toGateway, Executor gatewayLane) {
        return linkServer.serve(toGateway, gatewayLane, linkHost);
    }

    synchronized void welcome(long gateway, GatewaySession session) {
        GatewaySession earlier = sessions.put(gateway, session);
        if (earlier != null) {
            earlier.end();
        }
        List<GatewayFrame.Defined> defined = stores.values().stream()
                .map(it -> new GatewayFrame.Defined(it.name(), it))
                .toList();
        session.tell(new GatewayFrame.Welcome(
                group, leader, defined, List.copyOf(subscriptions.values()), frameOf(access.all())));
    }

    synchronized void leave(GatewaySession session) {
        sessions.values().remove(session);
    }

    synchronized void announce(GatewayFrame news) {
        sessions.values().forEach(session -> session.tell(news));
    }

    /** Due after anything that may have changed a store's settings. */
    private synchronized void review(String name) {
        StoreSettings settings =
                catalog.find(name).map(JournalCatalog.Found::settings).orElse(null);
        if (settings != null && !settings.equals(stores.replace(settings.name(), settings))) {
            announce(new GatewayFrame.Defined(settings.name(), settings));
        }
    }

    /** From now on no gateway hears anything: what is pending may still be committed, so it has not failed. */
    public synchronized void closeConnections() {
        over = true;
        List.copyOf(sessions.values()).forEach(GatewaySession::close);
    }

    /** Frees the stores. Due after {@link #closeConnections()}, once the journal has failed its pending commits. */
    public void close() {

        adminCalls.close();
        try {
            catalog.close();
        } catch (IOException | IllegalStateException e) {
            LOG.log(Level.WARNING, "the clustered stores did not close cleanly", e);
        }
    }

    private final class Announcer implements JournalCatalog.Listener {
        @Override
        public void added(StoreSettings store) {
            synchronized (LeaderStores.this) {
                stores.put(store.name(), store);
                announce(new GatewayFrame.Defined(store.name(), store));
            }
        }

        @Override
        public void removed(StoreSettings store) {
            synchronized (LeaderStores.this) {
                stores.remove(store.name());
                announce(new GatewayFrame.Defined(store.name(), null));
            }
        }

        @Override
        public void added(String channel, SubscriptionSettings subscription) {
            var news = new GatewayFrame.Subscribed(channel, subscription, false);
            synchronized (LeaderStores.this) {
                subscriptions.put(subscription.name(), news);
                announce(news);
            }
        }

        @Override
        public void removed(String channel, SubscriptionSettings subscription) {
            synchronized (LeaderStores.this) {
                subscriptions.remove(subscription.name());
                announce(new GatewayFrame.Subscribed(channel, subscription, true));
            }
        }
    }
}
