package io.trunkline.broker.internal.cluster;

import io.trunkline.broker.internal.Catalog;
import io.trunkline.broker.internal.FirstUse;
import io.trunkline.broker.internal.admin.CatalogAdmin;
import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.broker.internal.state.SubscriptionSettings;
import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.internal.store.Succession;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;

/**
 * The clustered stores as one leader runs them, from its election until it loses its place. They are ordinary stores, on a
 * journal whose commit is a majority's.
 */
public final class Reign {
    private static final System.Logger LOG = System.getLogger(Reign.class.getName());

    final ScheduledExecutorService lane;

    final Backstage backstage;
    final MemoryBudget memory;
    final Catalog catalog;
    final Verdicts verdicts;
    final AdminCallDispatcher adminCalls;
    final LeaderReservations reservations;
    final TransactionReservations transactionMemory;
    private final String group;
    private final String leader;
    private final SharedEntries access;
    private final FirstUse creating;
    private final FirstUse refusing;

    // Guarded by this, so that each gateway gets every change after its welcome and none before.
    private final Map<String, StoreSettings> stores = new HashMap<>();
    private final Map<Attach.SubscriptionName, Frame.Subscribed> subscriptions = new HashMap<>();
    private final Map<Long, Session> sessions = new HashMap<>();
    private volatile boolean over;

    /** The journal has every change of earlier leaders, and fails no commit before {@link #cutLines()}. */
    public Reign(Journal journal, Seat seat, String group, String leader) throws IOException {
        NodeRuntime node = seat.node();
        this.group = group;
        this.leader = leader;
        lane = node.lanes().next();
        backstage = new Backstage(seat.addresses());
        memory = node.memory();
        reservations = new LeaderReservations(memory, lane);
        transactionMemory = new TransactionReservations(memory);
        access = new SharedEntries(journal, this);
        verdicts = new Verdicts(journal);
        catalog = new Catalog(
                journal,
                backstage,
                node,
                System::currentTimeMillis,
                new Herald(),
                new Succession(true),
                Catalog.MOST_STORES);
        catalog.setAutoCreate(seat.gateway()::mayCreate);
        creating = new FirstUse(catalog, () -> true);
        refusing = new FirstUse(catalog, () -> false);
        adminCalls = new AdminCallDispatcher(
                new CatalogAdmin(catalog), access, name -> catalog.find(name).ifPresent(this::review));
    }

    /** Returns the end that takes what the gateway sends. */
    public Line accept(Line toGateway) {
        return new Session(this, toGateway);
    }

    public boolean isOver() {
        return over;
    }

    Destination firstUse(boolean mayCreate) {
        return mayCreate ? creating : refusing;
    }

    synchronized void welcome(long gateway, Session session) {
        Session earlier = sessions.put(gateway, session);
        if (earlier != null) {
            earlier.end();
        }
        announce(reservations.limitsFor(sessions.size()));
        List<Frame.Defined> defined = stores.values().stream()
                .map(it -> new Frame.Defined(it.name(), it))
                .toList();
        session.tell(new Frame.Welcome(group, leader, defined, List.copyOf(subscriptions.values()), access.all()));
    }

    synchronized void leave(Session session) {
        if (sessions.values().remove(session)) {
            announce(reservations.limitsFor(sessions.size()));
        }
    }

    synchronized void announce(Frame news) {
        sessions.values().forEach(session -> session.tell(news));
    }

    /** Due after anything that may have changed a store's settings. */
    private synchronized void review(Store store) {
        StoreSettings settings = store.settings();
        boolean current = catalog.find(settings.name()).filter(store::equals).isPresent();
        if (current && !settings.equals(stores.replace(settings.name(), settings))) {
            announce(new Frame.Defined(settings.name(), settings));
        }
    }

    /** From now on no gateway hears anything: what is pending may still be committed, so it has not failed. */
    public synchronized void cutLines() {
        over = true;
        List.copyOf(sessions.values()).forEach(Session::close);
    }

    /** Frees the stores. Due after {@link #cutLines()}, once the journal has failed its pending commits. */
    public void close() {
        creating.close();
        refusing.close();
        adminCalls.close();
        try {
            catalog.close();
        } catch (IOException | IllegalStateException e) {
            LOG.log(Level.WARNING, "the clustered stores did not close in order", e);
        }
    }

    private final class Herald implements Catalog.Watcher {
        @Override
        public void added(Store store) {
            synchronized (Reign.this) {
                stores.put(store.settings().name(), store.settings());
                announce(new Frame.Defined(store.settings().name(), store.settings()));
            }
        }

        @Override
        public void removed(Store store) {
            synchronized (Reign.this) {
                stores.remove(store.settings().name());
                announce(new Frame.Defined(store.settings().name(), null));
            }
        }

        @Override
        public void added(Store channel, SubscriptionSettings subscription) {
            var news = new Frame.Subscribed(channel.settings().name(), subscription, false);
            synchronized (Reign.this) {
                subscriptions.put(subscription.name(), news);
                announce(news);
            }
        }

        @Override
        public void removed(Store channel, SubscriptionSettings subscription) {
            synchronized (Reign.this) {
                subscriptions.remove(subscription.name());
                announce(new Frame.Subscribed(channel.settings().name(), subscription, true));
            }
        }
    }
}
