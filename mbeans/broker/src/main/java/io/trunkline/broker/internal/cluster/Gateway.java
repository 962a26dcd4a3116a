package io.trunkline.broker.internal.cluster;

import io.trunkline.broker.internal.Answers;
import io.trunkline.broker.internal.Catalog;
import io.trunkline.broker.internal.Subscriptions;
import io.trunkline.broker.internal.access.Ledger;
import io.trunkline.broker.internal.admin.StoreAdmin;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's way to the clustered stores, wherever their leader is. Its links outlive a line to the leader, and carry on over
 * the next. They, and the line, belong to one lane.
 */
public final class Gateway implements Destination, LeaderStatus {
    private static final System.Logger LOG = System.getLogger(Gateway.class.getName());
    private static final int PATIENCE_MILLIS = 3_000;
    private static final int TICK_MILLIS = 250;

    final Map<Long, SteadyLink> links = new LinkedHashMap<>();
    final Map<Long, SteadyTransaction> transactions = new HashMap<>();
    private final AdminCalls calls = new AdminCalls(this);
    final RemoteStoreAdmin admin = new RemoteStoreAdmin(calls);
    final Random random = new SecureRandom();
    final PublishQueues publishQueues = new PublishQueues();
    final MemoryBudget memory;
    private final long identity = random.nextLong();
    private final ScheduledExecutorService lane;
    private final BooleanSupplier autoCreate;
    private final Mirror mirror;
    private final Subscriptions localSubscriptions;
    private final Arrangements arrangements;
    private volatile boolean wanted;
    private volatile Supplier<String> obstacle =
            () -> "the replication service is not running; deploy replication-service.xml";
    private volatile String leader = "";
    private volatile boolean ready;
    private volatile long cutAtNanos = System.nanoTime();
    private @Nullable Connection current;
    private @Nullable Future<?> timer;
    private long lastLink;
    /** What its subscribers hold from earlier lines, of which the present leader would not know. */
    private long staleBytes;

    private boolean closed;

    /** This end of one line. */
    private final class Connection implements Line {
        final Line toLeader;
        final Pulse pulse;
        final FramePieces.Joiner joiner = new FramePieces.Joiner(memory.limitBytes());
        /** For the messages whose pieces are arriving. */
        long chargedBytes;

        Connection(Line toLeader) {
            this.toLeader = toLeader;
            pulse = new Pulse(lane, toLeader, PATIENCE_MILLIS, () -> lose(this));
        }

        @Override
        public void send(Frame frame) {
            pulse.hear();
            if (frame instanceof Frame.Piece piece) {
                int allocated = joiner.add(piece);
                execute(() -> charge(equals(current) ? allocated : 0));
                return;
            }
            Frame whole = joiner.complete(frame);
            execute(() -> {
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
            execute(() -> lose(this));
        }
    }

    /** It is idle until it is {@link #want}ed. */
    public Gateway(
            Catalog local,
            AddressSpace addresses,
            NodeRuntime node,
            Ledger ledger,
            Mirror.Watcher watcher,
            BooleanSupplier autoCreate) {
        this.autoCreate = autoCreate;
        lane = node.lanes().next();
        memory = node.memory();
        mirror = new Mirror(this, local, addresses, node.guard(), ledger, watcher);
        arrangements = new Arrangements(this, ledger, new RemoteSharedAccess(calls));
        localSubscriptions = local.subscriptions();
        localSubscriptions.shareNamesWith(mirror::vacate);
    }

    /** The node belongs to a group, or waits for one. */
    public synchronized void want() {
        if (!wanted) {
            wanted = true;
            arrangements.expect();
            execute(() -> timer = closed
                    ? null
                    : lane.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS));
        }
    }

    public boolean isWanted() {
        return wanted;
    }

    /** Takes what says why there is no line to a leader. */
    public void explainBy(Supplier<String> reason) {
        obstacle = reason;
    }

    @Override
    public String problem() {
        return ready || !wanted ? "" : obstacle.get();
    }

    @Override
    public String leader() {
        return leader;
    }

    /** How long it has been without a leader, or 0. */
    public long cutOffMillis() {
        return ready ? 0 : TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - cutAtNanos);
    }

    public Mirror mirror() {
        return mirror;
    }

    public StoreAdmin admin() {
        return admin;
    }

    /** Runs the step now if there is a leader, and else as soon as there is, before any link opens. */
    public void whenLed(String label, Consumer<StoreAdmin> step) {
        arrangements.whenLed(label, step);
    }

