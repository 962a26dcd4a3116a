package io.trunkline.broker.spi.model;

/** Why an event ends without having been consumed. */
public enum Loss {
    EXPIRED,
    CAPACITY,
    REJECTED,
    DELIVERY_LIMIT,

    // The others never lead to the dead-letter queue.

    /** Its store or subscription keeps events only for those who are attached, and nobody was. */
    NO_CONSUMER,
    /** An operator or its owner removed it: by a purge, an unsubscribe, or the removal of a delta's key. */
    REMOVED,
    /** Its record on disk cannot be read. */
    DAMAGED
}
