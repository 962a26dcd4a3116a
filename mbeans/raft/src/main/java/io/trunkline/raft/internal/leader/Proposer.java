package io.trunkline.raft.internal.leader;

import static java.util.Objects.requireNonNullElse;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.raft.internal.fitness.StallTimer.Progress;
import io.trunkline.raft.internal.state.BatchEntry;
import io.trunkline.raft.spi.RatisSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * The journal of a leader during one epoch. A commit completes when a majority has synced it and this replica has applied it. One whose fate is
 * unknown does not complete until the leader's clients have been disconnected, and this is {@link #abandon}ed. Nor does a
 * read that has failed, if another voter could answer it: a store would give the event up, on all replicas.
 */
public final class Proposer implements Journal {
    private static final int PIECES_PER_ENTRY = RatisSettings.ENTRY_BYTES / RatisSettings.PIECE_BYTES;

    private record Waiting(Changes changes, long bytes, CompletableFuture<Void> done) {}

    private final RaftServer server;
    private final RaftGroupId group;
    private final Journal replica;
    private final BooleanSupplier alone;
    private final Supplier<Optional<String>> shortage;
    private final ClientId client = ClientId.randomId();
    private final long epoch = new SecureRandom().nextLong();
    private final BlockingQueue<Waiting> waiting = new LinkedBlockingQueue<>();
    /** Guarded by itself. */
    private final Deque<CompletableFuture<Void>> unfinished = new ArrayDeque<>();

    /** In pieces, of which a whole entry takes several. */
    private final Semaphore room = new Semaphore(RatisSettings.ENTRIES_IN_FLIGHT * PIECES_PER_ENTRY);

    private final Thread thread = DaemonThreads.vital("trunkline-replication-proposer", Proposer.class)
            .newThread(this::run);
    private volatile String failure = "";
    private volatile boolean abandoned;
    private volatile String readFailure = "";
    private volatile boolean serving;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicLong entriesSubmitted = new AtomicLong();
    private final AtomicLong entriesCommitted = new AtomicLong();
    private final AtomicLong readsAsked = new AtomicLong();
    private final AtomicLong readsAnswered = new AtomicLong();

    /** The {@code shortage} says why the voters have no room for events. */
    public Proposer(
            RaftServer server,
            RaftGroupId group,
            Journal replica,
            BooleanSupplier alone,
            Supplier<Optional<String>> shortage) {
        this.alone = alone;
        this.shortage = shortage;
        this.server = server;
        this.group = group;
        this.replica = replica;
    }

    /** Completes once the replica has been given all that earlier leaders committed. No entry of theirs counts after that. */
    CompletableFuture<Void> begin() {
        var begun = new CompletableFuture<Void>();
        room.acquireUninterruptibly();
        submit(ByteString.EMPTY, true, 1, () -> begun.complete(null));
        thread.start();
        return begun;
    }

    /** Why no more can be committed, or nothing. */
    String problem() {
        return failure;
    }

    /** Why the replica could not be read, or nothing. */
    String readFailure() {
        return readFailure;
    }

    /** The service has loaded its state, and may have clients from now on. */
    void serve() {
        serving = true;
    }

    public Progress commits() {
        return new Progress(entriesCommitted.get(), entriesSubmitted.get());
    }

    public Progress reads() {
        return new Progress(readsAnswered.get(), readsAsked.get());
    }

