package io.trunkline.coordination.internal.leader.log;

import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.leader.context.ConnectedNode;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogRequest;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogSummary;
import io.trunkline.coordination.internal.wire.CoordinationProto.OrderedEntry;
import io.trunkline.coordination.internal.wire.CoordinationProto.StoredSnapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** One log and its hosts. It takes each host's entries once and in their order, however often they are sent. */
final class HostedLog {
    /** How long a host that has lost its connection takes to come back. */
    private static final int RETURN_TICKS = 2;

    private final StoredLog log;
    private final LongConsumer left;
    private final Map<Long, HostCursor> hosts = new LinkedHashMap<>();
    private final LogCompaction compaction;
    private final LogFeed feed;
    private int ticksUntilSettled;

    /** It tells {@code left} the id of each host that goes. */
    HostedLog(StoredLog log, LongSupplier clockNanos, long snapshotBytes, LongConsumer left) {
        this.log = log;
        this.left = left;
        compaction = new LogCompaction(log, hosts.values(), clockNanos, snapshotBytes, this::catchUpAll);
        feed = new LogFeed(log, compaction::slowestIndex, this::end);
    }

    long id() {
        return log.id;
    }

    /** The answer waits for a commit, so that all that the host sent over an earlier connection is in the index by then. */
    void join(HostCursor host, LogRequest.Join join) {
        if (join.getHasState() && !log.hasState()) {
            List.copyOf(hosts.values())
                    .forEach(
                            it -> end(
                                    it,
                                    "it has no state here, and a host with state has joined; deploy the same version on every node"));
            log.requireState();
        }
        hosts.put(host.id, host);
        if (log.hasState() && !join.getHasState()) {
            end(
                    host,
                    "it has no state here, and the voters store one; deploy the version with getState and setState, or use 'trunkline state forget'");
            return;
        }
        log.afterCommit(() -> {
            if (host.equals(hosts.get(host.id))) {
                admit(host, join);
            }
        });
    }

    private void admit(HostCursor host, LogRequest.Join join) {
        OptionalLong last = log.index.lastSequence(host.id);
        if (last.isEmpty()
                && join.getSentSequence() > join.getCommittedSequence()
                && join.getNextIndex() <= log.index.forgottenIndex()) {
            end(host, "it was out of reach for so long that the leader cannot tell which of its messages were stored");
            return;
        }
        if (join.getNextIndex() > log.index.lastIndex() + 1) {
            end(
                    host,
                    "the voters' log ends before what this host has applied; it may have been restored from an older copy");
            return;
        }
        host.committedSequence = last.orElse(join.getCommittedSequence());
        host.appendedSequence = host.committedSequence;
        boolean beginsAtEnd = join.getNextIndex() == 0 && !log.hasState();
        host.nextIndex = beginsAtEnd ? log.index.lastIndex() + 1 : join.getNextIndex();
        host.appliedIndex = beginsAtEnd ? log.index.lastIndex() : join.getAppliedIndex();
        host.joined = true;
        host.tell(LogReply.newBuilder()
                .setJoined(LogReply.Joined.newBuilder().setLogId(log.id).setLastIndex(log.index.lastIndex())));
        feed.catchUp(host);
        compaction.review();
    }

    void take(long id, LogRequest request) {
        HostCursor host = Objects.requireNonNull(hosts.get(id));
        switch (request.getRequestCase()) {
            case APPEND -> append(host, request.getAppend());
            case APPLIED -> applied(host, request.getApplied());
            case FETCH -> feed.sendChunk(host, request.getFetch());
            case UPLOAD -> compaction.take(host, request.getUpload());
            case DECLINE -> compaction.abandon(host, request.getDecline());
            default -> remove(host);
        }
    }

    /** An entry out of turn follows one that was dropped, or repeats one that was taken. */
    private void append(HostCursor sender, OrderedEntry entry) {
        if (entry.getSequence() != sender.appendedSequence + 1) {
            return;
        }
        Optional<String> obstacle = compaction.obstacle();
        if (obstacle.isPresent()) {
            sender.tell(LogReply.newBuilder().setStalled(obstacle.get()));
            return;
        }
        sender.appendedSequence++;
        log.append(entry, () -> {
            sender.committedSequence = entry.getSequence();
            for (HostCursor host : hosts.values()) {
                if (!feed.push(host, entry) && host.equals(sender)) {
                    sender.tell(LogReply.newBuilder());
                }
            }
        });
    }

    /** What a host reports before it has installed the snapshot that it was offered says nothing new. */
    private void applied(HostCursor host, long index) {
        if (index < host.appliedIndex) {
            return;
        }
        host.appliedIndex = index;
        host.installing = false;
        if (log.hasState()) {
            feed.catchUp(host);
        } else {
            catchUpAll();
        }
        compaction.review();
    }

    private void catchUpAll() {
        List.copyOf(hosts.values()).forEach(feed::catchUp);
    }

    /** Due about once a second. */
    void tick() {
        ticksUntilSettled = Math.max(0, ticksUntilSettled - 1);
        catchUpAll();
        compaction.review();
    }

    private void end(HostCursor host, String reason) {
        host.tell(LogReply.newBuilder().setEnded(reason));
        remove(host);
    }

    private void remove(HostCursor host) {
        host.joined = false;
        if (hosts.remove(host.id, host)) {
            left.accept(host.id);
            catchUpAll();
            compaction.review();
        }
    }

    void disconnected(ConnectedNode node) {
        List<HostCursor> gone =
                hosts.values().stream().filter(it -> it.node.equals(node)).toList();
        gone.forEach(it -> it.joined = false);
        gone.forEach(this::remove);
        if (!gone.isEmpty()) {
            expectHosts();
        }
    }

    void expectHosts() {
        ticksUntilSettled = RETURN_TICKS;
    }

    boolean mayHaveHostsComing() {
        return ticksUntilSettled > 0;
    }

    void delete(Runnable committed) {
        log.delete(committed);
    }

    LogSummary summary() {
        long last = log.index.lastIndex();
        return LogSummary.newBuilder()
                .setKey(log.key())
                .addAllHosts(hosts.values().stream()
                        .map(it -> it.node.name())
                        .distinct()
                        .sorted()
                        .toList())
                .setLastIndex(last)
                .setLogBytes(
                        log.index.weight(0, last) - (last - log.index.trimmedIndex()) * CoordinationRecords.weight(0))
                .setSnapshotBytes(log.snapshot().map(StoredSnapshot::getBytes).orElse(0L))
                .build();
    }
}
