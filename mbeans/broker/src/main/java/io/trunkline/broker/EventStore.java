package io.trunkline.broker;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * An application's handle on a channel or queue. Any thread may use it. A method throws {@link IllegalStateException}
 * if there is no such store, or if the handle is closed.
 *
 * <p>The first use of a handle creates a missing store, if the broker's {@code AutoCreate} is on. Make that use in
 * {@code start()}: during {@code create()} at boot, the node cannot yet ask whether another node has the store.
 *
 * <p>A handle also reaches another node's store, except with {@link #peek}. Its calls fail while that node is away, and
 * its subscriptions end when that node leaves. To give every node a store of its own, declare the store in a
 * descriptor.
 *
 * <p>The node closes an injected handle after the application's {@code destroy()}. {@link Stores} opens handles for
 * names that are chosen at run time.
 */
public interface EventStore extends AutoCloseable {
    String name();

    /** Publishes with no properties and the default options. */
    default CompletableFuture<Long> publish(@Nullable Object body) {
        return publish(body, Map.of());
    }

    /** Publishes with the default options. */
    default CompletableFuture<Long> publish(@Nullable Object body, Map<String, ?> properties) {
        return publish(body, properties, PublishOptions.DEFAULT);
    }

    /**
     * Sends a message. It first waits while the store gives no credit, or while 4 MB await their outcome. Futures
     * complete in order on one thread, so a callback on one must not wait for a later one.
     *
     * @param body a {@code String}, a {@code byte[]}, a boxed primitive, or a list or map of those
     * @param properties whose values are strings, boxed primitives, UUIDs or byte arrays
     * @return its event id, once it is accepted. It fails with {@link IllegalStateException} if the store rejects the
     *     message or the link has closed, and with {@link TimeoutException} or {@link InterruptedException} if no credit
     *     came; nothing is stored then. After an {@link IOException} the outcome is unknown
     * @throws IllegalArgumentException if AMQP has no encoding for a value, or the message is over 64 MB
     */
    CompletableFuture<Long> publish(@Nullable Object body, Map<String, ?> properties, PublishOptions options);

    /**
     * Returns up to {@code count} messages above an id, and removes nothing. The count is 1 to 1,000. The result ends
     * early at 16 MB, or at an eighth of the memory budget. The call fails if a clustered store's message is over half
     * of this node's budget.
     */
    List<Event> peek(long afterId, int count);

    /** Closes its subscriptions, and waits up to five seconds for the outcomes of what it has published. */
    @Override
    void close();
}
