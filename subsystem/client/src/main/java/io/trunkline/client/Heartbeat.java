package io.trunkline.client;

/** Shows caches that a publisher is alive. Its thread keeps the JVM running until it or its client is closed. */
public interface Heartbeat extends AutoCloseable {
    /** Stops the heartbeats, so that caches report stale data. */
    @Override
    void close();
}
