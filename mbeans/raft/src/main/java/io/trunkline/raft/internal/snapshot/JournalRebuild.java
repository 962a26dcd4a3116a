package io.trunkline.raft.internal.snapshot;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.raft.internal.fitness.VoterReport;
import io.trunkline.raft.internal.log.Abstention;
import io.trunkline.raft.internal.log.AppliedPosition;
import io.trunkline.raft.internal.log.LogSegmentFile.Name;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.state.ReplicaJournal;
import io.trunkline.raft.internal.time.ResettableDeadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a damaged journal by a copy of a sound voter's. The voter keeps its log, term and vote, so it forgets nothing,
 * and the damaged journal stays until the copy is on disk and checked. One thread calls.
 */
public final class JournalRebuild implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(JournalRebuild.class.getName());
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(3);

    private record Fetched(ReplicaFiles files, String source, boolean sourceLeads, AppliedPosition position) {}

    private final ExecutorService fetcher = Executors.newSingleThreadExecutor(
            DaemonThreads.named("trunkline-replication-rebuild", JournalRebuild.class));
    private final ResettableDeadline retry;
    private @Nullable CompletableFuture<Fetched> fetching;
    private volatile String progress = "";

    public JournalRebuild(LongSupplier clockNanos) {
        retry = new ResettableDeadline(clockNanos);
    }

    /** What it does or waits for. */
    public String progress() {
        return progress;
    }

    /** Due each tick while the journal is damaged. Returns whether a copy is ready to {@link #install}. */
    public boolean advance(ReplicaFiles files, List<VoterReport> others, String leader) {
        if (fetching == null && retry.hasPassed()) {
            progress = "it waits for a voter with a sound journal, from which to rebuild it";
            others.stream()
                    .filter(it -> !it.damaged())
                    .max(Comparator.comparing((VoterReport it) -> it.id().equals(leader))
                            .thenComparing(VoterReport::lastEntry))
                    .ifPresent(source -> fetch(files, source.id(), source.id().equals(leader)));
        }
        if (fetching == null || !fetching.isDone()) {
            return false;
        }
        try {
            Fetched copy = fetching.join();
            if (!copy.sourceLeads() && !connectsToLog(copy)) {
                throw new IOException(AddressBook.find(copy.source()).name() + " is too far behind");
            }
            return true;
        } catch (IOException | CompletionException e) {
            fetching = null;
            retry.setIn(RETRY_PAUSE);
            progress = "rebuilding it has failed, and is tried again: " + e.getMessage();
            LOG.log(Level.WARNING, () -> "the replica's journal is damaged, and " + progress);
            return false;
        }
    }

    private void fetch(ReplicaFiles files, String source, boolean leads) {
        progress = "it is being rebuilt from " + AddressBook.find(source).name();
        fetching = CompletableFuture.supplyAsync(
                () -> {
                    try {
                        SnapshotTransfer.download(files.group(), source, place(files), () -> true);
                        AppliedPosition position = ReplicaJournal.check(place(files), UUID.fromString(files.group()));
                        return new Fetched(files, source, leads, position);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e.getMessage(), e);
                    }
                },
                fetcher);
    }

    private static Path place(ReplicaFiles files) {
        return files.directory().resolve("rebuild");
    }

    /** Whether this voter's log has every entry after the copy. */
    private static boolean connectsToLog(Fetched copy) throws IOException {
        List<Name> segments = Name.list(copy.files().log());
        return !segments.isEmpty() && segments.get(0).first() <= copy.position().index() + 1;
    }

    /** Due once the replica has stopped. */
    public void install() throws IOException {
        Fetched copy = requireNonNull(fetching).join();
        fetching = null;
        ReplicaFiles files = copy.files();
        if (!connectsToLog(copy)) {
            if (!copy.sourceLeads()) {
                throw new IOException("the log was cut while the journal was being rebuilt");
            }
            // The leader has what was committed in between.
            Abstention.begin(files);
        }
        // The entries that the copy skips may have changed the voters.
        Path configuration = place(files).resolve(ReplicaFiles.CONFIGURATION);
        if (indexOf(configuration) > indexOf(files.configuration())) {
            DurableFiles.copy(configuration, files.configuration());
        }
        ReplicaJournal.stage(place(files), files.directory());
        LOG.log(
                Level.INFO,
                () -> "this replica has rebuilt its journal from "
                        + AddressBook.find(copy.source()).name() + ", and goes on after index "
                        + copy.position().index());
    }

    private static long indexOf(Path configuration) throws IOException {
        try {
            return Files.exists(configuration)
                    ? LogEntryProto.parseFrom(Files.readAllBytes(configuration)).getIndex()
                    : -1;
        } catch (InvalidProtocolBufferException e) {
            return -1;
        }
    }

    /** Forgets a copy that is no longer needed, once its download has ended. */
    public void discard(ReplicaFiles files) throws IOException {
        if (fetching != null && fetching.isDone()) {
            fetching = null;
            deleteLeftover(files);
        }
    }

    public void deleteLeftover(ReplicaFiles files) throws IOException {
        if (fetching == null) {
            FileUtils.deleteFully(place(files));
        }
    }

    @Override
    public void close() {
        fetcher.shutdownNow();
    }
}
