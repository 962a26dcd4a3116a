package io.trunkline.router.internal.neighbour;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.codec.FrameBytes;
import io.trunkline.peering.spi.codec.LinkFrameMapping;
import io.trunkline.peering.spi.codec.LinkProto;
import io.trunkline.peering.spi.frame.FramePieces;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.router.internal.wire.RecordType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The frames of carried links on one connection. They go between the socket and its lane, and never pass the core. A frame
 * that is too large for the socket goes in parts, and only a little is ever ahead of the core's records.
 */
public final class LinkStream implements PeerConnection {
    private static final int PART_BYTES = 128 << 10;
    private static final int AHEAD_BYTES = 256 << 10;

    /** Far above a window of the smallest messages. Larger messages come in pieces. */
    private static final int MOST_HELD_BYTES = 32 << 20;

    private final FramePieces.Joiner joiner;
    private final Consumer<String> breaker;

    // Guarded by this.
    private final Deque<Iterator<PeerFrame>> waiting = new ArrayDeque<>();

    /** Only a link's newest flow matters, so a client cannot pile them up before a slow connection. */
    private final Map<Long, LinkFrame.Flow> flows = new HashMap<>();

    private boolean writeDue;
    private boolean closed;
    private volatile @Nullable Wire wire;
    private final AtomicBoolean heard = new AtomicBoolean();

    // On the lane.
    private final Deque<byte[]> unsentParts = new ArrayDeque<>();
    private final Deque<byte[]> unreadParts = new ArrayDeque<>();
    private @Nullable Consumer<LinkFrame> receiver;
    private long unsentBytes;
    private long unreadBytes;

    /** The breaker closes the connection for a reason, from any thread. */
    LinkStream(MemoryBudget memory, Consumer<String> breaker) {
        this.breaker = breaker;
        joiner = new FramePieces.Joiner(memory, true);
    }

    static boolean owns(byte[] frame) {
        return frame.length > 0
                && (frame[0] == RecordType.LINK_FRAME.code() || frame[0] == RecordType.LINK_PART.code());
    }

    void open(Wire opened) {
        wire = opened;
    }

    /** Runs the step on the connection's lane. A failure closes the connection. */
    public void execute(Runnable step) {
        requireNonNull(wire).execute(() -> guard(step));
    }

    private void guard(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            fail(e instanceof IllegalArgumentException ? String.valueOf(e.getMessage()) : "a link has failed: " + e);
        }
    }

    /** On the lane. What has come before the neighbour's hello was accepted has waited for this. */
    public void start(Consumer<LinkFrame> frames) {
        receiver = frames;
        List<byte[]> early = List.copyOf(unreadParts);
        unreadParts.clear();
        unreadBytes = 0;
        early.forEach(this::received);
    }

    /** On the lane. */
    void received(byte[] part) {
        heard.set(true);
        guard(() -> {
            Consumer<LinkFrame> to = receiver;
            unreadBytes += part.length;
            if (unreadBytes > MOST_HELD_BYTES) {
                throw new IllegalArgumentException("a link's frame has over " + MOST_HELD_BYTES + " bytes");
            }
            unreadParts.add(part);
            if (to != null && part[0] == RecordType.LINK_FRAME.code()) {
                LinkFrame frame = LinkFrameMapping.fromProto(FrameBytes.decode(joinParts(), LinkProto.Frame.parser()));
                if (joiner.take(frame) instanceof LinkFrame whole) {
                    to.accept(whole);
                }
            }
        });
    }

    /** Whether anything has come since the last call. */
    boolean takeHeard() {
        return heard.getAndSet(false);
    }

    private byte[] joinParts() {
        byte[] whole =
                unreadParts.size() == 1 ? unreadParts.remove() : new byte[(int) unreadBytes - unreadParts.size() + 1];
        for (int at = 1; !unreadParts.isEmpty(); at += unreadParts.remove().length - 1) {
            System.arraycopy(unreadParts.element(), 1, whole, at, unreadParts.element().length - 1);
        }
        unreadBytes = 0;
        return whole;
    }

    @Override
    public synchronized void send(PeerFrame frame) {
        if (closed || (frame instanceof LinkFrame.Flow flow && flows.put(flow.link(), flow) != null)) {
            return;
        }
        waiting.add(FramePieces.split(frame));
        if (!writeDue) {
            writeDue = true;
            execute(this::write);
        }
    }

    /** Frames wait unencoded, and their messages are charged by whoever sent them. */
    private void write() {
        List<byte[]> parts = new ArrayList<>();
        long before = unsentBytes;
        while (unsentBytes < AHEAD_BYTES && (!unsentParts.isEmpty() || encodeNext())) {
            unsentBytes += unsentParts.element().length;
            parts.add(unsentParts.remove());
        }
        long bytes = unsentBytes - before;
        if (bytes > 0) {
            requireNonNull(wire).send(parts, () -> {
                unsentBytes -= bytes;
                guard(this::write);
            });
        }
    }

    private boolean encodeNext() {
        LinkFrame frame = next();
        if (frame == null) {
            return false;
        }
        byte[] whole = FrameBytes.encode(RecordType.LINK_FRAME.code(), LinkFrameMapping.toProto(frame));
        for (int from = 0; from < whole.length - 1; from += PART_BYTES) {
            int to = Math.min(whole.length, from + PART_BYTES + 1);
            byte[] part = to - from == whole.length ? whole : Arrays.copyOfRange(whole, from, to);
            part[0] = (byte) (to == whole.length ? RecordType.LINK_FRAME : RecordType.LINK_PART).code();
            unsentParts.add(part);
        }
        return true;
    }

    private synchronized @Nullable LinkFrame next() {
        Iterator<PeerFrame> first = waiting.peek();
        if (first == null) {
            writeDue = false;
            return null;
        }
        var frame = (LinkFrame) first.next();
        if (!first.hasNext()) {
            waiting.remove();
        }
        return frame instanceof LinkFrame.Flow flow ? flows.remove(flow.link()) : frame;
    }

    @Override
    public void close() {
        fail("a frame of a link could not be processed");
    }

    /** Unlike a plain end, it also drops what the lane has read already. */
    private void fail(String reason) {
        joiner.close();
        end();
        breaker.accept(reason);
    }

    /** No more frames go out. Those that the lane has read already are still taken. */
    synchronized void end() {
        closed = true;
        waiting.clear();
        if (wire != null) {
            wire.execute(joiner::close);
        }
    }
}
