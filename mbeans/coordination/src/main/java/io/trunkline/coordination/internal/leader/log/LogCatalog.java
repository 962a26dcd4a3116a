package io.trunkline.coordination.internal.leader.log;

import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.leader.context.ConnectedNode;
import io.trunkline.coordination.internal.leader.context.LeaderJournal;
import io.trunkline.coordination.internal.leader.context.TooEarlyException;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogDefinition;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKey;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogRequest;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogSummary;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** All logs, by name, and which of them each host follows. */
public final class LogCatalog {
    private final LeaderJournal journal;
    private final LongSupplier clockNanos;
    private final long snapshotBytes;
    private final SecureRandom random = new SecureRandom();
    private final Map<LogKey, HostedLog> logs = new LinkedHashMap<>();
    private final Map<Long, HostedLog> byHost = new HashMap<>();

    /** Loads the logs, and so blocks. */
    public LogCatalog(LeaderJournal journal, LongSupplier clockNanos, long snapshotBytes) throws IOException {
        this.journal = journal;
        this.clockNanos = clockNanos;
        this.snapshotBytes = snapshotBytes;
        for (var found : CoordinationRecords.readAll(journal.journal(), CoordinationRecords.LOGS)
                .entrySet()) {
            add(StoredLog.load(journal, found.getKey(), LogDefinition.parseFrom(found.getValue())))
                    .expectHosts();
        }
    }

    private HostedLog add(StoredLog stored) {
        var log = new HostedLog(stored, clockNanos, snapshotBytes, byHost::remove);
        logs.put(stored.key(), log);
        return log;
    }

    public void take(ConnectedNode node, long host, LogRequest request) {
        if (request.hasJoin()) {
            join(new HostCursor(node, host), request.getJoin());
            return;
        }
        HostedLog log = byHost.get(host);
        if (log != null) {
            log.take(host, request);
        }
    }

    private void join(HostCursor host, LogRequest.Join join) {
        HostedLog log = logs.get(join.getKey());
        if (join.getLogId() != 0 && (log == null || log.id() != join.getLogId())) {
            host.tell(LogReply.newBuilder().setEnded("its state was forgotten while this node was out of reach"));
            return;
        }
        if (log == null) {
            log = add(StoredLog.create(journal, random.nextLong(1, CoordinationRecords.LOG_ID_BOUND), join.getKey()));
        }
        byHost.put(host.id, log);
        log.join(host, join);
    }

    public void disconnected(ConnectedNode node) {
        logs.values().forEach(it -> it.disconnected(node));
    }

    /** Due about once a second. */
    public void tick() {
        logs.values().forEach(HostedLog::tick);
    }

    public List<LogSummary> summaries() {
        return logs.values().stream()
                .map(HostedLog::summary)
                .sorted(Comparator.comparing(it -> CoordinationNames.label(it.getKey())))
                .toList();
    }

    /** The step runs once the log is gone for good. */
    public void forget(LogKey key, Runnable forgotten) {
        HostedLog log = logs.get(key);
        if (log == null) {
            throw new IllegalArgumentException(
                    "the voters store no " + CoordinationNames.label(key) + "; see 'trunkline state list'");
        }
        List<String> hosts = log.summary().getHostsList();
        if (!hosts.isEmpty()) {
            throw new IllegalStateException("the " + CoordinationNames.label(key) + " is open on "
                    + String.join(", ", hosts) + "; undeploy it there first");
        }
        if (log.mayHaveHostsComing()) {
            throw new TooEarlyException("a host of the " + CoordinationNames.label(key) + " may be reconnecting");
        }
        logs.remove(key);
        log.delete(forgotten);
    }
}
