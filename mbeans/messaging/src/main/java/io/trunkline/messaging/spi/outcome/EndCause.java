package io.trunkline.messaging.spi.outcome;

/** Who has ended a link or a transaction. Only a client's own failure may count towards a delivery limit. */
public enum EndCause {
    /** The client asked for it, and gave no error. */
    CLIENT_REQUEST,
    /** The client went without a word or with an error, so an event that it held may have made it fail. */
    CLIENT_LOST,
    /** The node or the cluster ended it: a shutdown, a limit, a timeout, a lost right, or a broken link between nodes. */
    NODE
}
