package io.trunkline.coordination.internal.leader.log;

import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogRequest;
import io.trunkline.coordination.internal.wire.CoordinationProto.SnapshotChunk;
import io.trunkline.coordination.internal.wire.CoordinationProto.StoredSnapshot;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds one log. For a log with state it has a host supply a snapshot, chunk by chunk, and then trims the entries that no host should
 * still need. A log without state keeps its latest entries.
 */
final class LogCompaction {
    /** What a log without state keeps for a host that is out of reach. A host that falls further behind has to stop. */
    static final long STATELESS_BYTES = 64 << 20;

    /** A log is kept for a slow host up to this many times the distance between snapshots. */
    private static final int RETAINED_INTERVALS = 4;

    /** With this much more than two such distances after its snapshot, a log takes no more entries. */
    private static final long OVERRUN_BYTES = 256 << 20;

    private static final long FIRST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long EXCUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final StoredLog log;
    private final Collection<HostCursor> hosts;
    private final LongSupplier clockNanos;
    private final long snapshotBytes;
    private final Runnable replaced;

    private @Nullable HostCursor supplier;
    private long generation;
    private long heardNanos;
    private long patienceNanos = FIRST_PATIENCE_NANOS;
    private boolean replacing;

    /** The step runs when a new snapshot is committed. */
    LogCompaction(
            StoredLog log,
            Collection<HostCursor> hosts,
            LongSupplier clockNanos,
            long snapshotBytes,
            Runnable replaced) {
        this.log = log;
        this.hosts = hosts;
        this.clockNanos = clockNanos;
        this.snapshotBytes = snapshotBytes;
        this.replaced = replaced;
        generation = log.snapshot().map(StoredSnapshot::getGeneration).orElse(0L);
    }

    /** A large state is saved less often, so that snapshots never write more than the entries do. */
    private long intervalBytes() {
        return Math.max(
                snapshotBytes, log.snapshot().map(StoredSnapshot::getBytes).orElse(0L));
    }

    /** Why no more entries can be taken. */
    Optional<String> obstacle() {
        return log.obstacle().or(() -> log.snapshot()
                .filter(it ->
                        log.index.weight(it.getIndex(), log.index.lastIndex()) > 2 * intervalBytes() + OVERRUN_BYTES)
                .map(unused -> "its log is full, and no host has supplied a snapshot; see the hosts' logs"));
    }

    long slowestIndex() {
        long slowest = log.index.lastIndex();
        for (HostCursor host : hosts) {
            if (host.nextIndex > 0) {
                slowest = Math.min(slowest, host.appliedIndex);
            }
        }
        return slowest;
    }

    /** Due when a host has joined, left or applied more, and now and then. */
    void review() {
        if (!log.hasState()) {
            trimStateless();
            return;
        }
        long now = clockNanos.getAsLong();
        if (supplier != null && now - heardNanos > patienceNanos) {
            // Its callback may be stuck, or the state may just take this long to write.
            patienceNanos *= 2;
            abandon(supplier, generation);
        } else if (supplier != null && !supplier.joined) {
            abandon(supplier, generation);
        }
        if (supplier == null && !replacing && log.obstacle().isEmpty()) {
            hosts.stream()
                    .filter(it -> canSupply(it, now))
                    .max(Comparator.comparingLong(it -> it.appliedIndex))
                    .ifPresent(host -> {
                        supplier = host;
                        generation++;
                        ask(host, 0);
                    });
        }
    }

    private void trimStateless() {
        long last = log.index.lastIndex();
        if (!log.isTrimming() && log.index.weight(0, last) > STATELESS_BYTES + STATELESS_BYTES / 4) {
            long through = Math.min(slowestIndex(), log.index.indexBefore(last, STATELESS_BYTES));
            if (through > log.index.trimmedIndex()) {
                log.trim(through, Optional.empty(), () -> {});
            }
        }
    }

    /** Any host can supply the first snapshot, with which all hosts then begin. */
    private boolean canSupply(HostCursor host, long nowNanos) {
        return host.joined
                && nowNanos - host.excusedUntilNanos.orElse(nowNanos) >= 0
                && log.snapshot()
                        .map(it -> !host.installing
                                && log.index.weight(it.getIndex(), host.appliedIndex) >= intervalBytes())
                        .orElse(true);
    }

    private void ask(HostCursor host, int number) {
        heardNanos = clockNanos.getAsLong();
        host.tell(LogReply.newBuilder()
                .setSupply(SnapshotChunk.newBuilder().setGeneration(generation).setNumber(number)));
    }

    void abandon(HostCursor host, long attempt) {
        if (host.equals(supplier) && attempt == generation) {
            supplier = null;
            host.excusedUntilNanos = OptionalLong.of(clockNanos.getAsLong() + EXCUSE_NANOS);
            log.removeChunks(generation);
        }
    }

    void take(HostCursor host, LogRequest.Upload upload) {
        SnapshotChunk chunk = upload.getChunk();
        if (!host.equals(supplier) || chunk.getGeneration() != generation) {
            return;
        }
        if (chunk.getData().size() < CoordinationRecords.CHUNK_BYTES) {
            log.putChunk(chunk, () -> {});
            replace(upload.getSnapshot());
            return;
        }
        log.putChunk(chunk, () -> {
            if (host.equals(supplier) && chunk.getGeneration() == generation) {
                ask(host, chunk.getNumber() + 1);
            }
        });
    }

    /** The entries since the snapshot before stay, so that a host that is away for a moment needs no snapshot. */
    private void replace(StoredSnapshot supplied) {
        supplier = null;
        replacing = true;
        patienceNanos = FIRST_PATIENCE_NANOS;
        StoredSnapshot next = log.snapshot().isPresent()
                ? supplied
                : supplied.toBuilder().setIndex(log.index.lastIndex()).build();
        long unneeded = Math.min(log.snapshot().orElse(next).getIndex(), slowestIndex());
        long through = Math.max(unneeded, log.index.indexBefore(next.getIndex(), RETAINED_INTERVALS * intervalBytes()));
        log.trim(through, Optional.of(next), () -> {
            replacing = false;
            replaced.run();
        });
    }
}
