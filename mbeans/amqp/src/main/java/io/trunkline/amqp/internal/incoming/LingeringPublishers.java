package io.trunkline.amqp.internal.incoming;

import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * The publishers of a listener whose links have ended while messages were still on their way.
 *
 * <p>Their messages get MemoryWaitMillis to enter a full store. They wait until the listener stops if they were sent
 * settled, or if the client closed the link itself. Those share 1/16 of the memory budget, and what does not fit is
 * dropped.
 */
public final class LingeringPublishers {
    /** The remains of a connection, which a publisher keeps on the heap. */
    private static final int PUBLISHER_BYTES = 16 << 10;

    private final long limitBytes;

    /** What each has of the limit. That is nothing until it has asked to stay beyond its first wait. */
    private final Map<DestinationPublisher, Long> publishers = new HashMap<>();

    private long keptBytes;
    private boolean closed;

    public LingeringPublishers(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Returns false once the listener has stopped. */
    synchronized boolean add(DestinationPublisher publisher) {
        if (!closed) {
            publishers.putIfAbsent(publisher, 0L);
        }
        return !closed;
    }

    /** Returns whether there is room for it to stay, with messages of this size. */
    synchronized boolean keep(DestinationPublisher publisher, long messageBytes) {
        long bytes = messageBytes + PUBLISHER_BYTES;
        long more = bytes - publishers.getOrDefault(publisher, 0L);
        if (keptBytes + more > limitBytes) {
            return false;
        }
        publishers.put(publisher, bytes);
        keptBytes += more;
        return true;
    }

    synchronized void remove(DestinationPublisher publisher) {
        keptBytes -= publishers.getOrDefault(publisher, 0L);
        publishers.remove(publisher);
    }

    private synchronized List<DestinationPublisher> all() {
        return List.copyOf(publishers.keySet());
    }

    /** On the connection's lane. */
    public void abandon(ConnectionExecutor connection) {
        all().stream().filter(publisher -> publisher.executor == connection).forEach(DestinationPublisher::end);
    }

    /** Completes once their messages have been counted as dropped. */
    public synchronized CompletableFuture<Void> close() {
        closed = true;
        return CompletableFuture.allOf(all().stream()
                .map(publisher -> publisher.executor.submit(publisher::end))
                .toArray(CompletableFuture<?>[]::new));
    }
}