    @Override
    public CompletableFuture<Void> commit(Changes changes) {
        var done = new CompletableFuture<Void>();
        synchronized (unfinished) {
            while (!unfinished.isEmpty() && unfinished.element().isDone()) {
                unfinished.remove();
            }
            unfinished.add(done);
        }
        if (abandoned) {
            abandon();
        } else {
            waiting.add(new Waiting(changes, BatchEntry.sizeOf(changes), done));
        }
        return done;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void append(Changes changes) {
        if (!changes.list().isEmpty()) {
            commit(changes);
        }
    }

    private void run() {
        try {
            while (failure.isEmpty()) {
                room.acquire(PIECES_PER_ENTRY);
                List<Waiting> batch = new ArrayList<>(List.of(waiting.take()));
                long bytes = batch.get(0).bytes();
                for (Waiting next;
                        (next = waiting.peek()) != null && bytes + next.bytes() <= RatisSettings.ENTRY_BYTES; ) {
                    bytes += next.bytes();
                    batch.add(waiting.remove());
                }
                propose(batch, bytes);
            }
        } catch (InterruptedException e) {
            failure = "the epoch has ended";
        } catch (RuntimeException | OutOfMemoryError e) {
            failure = e.toString();
        }
    }

    private void propose(List<Waiting> batch, long bytes) throws InterruptedException {
        var entries = new EntryWriter(bytes);
        for (Waiting each : batch) {
            BatchEntry.write(each.changes(), entries);
        }
        List<CompletableFuture<Void>> futures =
                batch.stream().map(Waiting::done).toList();
        entries.submit(true, () -> futures.forEach(done -> done.complete(null)));
    }

    /** Copies a batch into one entry, or a large one into pieces, each only when there is room for it. */
    private final class EntryWriter implements BatchEntry.BatchSink {
        private long bytesLeft;
        private int pieces = PIECES_PER_ENTRY;
        private ByteBuffer payload;

        EntryWriter(long bytes) {
            bytesLeft = bytes;
            payload = allocate(bytes <= RatisSettings.ENTRY_BYTES ? bytes : RatisSettings.PIECE_BYTES);
        }

        private ByteBuffer allocate(long bytes) {
            bytesLeft -= bytes;
            return ByteBuffer.allocate((int) bytes);
        }

        @Override
        public void write(byte[] part, int length) throws InterruptedException {
            for (int done = 0; done < length; ) {
                if (!payload.hasRemaining()) {
                    submit(false, () -> {});
                    pieces = 1;
                    room.acquire();
                    payload = allocate(Math.min(bytesLeft, RatisSettings.PIECE_BYTES));
                }
                int fitting = Math.min(length - done, payload.remaining());
                payload.put(part, done, fitting);
                done += fitting;
            }
        }

        void submit(boolean last, Runnable committed) {
            Proposer.this.submit(UnsafeByteOperations.unsafeWrap(payload.flip()), last, pieces, committed);
        }
    }

    /** Ratis appends before it returns, so entries keep their order. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void submit(ByteString payload, boolean last, int pieces, Runnable committed) {
        long number = entriesSubmitted.getAndIncrement();
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(server.getId())
                .setGroupId(group)
                .setCallId(number)
                .setType(RaftClientRequest.writeRequestType())
                .setMessage(Message.valueOf(new BatchEntry(epoch, number, last, payload).encode()))
                .build();
        try {
            server.submitClientRequestAsync(request).whenComplete((reply, thrown) -> {
                if (thrown == null
                        && reply.isSuccess()
                        && reply.getMessage().getContent().equals(BatchEntry.COUNTED.getContent())) {
                    entriesCommitted.incrementAndGet();
                    room.release(pieces);
                    committed.run();
                } else {
                    failure = "an entry was not committed: " + (thrown != null ? thrown : reply.getException());
                }
            });
        } catch (IOException e) {
            failure = e.toString();
        }
    }

    /** Fails every commit, those to come included. */
    void abandon() {
        abandoned = true;
        thread.interrupt();
        waiting.clear();
        List<CompletableFuture<Void>> failing;
        synchronized (unfinished) {
            failing = List.copyOf(unfinished);
            unfinished.clear();
        }
        failing.forEach(done -> done.completeExceptionally(new IOException("this node no longer leads")));
        ended.complete(null);
    }

    /** Stores read back only what is committed. */
    @Override
    public CompletableFuture<List<Optional<byte[]>>> read(long space, long[] ids) {
        readsAsked.incrementAndGet();
        return replica.read(space, ids)
                .whenComplete((bodies, thrown) -> readsAnswered.incrementAndGet())
                .exceptionallyCompose(thrown -> alone.getAsBoolean()
                        ? CompletableFuture.failedFuture(thrown)
                        : endEpoch(requireNonNullElse(thrown.getCause(), thrown))
                                .thenCompose(CompletableFuture::failedFuture));
    }

    @Override
    public void scan(long space, Visitor visitor) throws IOException {
        if (alone.getAsBoolean()) {
            replica.scan(space, visitor);
            return;
        }
        try {
            // Not the visitor itself, which may know a way round damage.
            replica.scan(space, (id, head, bodyBytes) -> visitor.visit(id, head, bodyBytes));
        } catch (IOException e) {
            throw endEpoch(e).join();
        }
    }

    /** Completes with what the stores may hear, once no client can. It never says that a record is damaged. */
    private CompletableFuture<IOException> endEpoch(Throwable cause) {
        readFailure = "its journal cannot be read: " + cause.getMessage();
        failure = readFailure;
        var plain = new IOException("this node no longer leads, because " + readFailure);
        return serving ? ended.thenApply(unused -> plain) : CompletableFuture.completedFuture(plain);
    }

    @Override
    public Optional<String> obstacle() {
        // If another voter can take over, publishers should wait for that, and not be refused.
        return alone.getAsBoolean() ? replica.obstacle() : shortage.get();
    }

    @Override
    public Optional<String> failure() {
        return replica.failure();
    }

    @Override
    public Usage usage() {
        return replica.usage();
    }

    @Override
    public void backup(Path directory) throws IOException {
        replica.backup(directory);
    }

    @Override
    public void close() {
        abandon();
    }
}
