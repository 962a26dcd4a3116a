package io.trunkline.coordination.internal.leader;

import io.trunkline.coordination.internal.leader.context.ConnectedNode;
import io.trunkline.coordination.internal.leader.context.LeaderJournal;
import io.trunkline.coordination.internal.leader.lease.LeaseTable;
import io.trunkline.coordination.internal.leader.lease.TokenSequence;
import io.trunkline.coordination.internal.leader.log.LogCatalog;
import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.Hello;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.raft.spi.FrameSink;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/** The leases and logs as one leader runs them. It reads no clock but the one that it is given, and has no thread. Any thread may call. */
public final class CoordinationLeader {
    /** Between two calls of {@link #tick()}. */
    public static final int TICK_MILLIS = 25;

    private static final System.Logger LOG = System.getLogger(CoordinationLeader.class.getName());

    /** It is counted in ticks, so that a pause of this JVM is not held against a node. */
    private static final int SILENT_TICKS = 3_000 / TICK_MILLIS;

    private final String name;
    private final Executor executor;
    private final LeaderJournal journal;
    private final Map<LeaseKind, LeaseTable> leases = new EnumMap<>(LeaseKind.class);
    private final LogCatalog logs;
    private final OperatorRequests operator;
    private final Set<NodeConnection> connections = new LinkedHashSet<>();
    private long ticks;
    private volatile boolean over;

    /**
     * Loads the state, and so blocks.
     *
     * @param executor runs tasks in order
     * @param afterLinger runs a task after the moment for which a commit waits for more requests
     * @param snapshotBytes how much log makes a snapshot due
     */
    public CoordinationLeader(
            String name,
            Journal voters,
            Executor executor,
            Executor afterLinger,
            LongSupplier clockNanos,
            long snapshotBytes)
            throws IOException {
        this.name = name;
        this.executor = executor;
        journal = new LeaderJournal(voters, this::later, task -> afterLinger.execute(() -> locked(task)));
        // What the first commits set off waits for the lock.
        synchronized (this) {
            var tokens = new TokenSequence(journal, () -> leases.values().forEach(LeaseTable::grantAll));
            for (LeaseKind kind : List.of(LeaseKind.LOCK, LeaseKind.SINGLETON)) {
                leases.put(kind, new LeaseTable(kind, journal, tokens, clockNanos));
            }
            logs = new LogCatalog(journal, clockNanos, snapshotBytes);
            operator = new OperatorRequests(leases, logs);
        }
    }

    private void later(Runnable task) {
        executor.execute(() -> locked(task));
    }

    /** After a fault in one step the state cannot be trusted, so the term ends and the next one loads it again. */
    private synchronized void locked(Runnable task) {
        try {
            if (!over) {
                task.run();
            }
        } catch (RuntimeException | Error e) {
            LOG.log(Level.ERROR, "the leader's coordination has failed, and starts again", e);
            disconnectAll();
        }
    }

    /** Due once, before any connection. No earlier leader had renewed a lease after {@code inheritedNanos}. */
    public synchronized void open(long inheritedNanos) {
        leases.values().forEach(it -> it.inherit(inheritedNanos));
    }

    /** Returns the end that takes what the node sends. It calls {@code toNode} under its lock. */
    public synchronized FrameSink<CoordinationFrame> accept(FrameSink<CoordinationFrame> toNode) {
        var connection = new NodeConnection(toNode);
        connections.add(connection);
        if (over) {
            connection.end();
        }
        return connection;
    }

    public void tick() {
        locked(() -> {
            List.copyOf(connections).forEach(NodeConnection::tick);
            leases.values().forEach(LeaseTable::expire);
            if (++ticks % (1_000 / TICK_MILLIS) == 0) {
                logs.tick();
            }
        });
    }

    public boolean isOver() {
        return over;
    }

    /** Ends the term. It does not wait for the lock. */
    public void disconnectAll() {
        over = true;
        executor.execute(() -> {
            synchronized (this) {
                connections.forEach(it -> it.toNode.close());
                connections.clear();
            }
        });
    }

    private final class NodeConnection implements FrameSink<CoordinationFrame>, ConnectedNode {
        private final FrameSink<CoordinationFrame> toNode;
        private Hello hello = Hello.getDefaultInstance();
        private int silentTicks;
        private boolean ended;

        NodeConnection(FrameSink<CoordinationFrame> toNode) {
            this.toNode = toNode;
        }

        @Override
        public String name() {
            return hello.getNode();
        }

        @Override
        public void tell(CoordinationFrame frame) {
            if (!ended && !over) {
                toNode.send(frame);
            }
        }

        @Override
        public void send(CoordinationFrame frame) {
            locked(() -> {
                silentTicks = 0;
                if (!ended) {
                    take(frame);
                }
            });
        }

        private void take(CoordinationFrame frame) {
            long user = frame.getUser();
            switch (frame.getBodyCase()) {
                case HELLO -> greet(frame.getHello());
                case BEAT -> tell(frame);
                case LEASE_REQUEST ->
                    Objects.requireNonNull(leases.get(frame.getLeaseRequest().getKind()))
                            .take(this, user, frame.getLeaseRequest());
                case LOG_REQUEST -> logs.take(this, user, frame.getLogRequest());
                case OPERATOR_REQUEST ->
                    operator.take(
                            frame.getOperatorRequest(),
                            reply -> tell(CoordinationFrame.newBuilder()
                                    .setUser(user)
                                    .setOperatorReply(reply)
                                    .build()));
                default -> end();
            }
        }

        /**
         * What is still on its way over the node's earlier connection must not count after this. The commit keeps a node that has
         * been with a later leader from taking grants from this one.
         */
        private void greet(Hello greeting) {
            List.copyOf(connections).stream()
                    .filter(it -> it.hello.equals(greeting))
                    .forEach(NodeConnection::end);
            hello = greeting;
            journal.commit(
                    new Changes(),
                    () -> tell(CoordinationFrame.newBuilder().setWelcome(name).build()));
        }

        void tick() {
            if (++silentTicks > SILENT_TICKS) {
                end();
            }
        }

        @Override
        public void close() {
            locked(this::end);
        }

        void end() {
            ended = true;
            if (connections.remove(this)) {
                toNode.close();
                leases.values().forEach(it -> it.disconnected(this));
                logs.disconnected(this);
            }
        }
    }
}
