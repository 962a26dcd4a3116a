package io.trunkline.coordination.internal.host;

import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.format.GroupCommit;
import io.trunkline.coordination.internal.link.LinkUser;
import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKey;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogRequest;
import io.trunkline.coordination.internal.wire.CoordinationProto.Nothing;
import io.trunkline.coordination.internal.wire.CoordinationProto.OrderedEntry;
import io.trunkline.mux.ServiceBacklogException;
import io.trunkline.mux.spi.ordered.LogRecord;
import io.trunkline.mux.spi.ordered.OrderedLog;
import io.trunkline.mux.spi.ordered.OrderedState;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One host's place in a log. It joins each leader where it left the last, and holds its senders back while it cannot write. */
public final class LogHost implements OrderedLog {
    private static final System.Logger LOG = System.getLogger(LogHost.class.getName());

    /** What the host may have sent and not have applied. It is therefore never far behind its own records. */
    private static final long WINDOW_BYTES = 2 << 20;

    private static final long OVERDRAFT_BYTES = 32 << 20;
    private static final long REPORT_BYTES = 512 << 10;
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long RETIRE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long ELECTION_MILLIS = 2_500;

    private final LogKey key;
    private final boolean hasState;
    private final OrderedState state;
    private final HostEnvironment node;
    private final long id;
    private final long timeoutNanos;
    private final SendQueue queue;
    private final StateApplier applier;
    private final HostTransfers transfers;
    private final WriteFailures failures;
    private final GroupCommit group;

    // Guarded by this.
    private @Nullable Consumer<LogRequest.Builder> leader;
    private boolean joined;
    private long logId;
    private long readyIndex;

    /** The next entry to receive, or 0 before the host has a place in the log. */
    private long nextIndex;

    private long appliedIndex;
    private long unreportedBytes;
    private String stall = "";
    private long stalledUntilNanos;
    private @Nullable Thread retiring;
    private boolean closing;
    private String ended = "";
    private volatile boolean ready;

    private LogHost(LogKey key, boolean hasState, byte[] origin, OrderedState state, HostEnvironment node) {
        this.key = key;
        this.hasState = hasState;
        this.state = state;
        this.node = node;
        id = node.link().newId();
        timeoutNanos = node.settings().timeout().toNanos();
        queue = new SendQueue(id, origin);
        applier = new StateApplier(state, node.settings().spool(), new ApplierEvents());
        transfers =
                new HostTransfers(CoordinationNames.label(key), node.settings().spool(), node.workers());
        failures = new WriteFailures(CoordinationNames.label(key), node);
        group = new GroupCommit(task -> node.afterLinger().execute(() -> locked(task)), this::transmit);
    }

    private synchronized void locked(Runnable task) {
        task.run();
    }

    public static OrderedLog open(
            LogKey key, boolean hasState, byte[] origin, OrderedState state, HostEnvironment node) {
        var host = new LogHost(key, hasState, origin, state, node);
        node.link().add(host.id, host.new LeaderEvents());
        return host;
    }

    // The application's calls

    @Override
    public synchronized void setOrigin(byte[] origin) {
        queue.setOrigin(origin);
    }

    @Override
    public synchronized void append(LogRecord record) throws InterruptedException {
        awaitRoom(true);
        queue.add(record, null, 0);
        transmit();
    }

    @Override
    public CompletableFuture<@Nullable Object> submit(LogRecord record) throws InterruptedException {
        return enqueue(record);
    }

    @Override
    public CompletableFuture<@Nullable Object> barrier() throws InterruptedException {
        return enqueue(null);
    }

    private synchronized CompletableFuture<@Nullable Object> enqueue(@Nullable LogRecord record)
            throws InterruptedException {
        awaitRoom(false);
        if (retiring != null && !retiring.equals(Thread.currentThread())) {
            throw failures.refusal("its application is stopping");
        }
        var result = new CompletableFuture<@Nullable Object>();
        queue.add(record, result, now() + timeoutNanos);
        transmit();
        return result;
    }

    private long now() {
        return node.clockNanos().getAsLong();
    }

    private boolean canWrite() {
        return joined && nextIndex > 0 && stall.isEmpty();
    }

    /** A {@code patient} sender waits without a limit for this host's receiver, as on an ordinary service, but not for the voters. */
    private void awaitRoom(boolean patient) throws InterruptedException {
        if (ready && canWrite() && !closing && queue.weight() < WINDOW_BYTES) {
            return;
        }
        if (ended.isEmpty() && state.isCallback()) {
            if (queue.weight() >= WINDOW_BYTES + OVERDRAFT_BYTES) {
                throw new ServiceBacklogException(
                        "the " + CoordinationNames.label(key) + " has " + queue.weight()
                                + " bytes of its own messages waiting, and a callback cannot wait for room; send from another thread");
            }
            return;
        }
        for (long deadline = now() + timeoutNanos;
                !(ready && canWrite() && queue.weight() < WINDOW_BYTES) || closing; ) {
            if (closing) {
                throw failures.refusal(ended.isEmpty() ? "it is closing" : ended);
            }
            if (now() - deadline >= 0) {
                if (!patient || !canWrite() || !queue.isSettled()) {
                    throw failures.refusal(
                            "it has waited for " + node.settings().timeout().toMillis() + " ms, and " + delay());
                }
                deadline = now() + timeoutNanos;
            }
            TimeUnit.NANOSECONDS.timedWait(this, deadline - now());
        }
    }

