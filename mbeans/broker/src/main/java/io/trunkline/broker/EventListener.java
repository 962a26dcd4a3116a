package io.trunkline.broker;

/** Gets a subscription's events one at a time and in order, on a thread that it may block. */
@FunctionalInterface
public interface EventListener {
    /** Returning accepts the event. Throwing fails the delivery, and the event comes again up to the delivery limit. */
    void onEvent(Event event) throws Exception;
}
