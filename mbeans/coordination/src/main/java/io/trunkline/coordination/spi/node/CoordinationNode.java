package io.trunkline.coordination.spi.node;

import com.google.protobuf.UnsafeByteOperations;
import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.jmx.OwnMBeans;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.format.FrameGatherer;
import io.trunkline.coordination.internal.format.FrameJoiner;
import io.trunkline.coordination.internal.host.HostEnvironment;
import io.trunkline.coordination.internal.host.LogHost;
import io.trunkline.coordination.internal.jmx.ManagedCoordination;
import io.trunkline.coordination.internal.leader.CoordinationEndpoint;
import io.trunkline.coordination.internal.lease.LeaseSession;
import io.trunkline.coordination.internal.link.CoordinationSettings;
import io.trunkline.coordination.internal.link.LeaderLink;
import io.trunkline.coordination.internal.scope.ApplicationScope;
import io.trunkline.coordination.internal.scope.NodeObjects;
import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKey;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKind;
import io.trunkline.coordination.spi.CoordinationScope;
import io.trunkline.coordination.spi.NodeCoordination;
import io.trunkline.mux.spi.ordered.OrderedLog;
import io.trunkline.mux.spi.ordered.OrderedState;
import io.trunkline.raft.spi.LeaderClient;
import io.trunkline.raft.spi.ReplicatedService;
import io.trunkline.raft.spi.Rpc;
import io.trunkline.raft.spi.RpcStream;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.management.MBeanServer;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.jspecify.annotations.Nullable;

/** One node's part in coordination: the service that it runs while it leads, and its client of whichever node leads. */
public final class CoordinationNode implements NodeCoordination {
    private static final RpcStream<CoordinationFrame> CALL = new RpcStream<>(
            Rpc.stream(
                    "Coordination",
                    Rpc.marshaller(
                            CoordinationFrame::toByteArray,
                            bytes -> FrameJoiner.parse(UnsafeByteOperations.unsafeWrap(bytes)))),
            FrameJoiner::split);

    private static final long FAREWELL_MILLIS = 500;

    /** Enough for callers to wake, and to ask again. */
    private static final long LINGER_MICROS = 500;

    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1,
            DaemonThreads.vital("trunkline-coordination", CoordinationNode.class),
            new ThreadPoolExecutor.DiscardPolicy());

    /** Its threads end when they are idle, so a callback that outlasts the node still has one. */
    private final Executor workers = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            DaemonThreads.IDLE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            DaemonThreads.named("trunkline-coordination-worker", CoordinationNode.class));

    private final OwnMBeans mbeans;
    private final CoordinationEndpoint endpoint;

    /** Leases have a connection of their own, so that a renewal never waits behind entries and snapshots. */
    private final LeaderLink leaseLink;

    private final LeaderLink logLink;
    private final HostEnvironment environment;
    private final LeaseSession locks;
    private final LeaseSession singletons;
    private final NodeObjects objects;
    private volatile boolean published;
    private volatile boolean closed;

    /** It has no thread until its client expects a leader. Without a {@code server} it registers no MBeans. */
    public CoordinationNode(String name, @Nullable MBeanServer server) {
        var settings = CoordinationSettings.fromSystemProperties();
        LongSupplier clock = System::nanoTime;
        mbeans = new OwnMBeans(server);
        endpoint = new CoordinationEndpoint(name, CALL, clock);
        leaseLink = new LeaderLink(name, new SecureRandom(), timer, clock);
        logLink = new LeaderLink(name, new SecureRandom(), timer, clock);
        environment = new HostEnvironment(logLink, settings, workers, this::afterLinger, clock, new LongAdder());
        locks = new LeaseSession(LeaseKind.LOCK, settings.lockLease(), clock);
        singletons = new LeaseSession(LeaseKind.SINGLETON, settings.singletonLease(), clock);
        leaseLink.add(leaseLink.newId(), locks);
        leaseLink.add(leaseLink.newId(), singletons);
        objects = new NodeObjects(environment, leaseLink, locks, singletons, mbeans);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void afterLinger(Runnable task) {
        timer.schedule(task, LINGER_MICROS, TimeUnit.MICROSECONDS);
    }

    public ReplicatedService service() {
        return endpoint;
    }

    public List<LeaderClient> clients() {
        return List.of(new LeaderDialer(leaseLink), new LeaderDialer(logLink));
    }

    /** Takes what says why Raft reaches no leader. */
    public void explainBy(Supplier<String> reason) {
        leaseLink.explainBy(reason);
        logLink.explainBy(reason);
    }

    /** Whether the node knows of voters, and is not closed. */
    public boolean isPublished() {
        return published && !closed;
    }

    /** Registers the MBean that deployments wait for. It happens by itself when the client expects a leader. */
    public synchronized void publish() {
        if (!published && !closed) {
            published = true;
            mbeans.register(
                    ObjectNames.of(CoordinationMXBean.NAME),
                    new DescribedMBean(management(), CoordinationMXBean.class));
        }
    }

    public CoordinationMXBean management() {
        return new ManagedCoordination(
                leaseLink, logLink, () -> locks.lost() + singletons.lost(), environment.unknownRecords()::sum);
    }

    @Override
    public CoordinationScope newScope() {
        return new ApplicationScope(objects);
    }

    @Override
    public OrderedLog open(String stack, String id, boolean hasState, byte[] origin, OrderedState state) {
        LogKey key = LogKey.newBuilder()
                .setKind(LogKind.SERVICE)
                .setStack(stack)
                .setName(CoordinationNames.checked("service", id))
                .build();
        return LogHost.open(key, hasState, origin, state, environment);
    }

    /** Due before Raft closes. What is still open stops, and its leases run out. */
    public void close() {
        synchronized (this) {
            closed = true;
        }
        CompletableFuture.allOf(locks.end(), singletons.end())
                .completeOnTimeout(null, FAREWELL_MILLIS, TimeUnit.MILLISECONDS)
                .join();
        leaseLink.stop();
        logLink.stop();
        timer.shutdown();
        mbeans.close();
    }

    private final class LeaderDialer implements LeaderClient {
        private final LeaderLink link;

        LeaderDialer(LeaderLink link) {
            this.link = link;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored")
        public void expectLeader() {
            // The JDK's thread for timeouts keeps the class loader of its first user, which must not be an application.
            new CompletableFuture<Boolean>().completeOnTimeout(true, 0, TimeUnit.MILLISECONDS);

            timer.scheduleWithFixedDelay(
                    VitalThreads.guard(link::tick), 0, LeaderLink.TICK_MILLIS, TimeUnit.MILLISECONDS);
            publish();
        }

        @Override
        public void connectLocally(Runnable closed) {
            link.connect(endpoint::acceptLocally, closed);
        }

        @Override
        public void connect(Channel node, String group, Consumer<Throwable> failed, Runnable closed) {
            link.connect(
                    fromLeader -> Optional.of(
                            new FrameGatherer(CALL.dial(node, group, new FrameJoiner(fromLeader), failed), timer)),
                    closed);
        }

        @Override
        public void disconnect() {
            link.disconnect();
        }

        @Override
        public boolean isServed() {
            return !link.leader().isEmpty();
        }

        @Override
        public long cutOffMillis() {
            return link.cutOffMillis();
        }
    }
}
