package io.trunkline.transport.internal;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jgroups.Address;
import org.jgroups.Message;
import org.jgroups.protocols.BaseBundler;
import org.jspecify.annotations.Nullable;

/**
 * Turns messages into frames, on the sender's thread. A lone message is written at once. In a burst, messages gather
 * per destination until a frame is full or the writer thread comes round, so no more than a frame each ever waits.
 */
public final class FrameBundler extends BaseBundler {
    /** A send that follows the one before it sooner than this is hasty: about the cost of a system call. */
    private static final long HASTY_NANOS = 8_000;

    /** A reply and its acknowledgement are no burst yet. */
    private static final int BURST_HASTE = 3;

    /** In a long burst the writer lingers; otherwise it would wake for, and send, a message or two at a time. */
    private static final int LINGER_HASTE = 8;

    private static final int MAX_HASTE = 32;

    private static final long LINGER_NANOS = 50_000;

    /** Takes over a frame for one member, or for all when the destination is null. */
    public interface Sink {
        void send(@Nullable Address destination, ByteBuf frame);
    }

    private record Output(Sink sink, Executor writer, int maxFrameBytes, QuietLog problems) {}

    private volatile @Nullable Output attached;
    private volatile long lastSendNanos;

    // Guarded by lock. Haste rises with each hasty send and falls fast with any other.
    private final Map<@Nullable Address, Bundle> open = new HashMap<>();
    private int haste;
    private boolean writerComing;

    public void attach(Sink sink, Executor writer, int maxFrameBytes, QuietLog problems) {
        attached = new Output(sink, writer, maxFrameBytes, problems);
    }

    @Override
    public void send(Message message) throws IOException {
        Output to = attached;
        if (to == null) {
            return;
        }
        Address destination = message.getDest();
        if (destination != null && !transport.unicastDestMismatch(destination)) {
            loopbackUnlessDontLoopbackIsSet(message);
            return;
        }
        int bytes = message.size() + Short.BYTES;
        if (bytes > to.maxFrameBytes() - Bundle.HEADER_BYTES) {
            to.problems().oversized(bytes, to.maxFrameBytes());
            return;
        }
        if (!gather(message, bytes, to)) {
            var alone = new Bundle(destination, message.getSrc(), bytes);
            try {
                alone.add(message);
            } finally {
                emit(alone, to);
            }
        }
        lastSendNanos = System.nanoTime();
    }

    /** Returns false if the message should travel alone; nothing sent earlier to its destination then waits. */
    private boolean gather(Message message, int bytes, Output to) throws IOException {
        Address destination = message.getDest();
        boolean hasty = System.nanoTime() - lastSendNanos < HASTY_NANOS;
        lock.lock();
        try {
            // One pause does not end a flood: the sender may only have lost its processor.
            haste = hasty ? Math.min(MAX_HASTE, haste + 1) : haste / 4;
            Bundle bundle = open.get(destination);
            boolean large = bytes > max_size / 2;
            if (bundle != null && (large || bundle.bodyBytes() + bytes > max_size)) {
                open.remove(destination);
                emit(bundle, to);
                bundle = null;
            }
            if (bundle == null) {
                if (large || haste < BURST_HASTE) {
                    return false;
                }
                bundle = new Bundle(destination, message.getSrc(), Math.min(max_size, 2 * haste * bytes));
                open.put(destination, bundle);
            }
            try {
                bundle.add(message);
            } finally {
                if (!writerComing) {
                    writerComing = true;
                    long lingerNanos = haste >= LINGER_HASTE ? LINGER_NANOS : 0;
                    to.writer().execute(() -> {
                        LockSupport.parkNanos(lingerNanos);
                        emitAll(to);
                    });
                }
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void emitAll(Output to) {
        lock.lock();
        try {
            writerComing = false;
            List<Bundle> due = List.copyOf(open.values());
            open.clear();
            due.forEach(bundle -> emit(bundle, to));
        } finally {
            lastSendNanos = System.nanoTime();
            lock.unlock();
        }
    }

    private void emit(Bundle bundle, Output to) {
        if (bundle.count() == 0) {
            bundle.seal().release();
            return;
        }
        total_msgs_sent.add(bundle.count());
        if (bundle.count() == 1) {
            num_single_msgs_sent.increment();
            msg_stats.incrNumSingleMsgsSent();
        } else {
            num_batches_sent.increment();
            msg_stats.incrNumBatchesSent();
        }
        to.sink().send(bundle.destination, bundle.seal());
        List<Message> own = bundle.multicasts();
        if (own.size() == 1) {
            loopbackUnlessDontLoopbackIsSet(own.get(0));
        } else if (!own.isEmpty()) {
            loopback(null, transport.getAddress(), own, own.size());
        }
    }

    @Override
    public int size() {
        lock.lock();
        try {
            return open.values().stream().mapToInt(Bundle::count).sum();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void stop() {
        Output to = attached;
        attached = null;
        if (to != null) {
            emitAll(to);
        }
    }
}
