package io.trunkline.raft.internal.snapshot;

import com.google.protobuf.UnsafeByteOperations;
import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.files.PrivateFiles;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.raft.internal.log.AppliedPosition;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.rpc.PeerChannel;
import io.trunkline.raft.internal.rpc.VoterCalls;
import io.trunkline.raft.internal.state.ReplicaJournal;
import io.trunkline.raft.internal.wire.ReplicationProto.Chunk;
import io.trunkline.raft.internal.wire.ReplicationProto.ChunkRequest;
import io.trunkline.raft.internal.wire.ReplicationProto.SnapshotOffer;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;

/** Copies of this journal for a voter that the log no longer reaches, or that is damaged. It pulls one while writes go on. */
public final class SnapshotTransfer implements Closeable {
    private static final System.Logger LOG = System.getLogger(SnapshotTransfer.class.getName());
    private static final int CHUNK_BYTES = 1 << 20;
    private static final int MOST_TAKERS = 4;
    private static final Duration CHUNK_PATIENCE = Duration.ofSeconds(15);
    private static final Duration COPY_PATIENCE = Duration.ofHours(1);
    /** How long after its last chunk a copy and the log after it are kept, so that the voter can go on from there. */
    private static final long KEPT_NANOS = TimeUnit.SECONDS.toNanos(20);

    private record Offered(SnapshotOffer copy, AtomicLong usedAtNanos, AtomicInteger takers) {}

    private final Path scratch;
    private final ReplicaJournal replicaJournal;
    private final ReplicaFiles replica;
    private final Predicate<String> isLeader;
    private final LongSupplier clockNanos;
    private final Map<Long, Offered> offered = new ConcurrentHashMap<>();
    private final AtomicInteger copying = new AtomicInteger();
    private final AtomicLong lastNumber = new AtomicLong();
    private final ExecutorService fetcher = Executors.newSingleThreadExecutor(
            DaemonThreads.named("trunkline-replication-snapshot", SnapshotTransfer.class));

    public SnapshotTransfer(
            ReplicaFiles replica, ReplicaJournal replicaJournal, Predicate<String> isLeader, LongSupplier clockNanos)
            throws IOException {
        this.replica = replica;
        this.scratch = replica.directory().resolve("snapshots");
        this.replicaJournal = replicaJournal;
        this.isLeader = isLeader;
        this.clockNanos = clockNanos;
        FileUtils.deleteFully(scratch);
    }

    public boolean isServing() {
        return copying.get() > 0 || !offered.isEmpty();
    }

    /** The log after a copy that is on offer is all there, so that one will do. A voter that keeps failing must let it lapse. */
    public synchronized SnapshotOffer prepare() throws IOException {
        Offered offer = offered.values().stream().findAny().orElse(null);
        if (offer != null) {
            if (offer.takers().incrementAndGet() > MOST_TAKERS) {
                throw new IOException("the snapshot has been fetched too often; a new one is made shortly");
            }
            offer.usedAtNanos().set(clockNanos.getAsLong());
            return offer.copy();
        }
        long number = lastNumber.incrementAndGet();
        Path directory = place(number);
        copying.incrementAndGet();
        try {
            replicaJournal.journal().backup(directory);
            if (Files.exists(replica.configuration())) {
                Files.copy(replica.configuration(), directory.resolve(ReplicaFiles.CONFIGURATION));
            }
            Map<String, Long> sizes = new TreeMap<>();
            try (Stream<Path> files = Files.list(directory)) {
                files.forEach(file ->
                        sizes.put(file.getFileName().toString(), file.toFile().length()));
            }
            var copy = SnapshotOffer.newBuilder()
                    .setNumber(number)
                    .putAllFileSizes(sizes)
                    .build();
            offered.put(number, new Offered(copy, new AtomicLong(clockNanos.getAsLong()), new AtomicInteger(1)));
            return copy;
        } catch (IOException e) {
            FileUtils.deleteFully(directory);
            throw e;
        } finally {
            copying.decrementAndGet();
        }
    }