    /** Replaces any earlier line. Returns the end that takes what the leader sends. */
    public Line connect(Line toLeader) {
        var connection = new Connection(toLeader);
        execute(() -> {
            Optional.ofNullable(current).ifPresent(this::lose);
            current = connection;
            if (closed) {
                lose(connection);
            } else {
                toLeader.send(new Frame.Hello(identity, memory.limitBytes()));
                addStaleBytes(0);
            }
        });
        return connection;
    }

    /** Whether the line comes straight from a gateway, which then shares its messages with a leader in the same heap. */
    static boolean isInProcess(Line toGateway) {
        return toGateway instanceof Connection;
    }

    private void take(Connection line, Frame frame) {
        if (frame instanceof Frame.OfLink ofLink) {
            Optional.ofNullable(links.get(ofLink.link())).ifPresent(link -> link.take(ofLink));
        } else if (frame instanceof Frame.Ended ended) {
            Optional.ofNullable(transactions.remove(ended.transaction())).ifPresent(it -> it.ended(ended.outcome()));
        } else if (frame instanceof Frame.Answer answer) {
            tell(new Frame.Received(answer.call()));
            calls.answered(answer);
        } else if (frame instanceof Frame.SendLimits limits) {
            publishQueues.limit(limits);
        } else if (frame instanceof Frame.Welcome welcome) {
            leader = welcome.leader();
            mirror.take(welcome);
            calls.resume();
            List.copyOf(transactions.values()).forEach(SteadyTransaction::resume);
            mirror.then(() -> arrangements.make(welcome.group(), () -> execute(() -> open(line)), line::close));
        } else if (!(frame instanceof Frame.Beat)) {
            mirror.take(frame);
        }
    }

    private void open(Connection line) {
        if (line.equals(current)) {
            ready = true;
            LOG.log(Level.INFO, () -> "clustered stores are served by the leader " + leader);
            List.copyOf(links.values()).forEach(SteadyLink::open);
        }
    }

    private void lose(Connection line) {
        line.pulse.stop();
        line.charge(-line.chargedBytes);
        line.toLeader.close();
        if (!line.equals(current)) {
            return;
        }
        if (ready) {
            cutAtNanos = System.nanoTime();
            LOG.log(
                    Level.INFO,
                    () -> "the line to the leader " + leader + " has ended; links to clustered stores wait");
        }
        current = null;
        ready = false;
        leader = "";
        arrangements.suspend();
        calls.cut();
        List.copyOf(transactions.values()).forEach(SteadyTransaction::cut);
        List.copyOf(links.values()).forEach(SteadyLink::cut);
    }

    private void tick() {
        if (!ready) {
            calls.expire();
            List.copyOf(transactions.values()).forEach(SteadyTransaction::expire);
            List.copyOf(links.values()).forEach(SteadyLink::expire);
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void attach(Attach request, Client client) {
        Attach.Membership membership = request.subscription();
        if (membership != null && localSubscriptions.has(membership.name())) {
            localSubscriptions
                    .vacate(request)
                    .thenAccept(refusal -> refusal.ifPresentOrElse(client::closed, () -> begin(request, client)));
        } else {
            begin(request, client);
        }
    }

    private void begin(Attach request, Client client) {
        execute(() -> {
            if (closed) {
                client.closed(LinkError.stopped("the broker is stopping"));
                return;
            }
            SteadyLink link = client instanceof Publisher publisher
                    ? new SteadyPublisher(this, ++lastLink, request, publisher)
                    : new SteadySubscriber(this, ++lastLink, request, (Subscriber) client);
            links.put(lastLink, link);
            link.begin(ready);
        });
    }

    void addStaleBytes(long bytes) {
        staleBytes += bytes;
        tell(new Frame.Unwritten(staleBytes));
    }

    boolean mayCreate() {
        return autoCreate.getAsBoolean();
    }

    boolean isClosed() {
        return closed;
    }

    /** On the lane. Without a line, the frame is lost. */
    void tell(Frame frame) {
        if (current != null) {
            current.toLeader.send(frame);
        }
    }

    void execute(Runnable step) {
        try {
            lane.execute(step);
        } catch (RejectedExecutionException e) {
            LOG.log(Level.DEBUG, "the gateway has no lane any more, as the node is shutting down");
        }
    }

    /** Closes the links, and takes the stores' addresses and MBeans away. */
    public void close() {
        var done = new CompletableFuture<Boolean>();
        execute(() -> {
            closed = true;
            Optional.ofNullable(timer).ifPresent(it -> it.cancel(false));
            Optional.ofNullable(current).ifPresent(this::lose);
            List.copyOf(links.values()).forEach(link -> link.close(LinkError.stopped("the broker is stopping")));
            tick();
            done.complete(true);
        });
        Answers.await(done);
        arrangements.close();
        mirror.close();
    }
}