    private String delay() {
        if (!problem().isEmpty()) {
            return problem();
        }
        return !ready
                ? "this host is still catching up"
                : queue.isSettled() ? "this host's receiver is behind" : "the voters are behind";
    }

    private void transmit() {
        if (canWrite()) {
            queue.transmit(group, this::sendEntry);
        }
    }

    private void sendEntry(OrderedEntry entry) {
        tell(LogRequest.newBuilder().setAppend(entry));
    }

    private void tell(LogRequest.Builder request) {
        if (leader != null) {
            leader.accept(request);
        }
    }

    @Override
    public boolean isReady() {
        return ready;
    }

    @Override
    public synchronized boolean awaitReady(Duration timeout) throws InterruptedException {
        await(() -> ready, TimeUnit.NANOSECONDS.convert(timeout));
        return ready;
    }

    @Override
    public synchronized void awaitJoined() throws InterruptedException {
        await(
                () -> joined || (leader == null && (hasState || node.link().cutOffMillis() > 2 * ELECTION_MILLIS)),
                timeoutNanos);
    }

    private void await(BooleanSupplier condition, long nanos) throws InterruptedException {
        for (long start = now(); ended.isEmpty() && !condition.getAsBoolean() && now() - start < nanos; ) {
            // Nothing tells this host how long the node has been without a leader.
            TimeUnit.NANOSECONDS.timedWait(this, Math.min(LOOK_NANOS, nanos - (now() - start)));
        }
    }

    @Override
    public synchronized String problem() {
        return Stream.of(ended, node.link().problem(), stall, transfers.problem())
                .filter(it -> !it.isEmpty())
                .findFirst()
                .orElse("");
    }

    @Override
    public synchronized Progress progress() {
        return new Progress(appliedIndex, queue.weight(), applier.installs());
    }

    @Override
    public void retire() {
        List<CompletableFuture<@Nullable Object>> unanswered;
        synchronized (this) {
            retiring = Thread.currentThread();
            applier.retire();
            awaitOwn(() -> state.isCallback() || !queue.hasWaiters(), RETIRE_NANOS);
            unanswered = queue.results();
        }
        failures.withhold(unanswered);
    }

