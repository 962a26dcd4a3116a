package io.trunkline.cluster.internal.gateway;

import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.cluster.BrokerParts;
import io.trunkline.broker.spi.cluster.CatalogMirror;
import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.cluster.internal.failover.FailoverLinks;
import io.trunkline.cluster.internal.failover.Uplink;
import io.trunkline.cluster.internal.protocol.ClusterRuntime;
import io.trunkline.cluster.internal.protocol.FramePieces;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.protocol.HeartbeatMonitor;
import io.trunkline.cluster.internal.protocol.LeaderConnection;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's way to the clustered stores, wherever their leader is. Its links outlive a connection to the leader, and carry on over
 * the next. They, and the connection, belong to one lane.
 */
public final class Gateway implements ClusteredStores {
    private static final System.Logger LOG = System.getLogger(Gateway.class.getName());
    private static final int PATIENCE_MILLIS = 3_000;
    private static final int TICK_MILLIS = 250;

    final BrokerParts broker;
    final ClusterRuntime runtime;
    private final long identity;
    private final ScheduledExecutorService lane;
    private final MemoryBudget memory;
    private final Uplink uplink;
    private final AdminCalls calls;
    private final RemoteStoreAdmin admin;
    private final GatewayMirror mirror;
    private final LeaderHandshake handshake;
    private final FailoverLinks links;

    private @Nullable Connection current;
    private @Nullable Future<?> timer;

    /** This end of one connection. */
    private final class Connection implements LeaderConnection {
        final LeaderConnection toLeader;
        final HeartbeatMonitor heartbeat;
        final FramePieces.Joiner joiner = new FramePieces.Joiner(memory.limitBytes());
        /** For the messages whose pieces are arriving. */
        long chargedBytes;

        Connection(LeaderConnection toLeader) {
            this.toLeader = toLeader;
            heartbeat = new HeartbeatMonitor(lane, toLeader, PATIENCE_MILLIS, () -> lose(this));
        }

        @Override
        public void send(GatewayFrame frame) {
            heartbeat.hear();
            if (frame instanceof GatewayFrame.Piece piece) {
                int allocated = joiner.add(piece);
                uplink.execute(() -> charge(equals(current) ? allocated : 0));
                return;
            }
            GatewayFrame whole = joiner.complete(frame);
            uplink.execute(() -> {
                if (equals(current)) {
                    take(this, whole);
                    charge(-chargedBytes);
                }
            });
        }

        void charge(long bytes) {
            if (bytes != 0) {
                memory.charge(bytes);
                chargedBytes += bytes;
            }
        }

        @Override
        public void close() {
            uplink.execute(() -> lose(this));
        }

        @Override
        public boolean isInProcess() {
            return true;
        }
    }

    /** It is idle until it is {@link #want}ed. */
    public Gateway(BrokerParts broker, ClusterRuntime runtime) {
        this.broker = broker;
        this.runtime = runtime;
        identity = runtime.random().nextLong();
        lane = runtime.nextLane();
        memory = runtime.memory();
        uplink = new Uplink(lane, runtime.clock());
        calls = new AdminCalls(uplink, this::afterNews);
        admin = new RemoteStoreAdmin(calls);
        mirror = new GatewayMirror(broker, this, admin, uplink, runtime.newWorker("cluster-mirror"));
        handshake = new LeaderHandshake(
                uplink,
                admin,
                mirror,
                broker.access(),
                new RemoteSharedAccess(calls),
                runtime.newWorker("cluster-handshake"));
        links = new FailoverLinks(uplink, runtime, broker.autoCreate(), admin::unsubscribeAsync);
    }

    private void afterNews(Runnable step) {
        mirror.then(step);
    }

