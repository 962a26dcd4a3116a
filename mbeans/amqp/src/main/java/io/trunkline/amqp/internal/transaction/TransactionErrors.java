package io.trunkline.amqp.internal.transaction;

import io.trunkline.messaging.spi.outcome.LinkError;

/** The errors by which a client hears what became of its transaction. */
public final class TransactionErrors {
    public static final LinkError UNKNOWN_ID = new LinkError(
            "amqp:transaction:unknown-id", "this connection has no open transaction of that id; declare a new one");

    static final String TIMEOUT = "amqp:transaction:timeout";

    private TransactionErrors() {}

    public static LinkError rolledBack(String reason) {
        return new LinkError("amqp:transaction:rollback", "the transaction was rolled back: " + reason);
    }

    /**
     * Qpid JMS 2.10 reports the specified condition as a transaction in doubt, and any other as one that was rolled back.
     */
    static LinkError refusedCommit(LinkError cause, boolean qpidJms) {
        LinkError specified = rolledBack(cause.description());
        if (!qpidJms && !cause.condition().equals(TIMEOUT)) {
            return specified;
        }
        boolean same = cause.condition().equals(specified.condition());
        return new LinkError(same ? "amqp:precondition-failed" : cause.condition(), specified.description());
    }
}
