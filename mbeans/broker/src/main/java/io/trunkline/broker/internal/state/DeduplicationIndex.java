package io.trunkline.broker.internal.state;

import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.journal.spi.Changes;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The tokens of the messages that a store has taken lately, whether or not it still has them. They are kept in two
 * generations, and the older is dropped whole. The journal has a numbered entry for each batch, with each token, its
 * event id and its link.
 */
public final class DeduplicationIndex {
    /** A message is recognised until this many others with a token have come, or this much time has passed. */
    public static final int WINDOW_EVENTS = 100_000;

    public static final long WINDOW_MILLIS = 600_000;

    private static final int TOKEN_BYTES = 4 * Long.BYTES;
    private static final long NOT_BEGUN = -1;

    /** The event that a message became, and the one of {@link PublisherLinks} that it last came on, or 0. */
    public record FirstCopy(long eventId, long link) {}

    private final StoreFormat format;
    private TokenTable current = new TokenTable();
    private TokenTable previous = new TokenTable();
    private long begunAtMillis = NOT_BEGUN;
    private long lastEntry;
    private long previousLastEntry;
    private long removedThroughEntry;
    private @Nullable ByteBuffer unwritten;

    DeduplicationIndex(StoreFormat format) {
        this.format = format;
    }

    public @Nullable FirstCopy find(MessageToken token) {
        FirstCopy copy = current.get(token.high(), token.low());
        return copy != null ? copy : previous.get(token.high(), token.low());
    }

    /** Unless it is {@code written}, a restart forgets it. */
    void add(MessageToken token, FirstCopy copy, boolean written, Changes changes) {
        enter(token.high(), token.low(), copy.eventId(), copy.link(), changes);
        if (written) {
            ByteBuffer batch = unwritten == null ? ByteBuffer.allocate(4 * TOKEN_BYTES) : unwritten;
            if (!batch.hasRemaining()) {
                batch = ByteBuffer.allocate(4 * batch.capacity()).put(batch.flip());
            }
            unwritten = batch.putLong(token.high())
                    .putLong(token.low())
                    .putLong(copy.eventId())
                    .putLong(copy.link());
        }
    }

    private void enter(long high, long low, long eventId, long link, Changes changes) {
        if (current.size() >= WINDOW_EVENTS) {
            beginGeneration(changes);
        }
        current.put(high, low, eventId, link);
    }

    /** By the monotonic clock, so a restart begins the time again. */
    void age(long monotonicMillis, Changes changes) {
        if (begunAtMillis == NOT_BEGUN) {
            begunAtMillis = monotonicMillis;
        } else if (monotonicMillis - begunAtMillis >= WINDOW_MILLIS && current.size() + previous.size() > 0) {
            beginGeneration(changes);
        }
    }

    private void beginGeneration(Changes changes) {
        if (previousLastEntry > removedThroughEntry) {
            changes.remove(format.resendSpace(), 0, previousLastEntry);
            removedThroughEntry = previousLastEntry;
        }
        previous = current;
        previousLastEntry = lastEntry;
        current = new TokenTable();
        begunAtMillis = NOT_BEGUN;
    }

    /** Returns whether it wrote any. */
    boolean finishBatch(Changes changes) {
        ByteBuffer batch = unwritten;
        unwritten = null;
        if (batch != null) {
            byte[] body = new byte[batch.position()];
            batch.get(0, body);
            changes.put(format.resendSpace(), ++lastEntry, StoreFormat.NOTHING, body);
        }
        return batch != null;
    }

    void restore(long entry, ByteBuffer batch, Changes changes) {
        while (batch.hasRemaining()) {
            enter(batch.getLong(), batch.getLong(), batch.getLong(), batch.getLong(), changes);
        }
        lastEntry = entry;
    }

    long heapBytes() {
        return current.heapBytes() + previous.heapBytes();
    }
}
