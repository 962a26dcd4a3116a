package io.trunkline.coordination.internal.host;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.format.GroupCommit;
import io.trunkline.coordination.internal.wire.CoordinationProto.OrderedEntry;
import io.trunkline.coordination.internal.wire.CoordinationProto.RecordBatch;
import io.trunkline.mux.spi.ordered.LogRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jspecify.annotations.Nullable;

/** A host's own records, in numbered batches, from when it takes them until it has applied them. Its host's lock guards it. */
final class SendQueue {
    private static final int BATCH_BYTES = 256 << 10;

    /** The place of a barrier among a batch's records. */
    static final int BARRIER = -1;

    /** Someone who waits for the record at this place in its batch, or for the whole batch. */
    record ResultWaiter(int place, long deadlineNanos, CompletableFuture<@Nullable Object> result) {}

    /** Its records and waiters do not change once it has a body. */
    static final class OwnBatch {
        final long sequence;
        final List<ResultWaiter> waiters = new ArrayList<>();
        int records;

        private long weight = CoordinationRecords.weight(0);
        private ByteString body = ByteString.EMPTY;
        private int expiredWaiters;

        private OwnBatch(long sequence) {
            this.sequence = sequence;
        }
    }

    private final long sender;
    private final Deque<OwnBatch> batches = new ArrayDeque<>();
    private ByteArrayDataOutputStream gathered = newBuffer();
    private ByteString origin;
    private @Nullable OwnBatch open;
    private long weight;

    // Sequences: the last that has a body, is committed, was sent on this connection, and was ever sent.
    private long sealed;
    private long committed;
    private long sent;
    private long everSent;

    SendQueue(long sender, byte[] origin) {
        this.sender = sender;
        this.origin = ByteString.copyFrom(origin);
    }

    private static ByteArrayDataOutputStream newBuffer() {
        return new ByteArrayDataOutputStream(256, true);
    }

    void setOrigin(byte[] next) {
        seal();
        origin = ByteString.copyFrom(next);
    }

    /** Without a record, it adds a barrier. */
    void add(@Nullable LogRecord record, @Nullable CompletableFuture<@Nullable Object> result, long deadlineNanos) {
        OwnBatch batch = open;
        if (batch == null) {
            batch = new OwnBatch(sealed + 1);
            open = batch;
            batches.add(batch);
            weight += batch.weight;
        }
        if (result != null) {
            batch.waiters.add(new ResultWaiter(record == null ? BARRIER : batch.records, deadlineNanos, result));
        }
        if (record != null) {
            record.writeTo(gathered);
            batch.records++;
            batch.weight += record.size();
            weight += record.size();
            if (gathered.position() >= BATCH_BYTES) {
                seal();
            }
        }
    }

    void seal() {
        if (open != null) {
            open.body = RecordBatch.newBuilder()
                    .setOrigin(origin)
                    .setRecords(UnsafeByteOperations.unsafeWrap(gathered.buffer(), 0, gathered.position()))
                    .build()
                    .toByteString();
            sealed = open.sequence;
            open = null;
            gathered = gathered.position() > 2 * BATCH_BYTES ? newBuffer() : gathered;
            gathered.position(0);
        }
    }

    /** Sends the full batches. The open one goes too once all before it are applied, so a batch gathers for as long as a commit takes. */
    void transmit(GroupCommit group, Consumer<OrderedEntry> leader) {
        if (batches.size() == 1 && group.isDue(gatheredWaiters())) {
            seal();
        }
        if (sent == sealed) {
            return;
        }
        for (OwnBatch batch : batches) {
            if (batch.sequence > sent && batch.sequence <= sealed) {
                leader.accept(OrderedEntry.newBuilder()
                        .setSender(sender)
                        .setSequence(batch.sequence)
                        .setBody(batch.body)
                        .build());
            }
        }
        sent = sealed;
        everSent = sealed;
    }

    boolean hasWaiters() {
        return batches.stream().anyMatch(it -> !it.waiters.isEmpty());
    }

    List<CompletableFuture<@Nullable Object>> results() {
        return batches.stream()
                .flatMap(it -> it.waiters.stream())
                .map(ResultWaiter::result)
                .toList();
    }

    int gatheredWaiters() {
        return open == null ? 0 : open.waiters.size();
    }

    /** Of a batch that has been sent, and is not applied. */
    ByteString bodyOf(long sequence) {
        return batches.stream()
                .filter(it -> it.sequence == sequence)
                .findFirst()
                .orElseThrow()
                .body;
    }

    /** What is not committed is to be sent again. */
    void rewind() {
        sent = committed;
    }

    void commit(long sequence) {
        committed = Math.max(committed, sequence);
    }

    long committed() {
        return committed;
    }

    long everSent() {
        return everSent;
    }

    /** Whether every batch but the open one is committed. */
    boolean isSettled() {
        return committed == sealed;
    }

    /** Of all that is not applied. */
    long weight() {
        return weight;
    }

    /** The waiters of a batch that is about to be applied. */
    List<ResultWaiter> waitersOf(long sequence) {
        OwnBatch first = batches.peek();
        return first != null && first.sequence == sequence ? first.waiters : List.of();
    }

    List<OwnBatch> removeThrough(long sequence) {
        List<OwnBatch> removed = new ArrayList<>();
        while (!batches.isEmpty() && batches.element().sequence <= sequence) {
            weight -= batches.element().weight;
            removed.add(batches.remove());
        }
        return removed;
    }

    /** Gives each waiter whose time is up once, with whether its batch is committed. The batch stays, so that no later one overtakes it. */
    void expire(long nowNanos, BiConsumer<ResultWaiter, Boolean> expired) {
        for (OwnBatch batch : batches) {
            for (; batch.expiredWaiters < batch.waiters.size(); batch.expiredWaiters++) {
                ResultWaiter waiter = batch.waiters.get(batch.expiredWaiters);
                if (nowNanos - waiter.deadlineNanos() < 0) {
                    return;
                }
                expired.accept(waiter, batch.sequence <= committed);
            }
        }
    }
}
