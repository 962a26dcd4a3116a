package io.trunkline.coordination.internal.host;

import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.base.spi.threads.SerialExecutor;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogRequest;
import io.trunkline.coordination.internal.wire.CoordinationProto.SnapshotChunk;
import io.trunkline.coordination.internal.wire.CoordinationProto.StoredSnapshot;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The snapshots that one host is sending and fetching over its present connection. Its host's lock guards it. */
final class HostTransfers {
    private static final System.Logger LOG = System.getLogger(HostTransfers.class.getName());

    private final String label;
    private final Path spool;
    private final Executor disk;
    private final LogThrottle warnings = new LogThrottle(Duration.ofMinutes(1));
    private @Nullable SnapshotSender sender;
    private @Nullable SnapshotFetcher fetcher;
    private volatile String problem = "";

    HostTransfers(String label, Path spool, Executor workers) {
        this.label = label;
        this.spool = spool;
        disk = new SerialExecutor(workers);
    }

    /** Why it cannot fetch its snapshot, or nothing. */
    String problem() {
        return problem;
    }

    private String warn(IOException cause) {
        String reason = "it cannot keep a snapshot in " + spool + " (" + cause + "); make room there";
        if (warnings.admits(label)) {
            LOG.log(Level.WARNING, () -> "the " + label + " tries again later, because " + reason);
        }
        return reason;
    }

    /** The first chunk is asked of a new sender, which goes to {@code taker}. */
    void supply(SnapshotChunk wanted, Consumer<LogRequest.Builder> leader, Consumer<SnapshotSender> taker) {
        if (wanted.getNumber() == 0) {
            Optional.ofNullable(sender).ifPresent(SnapshotSender::close);
            sender = new SnapshotSender(wanted.getGeneration(), leader, disk, this::warn);
            taker.accept(sender);
        } else if (sender != null) {
            sender.send(wanted.getNumber());
        }
    }

    void fetch(
            StoredSnapshot snapshot,
            Consumer<LogRequest.Builder> leader,
            BiConsumer<SnapshotFetcher, SnapshotFile> fetched) {
        Optional.ofNullable(fetcher).ifPresent(SnapshotFetcher::close);
        fetcher = new SnapshotFetcher(
                snapshot.getGeneration(), spool, leader, disk, cause -> problem = warn(cause), fetched);
        fetcher.begin();
    }

    void take(SnapshotChunk chunk) {
        Optional.ofNullable(fetcher).ifPresent(it -> it.take(chunk));
    }

    /** Returns false if the fetcher has been given up. */
    boolean finish(SnapshotFetcher done) {
        if (!done.equals(fetcher)) {
            return false;
        }
        fetcher = null;
        problem = "";
        return true;
    }

    void abandon() {
        Optional.ofNullable(sender).ifPresent(SnapshotSender::close);
        Optional.ofNullable(fetcher).ifPresent(SnapshotFetcher::close);
        sender = null;
        fetcher = null;
        problem = "";
    }
}
