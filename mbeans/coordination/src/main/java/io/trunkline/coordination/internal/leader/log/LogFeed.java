package io.trunkline.coordination.internal.leader.log;

import com.google.protobuf.UnsafeByteOperations;
import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.OrderedEntry;
import io.trunkline.coordination.internal.wire.CoordinationProto.SnapshotChunk;
import io.trunkline.journal.spi.DamagedJournalException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

/** Sends one log to its hosts, each at its own pace: as entries are committed, or from the journal, or beginning with the snapshot. */
final class LogFeed {
    private static final System.Logger LOG = System.getLogger(LogFeed.class.getName());

    /** What a host may have been sent and not have applied. */
    private static final long WINDOW_BYTES = 4 << 20;

    /** In a log without state, how far any host may be ahead of the slowest. This holds the senders back. */
    private static final long LEAD_BYTES = LogCompaction.STATELESS_BYTES / 2;

    private final LogThrottle warnings = new LogThrottle(Duration.ofMinutes(1));
    private final StoredLog log;
    private final LongSupplier slowestIndex;
    private final BiConsumer<HostCursor, String> end;

    /** It calls {@code end} for a host that cannot go on. */
    LogFeed(StoredLog log, LongSupplier slowestIndex, BiConsumer<HostCursor, String> end) {
        this.log = log;
        this.slowestIndex = slowestIndex;
        this.end = end;
    }

    /** The weight of trimmed entries is not known. */
    private boolean hasRoom(HostCursor host, long index) {
        return host.appliedIndex >= log.index.trimmedIndex()
                && log.index.weight(host.appliedIndex, index - 1) < WINDOW_BYTES
                && (log.hasState() || log.index.weight(slowestIndex.getAsLong(), index - 1) < LEAD_BYTES);
    }

    private static boolean isIdle(HostCursor host) {
        return host.joined && !host.reading && !host.installing;
    }

    /** Sends the entry that has just been committed, if the host is waiting for it. Returns whether it was. */
    boolean push(HostCursor host, OrderedEntry entry) {
        long index = log.index.lastIndex();
        if (!isIdle(host) || host.nextIndex != index || !hasRoom(host, index)) {
            return false;
        }
        send(host, LogReply.Entries.newBuilder().addEntries(entry));
        return true;
    }

    private static void send(HostCursor host, LogReply.Entries.Builder entries) {
        for (int i = 0; i < entries.getEntriesCount(); i++) {
            if (entries.getEntries(i).getSender() == host.id) {
                entries.setEntries(i, entries.getEntries(i).toBuilder().clearBody());
            }
        }
        entries.setFirstIndex(host.nextIndex);
        host.nextIndex += entries.getEntriesCount();
        host.tell(LogReply.newBuilder().setEntries(entries));
    }

    /** Sends what the host lacks, as far as it has room. */
    void catchUp(HostCursor host) {
        if (!isIdle(host)) {
            return;
        }
        if (host.nextIndex <= log.index.trimmedIndex()) {
            if (log.hasState()) {
                offerSnapshot(host);
            } else {
                end.accept(
                        host,
                        "it has missed messages that the log no longer has; give it getState and setState, so that it can catch up");
            }
            return;
        }
        long last = host.nextIndex - 1;
        while (last < log.index.lastIndex() && hasRoom(host, last + 1)) {
            last++;
        }
        if (last >= host.nextIndex) {
            host.reading = true;
            log.readEntries(
                    host.nextIndex, last, bodies -> sendRead(host, bodies), failure -> readFailed(host, failure));
        }
    }

    private void sendRead(HostCursor host, List<Optional<byte[]>> bodies) {
        host.reading = false;
        if (host.joined && host.nextIndex > log.index.trimmedIndex()) {
            if (bodies.contains(Optional.empty())) {
                unreadable(host, "an entry is missing");
                return;
            }
            LogReply.Entries.Builder entries = LogReply.Entries.newBuilder();
            bodies.forEach(body -> entries.addEntries(
                    log.index.entry(host.nextIndex + entries.getEntriesCount(), body.orElseThrow())));
            send(host, entries);
        }
        catchUp(host);
    }

    /** Unless the record is damaged, the next tick tries again. */
    private void readFailed(HostCursor host, Throwable failure) {
        host.reading = false;
        if (failure instanceof DamagedJournalException) {
            unreadable(host, String.valueOf(failure.getMessage()));
        } else if (warnings.admits(log.id)) {
            LOG.log(
                    Level.WARNING,
                    () -> "the log of the " + CoordinationNames.label(log.key()) + " cannot be read for now: "
                            + failure);
        }
    }

    private void unreadable(HostCursor host, String why) {
        end.accept(
                host, "the only voter cannot read its log (" + why + "); 'trunkline state forget' lets it begin again");
    }

    private void offerSnapshot(HostCursor host) {
        log.snapshot().ifPresent(snapshot -> {
            host.installing = true;
            host.appliedIndex = snapshot.getIndex();
            host.nextIndex = snapshot.getIndex() + 1;
            long covered =
                    log.index.firstSequenceAfter(host.id, snapshot.getIndex()).orElse(host.committedSequence + 1) - 1;
            host.tell(LogReply.newBuilder()
                    .setOffer(LogReply.Offer.newBuilder().setSnapshot(snapshot).setCoveredSequence(covered)));
        });
    }

    /** If the snapshot has been replaced meanwhile, the host is offered the new one. */
    void sendChunk(HostCursor host, SnapshotChunk wanted) {
        log.readChunk(
                wanted,
                data -> {
                    if (data.isPresent()) {
                        host.tell(LogReply.newBuilder()
                                .setChunk(wanted.toBuilder().setData(UnsafeByteOperations.unsafeWrap(data.get()))));
                    } else if (log.snapshot()
                            .filter(it -> it.getGeneration() == wanted.getGeneration())
                            .isPresent()) {
                        unreadable(host, "a part of its snapshot is missing");
                    } else {
                        offerSnapshot(host);
                    }
                },
                failure -> {
                    host.installing = false;
                    host.nextIndex = 0;
                    readFailed(host, failure);
                });
    }
}
