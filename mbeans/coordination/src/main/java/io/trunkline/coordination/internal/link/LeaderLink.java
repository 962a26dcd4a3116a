package io.trunkline.coordination.internal.link;

import static java.util.Objects.requireNonNull;

import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.Hello;
import io.trunkline.coordination.internal.wire.CoordinationProto.Nothing;
import io.trunkline.raft.spi.FrameSink;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Greets each leader that Raft connects this node to, notices its silence, and passes its frames to their users. Any thread may call. */
public final class LeaderLink {
    /** Between two calls of {@link #tick()}. */
    public static final int TICK_MILLIS = 25;

    private static final int BEAT_TICKS = 250 / TICK_MILLIS;

    /** Short enough to reach the next leader within a singleton's lease. It is counted in ticks, which a pause of this JVM stops. */
    private static final int SILENT_TICKS = 1_250 / TICK_MILLIS;

    private static final String STOPPED = "the replication service has stopped";

    private final Hello hello;
    private final RandomGenerator random;
    private final Executor executor;
    private final LongSupplier clockNanos;
    private final Map<Long, LinkUser> users = new ConcurrentHashMap<>();

    private @Nullable OpenConnection current;
    private boolean stopped;
    private volatile String leader = "";
    private volatile String refusal = "";
    private volatile long cutAtNanos;
    private volatile Supplier<String> obstacle = () -> "";

    /** The {@code executor} is for tasks that do not block. */
    public LeaderLink(String node, RandomGenerator random, Executor executor, LongSupplier clockNanos) {
        this.random = random;
        this.executor = executor;
        this.clockNanos = clockNanos;
        hello = Hello.newBuilder().setNode(node).setInstance(random.nextLong()).build();
        cutAtNanos = clockNanos.getAsLong();
    }

    /** An id for a user, which no other node has. */
    public long newId() {
        return random.nextLong(1, Long.MAX_VALUE);
    }

    public synchronized void add(long id, LinkUser user) {
        if (stopped) {
            throw new IllegalStateException(STOPPED + "; start it first");
        }
        users.put(id, user);
        if (current != null && !leader.isEmpty()) {
            current.introduce(id, user);
        }
    }

    /** It takes no lock, so a user may call it. */
    public void remove(long id) {
        users.remove(id);
    }

    /** Takes what says why Raft reaches no leader. */
    public void explainBy(Supplier<String> reason) {
        obstacle = reason;
    }

    /** The name of the leader that has welcomed this node, or nothing. */
    public String leader() {
        return leader;
    }

    /** Why there is no leader, or nothing. */
    public String problem() {
        return !leader.isEmpty() ? "" : refusal.isEmpty() ? obstacle.get() : refusal;
    }

    public long cutOffMillis() {
        return leader.isEmpty() ? TimeUnit.NANOSECONDS.toMillis(clockNanos.getAsLong() - cutAtNanos) : 0;
    }

    /**
     * Replaces the connection, and runs {@code closed} when the new one ends. One thread connects and disconnects.
     *
     * @param dialer is given the end that takes the leader's frames, and returns the way to the leader if there is one
     */
    public void connect(
            Function<FrameSink<CoordinationFrame>, Optional<FrameSink<CoordinationFrame>>> dialer, Runnable closed) {
        disconnect();
        var connection = new OpenConnection(closed);
        // A local leader takes its lock here, and that comes before this one.
        Optional<FrameSink<CoordinationFrame>> toLeader = dialer.apply(connection);
        synchronized (this) {
            connection.toLeader = toLeader.orElse(null);
            if (stopped || connection.ended || toLeader.isEmpty()) {
                connection.end();
            } else {
                current = connection;
                connection.tell(CoordinationFrame.newBuilder().setHello(hello));
            }
        }
    }

    public synchronized void disconnect() {
        if (current != null) {
            current.end();
        }
    }

    public synchronized void tick() {
        if (current != null) {
            current.tick();
        }
        users.values().forEach(LinkUser::tick);
    }

    public synchronized void stop() {
        stopped = true;
        refusal = STOPPED;
        disconnect();
        users.values().forEach(it -> it.stop(STOPPED));
        users.clear();
    }

    private final class OpenConnection implements FrameSink<CoordinationFrame> {
        private final Runnable closed;
        private volatile @Nullable FrameSink<CoordinationFrame> toLeader;
        private int ticks;
        private int silentTicks;
        private boolean ended;

        OpenConnection(Runnable closed) {
            this.closed = closed;
        }

        void tell(CoordinationFrame.Builder frame) {
            requireNonNull(toLeader).send(frame.build());
        }

        void introduce(long id, LinkUser user) {
            user.connected(frame -> tell(frame.setUser(id)));
        }

        @Override
        public void send(CoordinationFrame frame) {
            synchronized (LeaderLink.this) {
                silentTicks = 0;
                if (ended) {
                    return;
                }
                if (frame.hasWelcome()) {
                    leader = frame.getWelcome();
                    refusal = "";
                    users.forEach(this::introduce);
                } else if (frame.hasRefusal()) {
                    refusal = frame.getRefusal();
                } else if (!frame.hasBeat()) {
                    Optional.ofNullable(users.get(frame.getUser())).ifPresent(it -> it.receive(frame));
                }
            }
        }

        void tick() {
            if (++silentTicks > SILENT_TICKS) {
                end();
            } else if (++ticks % BEAT_TICKS == 0) {
                tell(CoordinationFrame.newBuilder().setBeat(Nothing.getDefaultInstance()));
            }
        }

        /** A send that fails can call this, under its user's lock. */
        @Override
        public void close() {
            executor.execute(() -> {
                synchronized (LeaderLink.this) {
                    if (!ended) {
                        end();
                    }
                }
            });
        }

        void end() {
            ended = true;
            Optional.ofNullable(toLeader).ifPresent(FrameSink::close);
            if (equals(current)) {
                current = null;
                if (!leader.isEmpty()) {
                    leader = "";
                    cutAtNanos = clockNanos.getAsLong();
                    users.values().forEach(LinkUser::disconnected);
                }
            }
            closed.run();
        }
    }
}
