package io.trunkline.broker.spi.admin;

/** The side that an operator has asked a store to be on. */
public enum Placement {
    /** Clustered on a node with voters, unless the store exists, or its type or dead-letter queue keeps it local. */
    UNSTATED,
    LOCAL,
    CLUSTERED;

    public static Placement of(boolean clustered) {
        return clustered ? CLUSTERED : LOCAL;
    }
}
