package io.trunkline.benchmarks;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jgroups.Message;
import org.jgroups.Receiver;

/** Counts deliveries and checks that each sender's numbers come once and in order, so a lossy run cannot score. */
final class Tally implements Receiver {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);

    private static final class Stream {
        final AtomicLong next = new AtomicLong();
        volatile long lastNanos;
    }

    private final Stream[] bySender = {new Stream(), new Stream(), new Stream()};
    private final AtomicLong longestGapNanos = new AtomicLong();
    private volatile boolean timing;
    private volatile String fault = "";

    static byte[] payload(int sender, long number, int bytes) {
        return ByteBuffer.allocate(bytes).put((byte) sender).putLong(number).array();
    }

    @Override
    public void receive(Message message) {
        ByteBuffer payload = ByteBuffer.wrap(message.getArray(), message.getOffset(), message.getLength());
        Stream stream = bySender[payload.get()];
        long number = payload.getLong();
        if (number != stream.next.get()) {
            fault = "message " + number + " arrived when " + stream.next.get() + " was due";
        }
        stream.next.lazySet(number + 1);
        if (timing) {
            long nowNanos = System.nanoTime();
            if (stream.lastNanos != 0) {
                longestGapNanos.accumulateAndGet(nowNanos - stream.lastNanos, Math::max);
            }
            stream.lastNanos = nowNanos;
        }
    }

    /** Every member joins before the first message, so there is nothing to pass on. */
    @Override
    public void getState(OutputStream out) {}

    @Override
    public void setState(InputStream in) {}

    void await(int sender, long count) {
        long startNanos = System.nanoTime();
        while (bySender[sender].next.get() < count && fault.isEmpty()) {
            if (System.nanoTime() - startNanos > PATIENCE_NANOS) {
                throw new IllegalStateException("only " + bySender[sender].next + " of " + count + " messages arrived");
            }
            LockSupport.parkNanos(500_000);
        }
        if (!fault.isEmpty()) {
            throw new IllegalStateException(fault);
        }
    }

    /** The longest wait between two messages of one sender since the last call; the first call starts the clock. */
    long takeLongestGapNanos() {
        timing = true;
        return longestGapNanos.getAndSet(0);
    }
}
