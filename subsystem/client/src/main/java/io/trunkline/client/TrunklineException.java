package io.trunkline.client;

import org.jspecify.annotations.Nullable;

/** An operation did not succeed. The client stays usable. */
public final class TrunklineException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What is known of the operation's effect. */
    public enum Reason {
        /** The node refused a login, a link or an event. Nothing was stored. */
        REFUSED,
        /** Nothing was sent: there was no connection or no room in time, or the client is closed. */
        UNAVAILABLE,
        /** An event was sent, and may or may not have been stored. The client does not send it again. */
        OUTCOME_UNKNOWN,
        /** A response, or a cache's catching up, did not come in time. */
        TIMED_OUT,
        /** The responder's handler threw. */
        RESPONDER_FAILED
    }

    private final Reason reason;

    public TrunklineException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