    /** Gives up early if the node has had no leader for longer than an election takes. */
    private void awaitOwn(BooleanSupplier condition, long nanos) {
        try {
            await(() -> condition.getAsBoolean() || node.link().cutOffMillis() > ELECTION_MILLIS, nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public synchronized void close() {
        closing = true;
        queue.seal();
        transmit();
        notifyAll();
        awaitOwn(queue::isSettled, timeoutNanos);
        end("it was closed");
    }

    private boolean end(String reason) {
        if (!ended.isEmpty()) {
            return false;
        }
        ended = reason;
        closing = true;
        ready = false;
        applier.stop();
        transfers.abandon();
        tell(LogRequest.newBuilder().setLeave(Nothing.getDefaultInstance()));
        leader = null;
        joined = false;
        node.link().remove(id);
        queue.seal();
        failures.giveUp(queue, reason);
        notifyAll();
        return true;
    }

    private synchronized void fail(String reason, @Nullable Throwable cause) {
        if (end("it has stopped on this node: " + reason)) {
            LOG.log(
                    Level.ERROR,
                    "the " + CoordinationNames.label(key) + " has stopped on this node, because " + reason,
                    cause);
            state.executor().execute(() -> state.stopped(reason));
        }
    }

    private void advance(long index) {
        appliedIndex = index;
        if (!ready && ended.isEmpty() && index >= readyIndex) {
            ready = true;
            notifyAll();
        }
    }

    private void report() {
        unreportedBytes = 0;
        if (joined && nextIndex > 0) {
            tell(LogRequest.newBuilder().setApplied(appliedIndex));
        }
    }

    private final class ApplierEvents implements StateApplier.Observer {
        @Override
        public List<SendQueue.ResultWaiter> waitersOf(OrderedEntry entry) {
            synchronized (LogHost.this) {
                if (entry.getSender() != id) {
                    return List.of();
                }
                List<SendQueue.ResultWaiter> waiters = queue.waitersOf(entry.getSequence());
                group.answered(waiters.size(), queue.gatheredWaiters());
                return waiters;
            }
        }

        @Override
        public void applied(long index, OrderedEntry entry) {
            synchronized (LogHost.this) {
                advance(index);
                unreportedBytes += CoordinationRecords.weight(entry.getBody().size());
                if (unreportedBytes >= REPORT_BYTES) {
                    report();
                }
                if (entry.getSender() == id) {

                    queue.removeThrough(entry.getSequence());
                    transmit();
                    LogHost.this.notifyAll();
                }
            }
        }

        @Override
        public void installed(LogReply.Offer offer) {
            synchronized (LogHost.this) {
                advance(offer.getSnapshot().getIndex());
                failures.skip(queue.removeThrough(offer.getCoveredSequence()));
                report();
                transmit();
                LogHost.this.notifyAll();
            }
        }

        @Override
        public void failed(String reason, Throwable cause) {
            fail(reason, cause);
        }
    }

    private final class LeaderEvents implements LinkUser {
        @Override
        public void connected(Consumer<CoordinationFrame.Builder> toLeader) {
            synchronized (LogHost.this) {
                if (ended.isEmpty()) {
                    leader = request ->
                            toLeader.accept(CoordinationFrame.newBuilder().setLogRequest(request));
                    tell(LogRequest.newBuilder()
                            .setJoin(LogRequest.Join.newBuilder()
                                    .setKey(key)
                                    .setHasState(hasState)
                                    .setLogId(logId)
                                    .setNextIndex(nextIndex)
                                    .setAppliedIndex(appliedIndex)
                                    .setCommittedSequence(queue.committed())
                                    .setSentSequence(queue.everSent())));
                }
            }
        }

        @Override
        public void receive(CoordinationFrame frame) {
            LogReply reply = frame.getLogReply();
            synchronized (LogHost.this) {
                Consumer<LogRequest.Builder> from = leader;
                if (from == null) {
                    return;
                }
                queue.commit(reply.getCommittedSequence());
                switch (reply.getReplyCase()) {
                    case JOINED -> join(reply.getJoined());
                    case ENTRIES -> take(reply.getEntries());
                    case OFFER ->
                        transfers.fetch(
                                reply.getOffer().getSnapshot(),
                                from,
                                (fetcher, file) -> fetched(reply.getOffer(), fetcher, file));
                    case CHUNK -> transfers.take(reply.getChunk());
                    case SUPPLY -> transfers.supply(reply.getSupply(), from, applier::supply);
                    case STALLED -> {
                        stall = reply.getStalled();
                        stalledUntilNanos = now() + STALL_NANOS;
                    }
                    case ENDED -> fail(reply.getEnded(), null);
                    default -> {}
                }
                if (closing) {
                    LogHost.this.notifyAll();
                }
            }
        }

        private void take(LogReply.Entries entries) {
            if (entries.getFirstIndex() != nextIndex) {
                fail(
                        "the leader sent entry " + entries.getFirstIndex() + " in place of " + nextIndex
                                + "; deploy it again",
                        null);
                return;
            }
            nextIndex += entries.getEntriesCount();
            LogReply.Entries.Builder whole = entries.toBuilder();
            for (int i = 0; i < entries.getEntriesCount(); i++) {
                OrderedEntry entry = entries.getEntries(i);
                if (entry.getSender() == id) {
                    whole.setEntries(i, entry.toBuilder().setBody(queue.bodyOf(entry.getSequence())));
                }
            }
            applier.apply(whole.build());
        }

        private void join(LogReply.Joined log) {
            if (logId == 0) {
                logId = log.getLogId();
                readyIndex = log.getLastIndex();
                if (!hasState) {
                    nextIndex = readyIndex + 1;
                    advance(readyIndex);
                }
            }
            joined = true;
            report();
            resend();
        }

        private void resend() {
            stall = "";
            queue.rewind();
            transmit();
            LogHost.this.notifyAll();
        }

        private void fetched(LogReply.Offer offer, SnapshotFetcher fetcher, SnapshotFile file) {
            synchronized (LogHost.this) {
                if (transfers.finish(fetcher)) {
                    nextIndex = offer.getSnapshot().getIndex() + 1;
                    applier.install(offer, file);
                } else {
                    file.close();
                }
            }
        }

        @Override
        public void disconnected() {
            synchronized (LogHost.this) {
                leader = null;
                joined = false;
                transfers.abandon();
                LogHost.this.notifyAll();
            }
        }

        @Override
        public void tick() {
            synchronized (LogHost.this) {
                long now = now();
                failures.expire(queue, now, LogHost.this::problem);
                if (unreportedBytes > 0) {
                    report();
                }
                if (!stall.isEmpty() && now - stalledUntilNanos >= 0) {
                    resend();
                } else if (canWrite() && queue.isSettled()) {
                    // This host's receiver may be slow, and the other hosts need not wait for it.
                    queue.seal();
                    transmit();
                }
            }
        }

        @Override
        public void stop(String reason) {
            fail(reason, null);
        }
    }
}