    @Override
    public synchronized void want() {
        if (!uplink.isWanted()) {
            uplink.want();
            handshake.expect();
            uplink.execute(() -> timer = uplink.isClosed()
                    ? null
                    : lane.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS));
        }
    }

    @Override
    public boolean isWanted() {
        return uplink.isWanted();
    }

    /** Takes what says why there is no connection to a leader. */
    public void explainBy(Supplier<String> reason) {
        uplink.explainBy(reason);
    }

    @Override
    public String problem() {
        return uplink.problem();
    }

    @Override
    public String leader() {
        return uplink.leader();
    }

    @Override
    public long cutOffMillis() {
        return uplink.cutOffMillis();
    }

    @Override
    public CatalogMirror mirror() {
        return mirror;
    }

    @Override
    public StoreAdmin admin() {
        return admin;
    }

    @Override
    public void whenLed(String label, Consumer<StoreAdmin> step) {
        handshake.whenLed(label, step);
    }

    /** Replaces any earlier connection. Returns the end that takes what the leader sends. */
    public LeaderConnection connect(LeaderConnection toLeader) {
        var connection = new Connection(toLeader);
        uplink.execute(() -> {
            Optional.ofNullable(current).ifPresent(this::lose);
            current = connection;
            uplink.connected(toLeader);
            if (uplink.isClosed()) {
                lose(connection);
            } else {
                toLeader.send(new GatewayFrame.Hello(identity, memory.limitBytes()));
                links.connected();
            }
        });
        return connection;
    }

    private void take(Connection connection, GatewayFrame frame) {
        if (frame instanceof GatewayFrame.OfLink ofLink) {
            links.take(ofLink);
        } else if (frame instanceof GatewayFrame.Ended ended) {
            links.take(ended);
        } else if (frame instanceof GatewayFrame.Answer answer) {
            uplink.tell(new GatewayFrame.Received(answer.call()));
            calls.answered(answer);
        } else if (frame instanceof GatewayFrame.SendLimits limits) {
            links.take(limits);
        } else if (frame instanceof GatewayFrame.Welcome welcome) {
            uplink.welcomedBy(welcome.leader());
            mirror.take(welcome);
            calls.resume();
            links.resumeTransactions();
            mirror.then(() ->
                    handshake.make(welcome.group(), () -> uplink.execute(() -> open(connection)), connection::close));
        } else if (!(frame instanceof GatewayFrame.Beat)) {
            mirror.take(frame);
        }
    }

    private void open(Connection connection) {
        if (connection.equals(current)) {
            uplink.becomeReady();
            LOG.log(Level.INFO, () -> "clustered stores are served by the leader " + leader());
            links.open();
        }
    }

    private void lose(Connection connection) {
        connection.heartbeat.stop();
        connection.charge(-connection.chargedBytes);
        connection.toLeader.close();
        if (!connection.equals(current)) {
            return;
        }
        if (uplink.isReady()) {
            LOG.log(
                    Level.INFO,
                    () -> "the connection to the leader " + leader() + " has ended; links to clustered stores wait");
        }
        current = null;
        uplink.lost();
        handshake.suspend();
        calls.cut();
        links.cut();
    }

    private void tick() {
        if (!uplink.isReady()) {
            calls.expire();
            links.expire();
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void attach(Attach request, Client client) {
        Attach.Membership membership = request.subscription();
        if (membership != null && broker.subscriptions().has(membership.name())) {
            broker.subscriptions()
                    .vacate(request)
                    .thenAccept(refusal -> refusal.ifPresentOrElse(client::closed, () -> begin(request, client)));
        } else {
            begin(request, client);
        }
    }

    private void begin(Attach request, Client client) {
        uplink.execute(() -> {
            if (uplink.isClosed()) {
                client.closed(LinkError.stopped("the broker is stopping"));
            } else {
                links.attach(request, client);
            }
        });
    }

    @Override
    public void close() {
        var done = new CompletableFuture<Boolean>();
        uplink.execute(() -> {
            uplink.close();
            Optional.ofNullable(timer).ifPresent(it -> it.cancel(false));
            Optional.ofNullable(current).ifPresent(this::lose);
            links.close(LinkError.stopped("the broker is stopping"));
            tick();
            done.complete(true);
        });
        Answers.await(done);
        handshake.close();
        mirror.close();
    }
}
