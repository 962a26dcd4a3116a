package io.trunkline.broker.internal.store;

/** Why an event ends without having been consumed. */
public enum Loss {
    EXPIRED,
    CAPACITY,
    REJECTED,
    DELIVERY_LIMIT
}
