package io.trunkline.coordination.internal.leader;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.coordination.internal.format.FrameGatherer;
import io.trunkline.coordination.internal.format.FrameJoiner;
import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.journal.spi.DamagedJournalException;
import io.trunkline.journal.spi.Journal;
import io.trunkline.raft.spi.FrameSink;
import io.trunkline.raft.spi.LeaderTerm;
import io.trunkline.raft.spi.RatisSettings;
import io.trunkline.raft.spi.ReplicatedService;
import io.trunkline.raft.spi.RpcStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.ProtocolException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;
import org.jspecify.annotations.Nullable;

/** Runs a {@link CoordinationLeader} while this node leads, on a thread of its own, and connects the nodes to it. */
public final class CoordinationEndpoint implements ReplicatedService {
    private static final System.Logger LOG = System.getLogger(CoordinationEndpoint.class.getName());

    /** Enough for the hosts to hear of a commit, and to send their next entries. */
    private static final long LINGER_MICROS = 1_000;

    private final String node;
    private final RpcStream<CoordinationFrame> call;
    private final LongSupplier clockNanos;
    private volatile @Nullable RunningTerm current;

    public CoordinationEndpoint(String node, RpcStream<CoordinationFrame> call, LongSupplier clockNanos) {
        this.node = node;
        this.call = call;
        this.clockNanos = clockNanos;
    }

    @Override
    public LeaderTerm lead(Journal journal, String group) throws IOException {
        var term = new RunningTerm();
        try {
            term.load(journal);
        } catch (DamagedJournalException | ProtocolException e) {
            // The clustered stores share the journal, and go on.
            term.refusal = "the leader " + node + " cannot load them: " + e.getMessage();
            LOG.log(Level.ERROR, () -> "locks, counters and ordered services cannot be used, because " + term.refusal);
        } catch (IOException | RuntimeException e) {
            term.close();
            throw e;
        }
        return term;
    }

    @Override
    public List<ServerMethodDefinition<?, ?>> methods(String group) {
        return List.of(call.serve(group, toNode -> Optional.ofNullable(current)
                .flatMap(it -> it.accept(it.leader == null ? toNode : new FrameGatherer(toNode, it.thread)))
                .map(FrameJoiner::new)));
    }

    /** Connects this node to itself, if it leads. The frames change threads, so that the node's locks never come before the leader's. */
    public Optional<FrameSink<CoordinationFrame>> acceptLocally(FrameSink<CoordinationFrame> toNode) {
        return Optional.ofNullable(current)
                .flatMap(term -> term.accept(toNode).map(it -> new LocalSink(it, term.thread)));
    }

    record LocalSink(FrameSink<CoordinationFrame> leader, Executor thread) implements FrameSink<CoordinationFrame> {
        @Override
        public void send(CoordinationFrame frame) {
            thread.execute(() -> leader.send(frame));
        }

        @Override
        public void close() {
            thread.execute(leader::close);
        }
    }

    @Override
    public List<Long> laneSteps() {
        return List.of();
    }

    private final class RunningTerm implements LeaderTerm {
        final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(
                1,
                DaemonThreads.named("trunkline-coordination-leader", CoordinationEndpoint.class),
                new ThreadPoolExecutor.DiscardPolicy());
        private @Nullable CoordinationLeader leader;
        private String refusal = "";
        private volatile boolean disconnected;

        void load(Journal journal) throws IOException {
            try {
                leader = new CoordinationLeader(
                        node, journal, thread, this::afterLinger, clockNanos, RatisSettings.snapshotBytes() / 8);
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored")
        private void afterLinger(Runnable task) {
            thread.schedule(task, LINGER_MICROS, TimeUnit.MICROSECONDS);
        }

        Optional<FrameSink<CoordinationFrame>> accept(FrameSink<CoordinationFrame> toNode) {
            if (leader != null) {
                return Optional.of(leader.accept(toNode));
            }
            toNode.send(CoordinationFrame.newBuilder().setRefusal(refusal).build());
            return Optional.empty();
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored")
        public void open(long term, long index, long inheritedNanos) {
            if (leader != null) {
                leader.open(inheritedNanos);
                thread.scheduleWithFixedDelay(leader::tick, 0, CoordinationLeader.TICK_MILLIS, TimeUnit.MILLISECONDS);
            }
            current = this;
        }

        @Override
        public boolean isOver() {
            return disconnected || (leader != null && leader.isOver());
        }

        @Override
        public void disconnectClients() {
            disconnected = true;
            if (leader != null) {
                leader.disconnectAll();
            }
        }

        @Override
        public void close() {
            current = null;
            thread.shutdown();
        }
    }
}
