package io.trunkline.client;

/** A running subscriber or responder. Its thread keeps the JVM running until it or its client is closed. */
public interface Subscription extends AutoCloseable {
    /** Waits up to 2 s for a call under way, and then interrupts it. A listener may close its own subscription. */
    @Override
    void close();
}
