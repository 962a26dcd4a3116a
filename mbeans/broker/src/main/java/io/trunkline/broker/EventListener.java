package io.trunkline.broker;

/**
 * Gets a subscription's messages one at a time and in order. It runs with its application's class loader, and may
 * block.
 */
@FunctionalInterface
public interface EventListener {
    /**
     * Returning accepts the message. Throwing fails the delivery, and the message comes again, possibly after others.
     * At the store's delivery limit it goes to the dead-letter queue.
     */
    void onEvent(Event event) throws Exception;
}
