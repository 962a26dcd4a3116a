package io.trunkline.cluster.internal.gateway;

import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.cluster.BrokerParts;
import io.trunkline.broker.spi.cluster.CatalogMirror;
import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.cluster.internal.failover.HeartbeatMonitor;
import io.trunkline.cluster.internal.failover.Uplink;
import io.trunkline.cluster.internal.protocol.ClusterRuntime;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.frame.FramePieces;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.peering.spi.outgoing.CarriedLinks;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's way to the clustered stores, wherever their leader is. Its links outlive a connection to the leader, and carry on over
 * the next. The connection belongs to one lane, and the links use all.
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
    private final CarriedLinks links;

    private @Nullable Connection current;
    private @Nullable Future<?> timer;

    /** This end of one connection. */
    private final class Connection implements PeerConnection {
        final PeerConnection toLeader;
        final HeartbeatMonitor heartbeat;
        final FramePieces.Joiner joiner = new FramePieces.Joiner(memory, true);

        Connection(PeerConnection toLeader) {
            this.toLeader = toLeader;
            heartbeat = new HeartbeatMonitor(
                    lane, () -> toLeader.send(new GatewayFrame.Beat()), PATIENCE_MILLIS, () -> lose(this));
        }

        @Override
        public void send(PeerFrame frame) {
            heartbeat.hear();
            PeerFrame whole = joiner.take(frame);
            if (whole instanceof LinkFrame.Reply reply) {
                links.take(toLeader, reply);
            } else if (whole instanceof GatewayFrame own) {
                uplink.execute(() -> {
                    if (equals(current)) {
                        take(this, own);
                    }
                });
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
        links = new CarriedLinks(
                new LeaderPeer(uplink, admin, broker.autoCreate()),
                Stream.generate(runtime::nextLane).limit(runtime.lanes()).toList(),
                memory,
                runtime.clock()::monotonicMillis,
                runtime.random());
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
    public PeerConnection connect(PeerConnection toLeader) {
        var connection = new Connection(toLeader);
        uplink.execute(() -> {
            Optional.ofNullable(current).ifPresent(this::lose);
            current = connection;
            uplink.connected(toLeader);
            if (uplink.isClosed()) {
                lose(connection);
            } else {
                links.connected(toLeader, () -> toLeader.send(new GatewayFrame.Hello(identity)));
            }
        });
        return connection;
    }

    private void take(Connection connection, GatewayFrame frame) {
        if (frame instanceof GatewayFrame.Answer answer) {
            uplink.tell(new GatewayFrame.Received(answer.call()));
            calls.answered(answer);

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
        connection.joiner.close();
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
        links.attach(request, null, client);
    }

    @Override
    public void close() {
        var done = new CompletableFuture<CompletableFuture<Void>>();
        uplink.execute(() -> {
            uplink.close();
            Optional.ofNullable(timer).ifPresent(it -> it.cancel(false));
            Optional.ofNullable(current).ifPresent(this::lose);
            calls.expire();
            done.complete(links.close(LinkError.stopped("the broker is stopping")));
        });
        Answers.await(done.thenCompose(closing -> closing));
        handshake.close();
        mirror.close();
    }
}