    private Path place(long number) {
        return scratch.resolve("copy-" + number);
    }

    public Chunk read(ChunkRequest request) throws IOException {
        Offered offer = offered.get(request.getOffer());
        if (offer == null || !offer.copy().containsFileSizes(request.getFile())) {
            throw new IOException("the snapshot is no longer on offer");
        }
        offer.usedAtNanos().set(clockNanos.getAsLong());
        try (InputStream in = Files.newInputStream(place(request.getOffer()).resolve(request.getFile()))) {
            in.skipNBytes(request.getOffset());
            return Chunk.newBuilder()
                    .setContent(UnsafeByteOperations.unsafeWrap(in.readNBytes(CHUNK_BYTES)))
                    .build();
        }
    }

    /** Deletes the copies that nobody has read from lately. */
    public void sweep() throws IOException {
        for (Offered offer : List.copyOf(offered.values())) {
            if (clockNanos.getAsLong() - offer.usedAtNanos().get() > KEPT_NANOS) {
                offered.remove(offer.copy().getNumber());
                FileUtils.deleteFully(place(offer.copy().getNumber()));
            }
        }
    }

    /** Completes with where the replica then stands, or with nothing if it was no further back than the copy. */
    public CompletableFuture<Optional<AppliedPosition>> fetch(String leader) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return install(leader);
                    } catch (IOException e) {
                        // Ratis asks again at once, and each attempt has the leader make a copy.
                        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(2));
                        throw new UncheckedIOException(e);
                    }
                },
                fetcher);
    }

    /** Fetches and syncs a copy of a voter's journal, and returns its size. A failure leaves nothing behind. */
    static long download(String group, String source, Path target, BooleanSupplier wanted) throws IOException {
        FileUtils.deleteFully(target);
        PrivateFiles.directory(target);
        try (var channel = new PeerChannel(group, source)) {
            SnapshotOffer copy = channel.call(VoterCalls.COPY, VoterCalls.EMPTY, COPY_PATIENCE, wanted);
            long bytes = copy.getFileSizesMap().values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
            // Some file systems report no size.
            if (target.toFile().getTotalSpace() > 0 && target.toFile().getUsableSpace() < bytes) {
                throw new IOException("a copy of the journal needs " + bytes + " bytes in " + target + "; make room");
            }
            for (Map.Entry<String, Long> file : copy.getFileSizesMap().entrySet()) {
                if (!file.getKey().matches("\\w[\\w.-]*")) {
                    throw new IOException("the snapshot has a file with an unusable name");
                }
                try (var out =
                        new FileOutputStream(target.resolve(file.getKey()).toFile())) {
                    for (long offset = 0; offset < file.getValue(); offset += CHUNK_BYTES) {
                        var request = ChunkRequest.newBuilder()
                                .setOffer(copy.getNumber())
                                .setFile(file.getKey())
                                .setOffset(offset)
                                .build();
                        channel.call(VoterCalls.CHUNK, request, CHUNK_PATIENCE, () -> true)
                                .getContent()
                                .writeTo(out);
                    }
                    out.getFD().sync();
                }
            }
            DurableFiles.syncDirectory(target);
            return bytes;
        } catch (IOException e) {
            FileUtils.deleteFully(target);
            throw e;
        }
    }

    private Optional<AppliedPosition> install(String leader) throws IOException {
        Path incoming = scratch.resolve("incoming");
        long bytes = download(replica.group(), leader, incoming, () -> isLeader.test(leader));
        Optional<AppliedPosition> installed;
        try {
            installed = replicaJournal.install(incoming);
        } finally {
            FileUtils.deleteFully(incoming);
        }
        installed.ifPresent(position -> LOG.log(
                Level.INFO,
                () -> "this replica has installed a snapshot of " + bytes + " bytes from "
                        + AddressBook.find(leader).name() + ", and goes on after index " + position.index()));
        return installed;
    }

    @Override
    public void close() {
        fetcher.shutdownNow();
    }
}
