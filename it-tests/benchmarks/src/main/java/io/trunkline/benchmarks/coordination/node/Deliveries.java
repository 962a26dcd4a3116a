package io.trunkline.benchmarks.coordination.node;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The replicated state of the multicast rows: how many messages each sender has had delivered, and a digest of their
 * order. One thread at a time delivers, and one waits.
 */
public final class Deliveries {
    /** A message begins with its sender and its number. */
    public static final int HEADER_BYTES = 1 + Long.BYTES;

    private static final int SENDERS = 3;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(15);

    private record Waiter(Thread thread, int sender, long count) {}

    private final AtomicLongArray counts = new AtomicLongArray(SENDERS);

    /** Written before a count, and read after all of them. */
    private long digest;

    private volatile @Nullable Waiter waiter;
    private volatile String fault = "";

    static byte[] payload(int sender, long number, int bytes) {
        return ByteBuffer.allocate(bytes).put((byte) sender).putLong(number).array();
    }

    public void deliver(byte[] payload, int offset, int length) {
        ByteBuffer fields = ByteBuffer.wrap(payload, offset, length);
        int sender = fields.get();
        long number = fields.getLong();
        if (number != counts.get(sender)) {
            fault = "message " + number + " of node " + sender + " arrived when " + counts.get(sender) + " was due";
        }
        digest = digest * 31 + sender + 1;
        counts.set(sender, number + 1);
        Waiter waiting = waiter;
        if (waiting != null && waiting.sender == sender && waiting.count == number + 1) {
            LockSupport.unpark(waiting.thread);
        }
    }

    long count(int sender) {
        return counts.get(sender);
    }

    void await(int sender, long count) {
        long startNanos = System.nanoTime();
        waiter = new Waiter(Thread.currentThread(), sender, count);
        while (counts.get(sender) < count) {
            pause(startNanos, 100_000_000, counts.get(sender), count);
        }
        waiter = null;
    }

    /** Returns the digest after exactly this many deliveries, each once and in its sender's order. */
    long awaitAll(long total) {
        long startNanos = System.nanoTime();
        while (total() < total) {
            pause(startNanos, 500_000, total(), total);
        }
        checkOrder();
        if (total() > total) {
            throw new IllegalStateException(total() + " messages arrived, but only " + total + " were sent");
        }
        return digest;
    }

    private void pause(long startNanos, long nanos, long arrived, long due) {
        checkOrder();
        if (System.nanoTime() - startNanos > PATIENCE_NANOS) {
            throw new IllegalStateException("only " + arrived + " of " + due + " messages arrived");
        }
        LockSupport.parkNanos(nanos);
    }

    private void checkOrder() {
        if (!fault.isEmpty()) {
            throw new IllegalStateException(fault);
        }
    }

    private long total() {
        long total = 0;
        for (int sender = 0; sender < SENDERS; sender++) {
            total += counts.get(sender);
        }
        return total;
    }

    public void write(DataOutput out) throws IOException {
        out.writeLong(digest);
        for (int sender = 0; sender < SENDERS; sender++) {
            out.writeLong(counts.get(sender));
        }
    }

    public void read(DataInput in) throws IOException {
        digest = in.readLong();
        for (int sender = 0; sender < SENDERS; sender++) {
            counts.set(sender, in.readLong());
        }
    }
}
