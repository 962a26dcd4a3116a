package io.trunkline.raft.internal.replica;

import io.trunkline.raft.internal.log.AppliedPosition;
import io.trunkline.raft.internal.log.LogDirectory;
import io.trunkline.raft.internal.snapshot.SnapshotTransfer;
import io.trunkline.raft.internal.state.BatchEntry;
import io.trunkline.raft.internal.state.ReplicaJournal;
import io.trunkline.raft.internal.time.LastArrival;
import io.trunkline.raft.internal.time.ResettableDeadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/** Ratis's view of a replica's {@link ReplicaJournal}. */
final class JournalStateMachine extends BaseStateMachine {
    private static final Duration RELOAD_PATIENCE = Duration.ofSeconds(5);

    private final ReplicaJournal replicaJournal;
    private final SnapshotTransfer snapshots;
    private final LogDirectory logDirectory;
    private final LastArrival lastArrival;
    private final ResettableDeadline reload;
    private volatile Runnable deposed = () -> {};
    private volatile String failure = "";
    private volatile boolean awaitsReload;

    JournalStateMachine(
            ReplicaJournal replicaJournal,
            SnapshotTransfer snapshots,
            LogDirectory logDirectory,
            LastArrival lastArrival,
            LongSupplier clockNanos) {
        this.lastArrival = lastArrival;
        this.logDirectory = logDirectory;
        this.replicaJournal = replicaJournal;
        this.snapshots = snapshots;
        reload = new ResettableDeadline(clockNanos);
    }

    /** The step runs under Ratis's lock, so it only hands off. */
    void whenDeposed(Runnable step) {
        deposed = step;
    }

    /** Why the replica has stopped, if it knows. */
    String failure() {
        return failure;
    }

    /** Ratis takes up an installed snapshot only when a leader offers one again, which the next leader need not do. */
    boolean isStuck() {
        return awaitsReload && reload.hasPassed();
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        logDirectory.syncWithParents();
        reinitialize();
    }

    @Override
    public void pause() {
        awaitsReload = false;
        getLifeCycle().transition(LifeCycle.State.PAUSING);
        getLifeCycle().transition(LifeCycle.State.PAUSED);
    }

    @Override
    public void reinitialize() throws IOException {
        getLifeCycle().startAndTransition(() -> Optional.ofNullable(getLatestSnapshot())
                .ifPresent(it -> setLastAppliedTermIndex(it.getTermIndex())));
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        AppliedPosition position = replicaJournal.snapshot();
        return position.equals(AppliedPosition.NONE) ? null : new FileListSnapshotInfo(List.of(), position.termIndex());
    }

    @Override
    public long takeSnapshot() {
        return !snapshots.isServing() && replicaJournal.advanceSnapshot()
                ? replicaJournal.snapshot().index()
                : RaftLog.INVALID_LOG_INDEX;
    }

    /** Ratis would go on after a future that has failed, and stops after an exception. */
    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        try {
            boolean counts = replicaJournal.apply(
                    entry.getTerm(),
                    entry.getIndex(),
                    BatchEntry.decode(entry.getStateMachineLogEntry().getLogData()));
            updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
            return CompletableFuture.completedFuture(counts ? BatchEntry.COUNTED : Message.EMPTY);
        } catch (IOException e) {
            failure = String.valueOf(e.getMessage());
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public CompletableFuture<TermIndex> notifyInstallSnapshotFromLeader(RoleInfoProto role, TermIndex firstInLog) {
        String leader = role.getFollowerInfo().getLeaderInfo().getId().getId().toStringUtf8();
        return snapshots.fetch(leader).thenApply(installed -> {
            lastArrival.note();
            reload.setIn(RELOAD_PATIENCE);
            awaitsReload = installed.isPresent();
            return installed.map(AppliedPosition::termIndex).orElse(null);
        });
    }

    /** Ratis calls this before each sync of its log, which counts only if this succeeds. */
    @Override
    public CompletableFuture<Void> flush(long index) {
        try {
            logDirectory.syncIfSegmentIsNew();
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Returns whether Ratis's term and vote are on disk. */
    boolean syncVote() {
        try {
            logDirectory.sync();
            return true;
        } catch (IOException e) {
            notifyLogFailed(e, null);
            return false;
        }
    }

    /** Ratis calls this before it leads or follows in a new term. */
    @Override
    public void notifyLeaderChanged(RaftGroupMemberId self, RaftPeerId leader) {
        if (!syncVote()) {
            throw new IllegalStateException(failure);
        }
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        deposed.run();
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        if (failure.isEmpty()) {
            failure = "its log cannot be written: "
                    + Objects.requireNonNullElse(cause.getCause(), cause).getMessage();
        }
    }
}
