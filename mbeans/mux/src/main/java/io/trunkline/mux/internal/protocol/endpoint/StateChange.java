package io.trunkline.mux.internal.protocol.endpoint;

/** What can happen to a service's state that its operator must hear of. */
public enum StateChange {
    /** Updates that the state lacked were delivered from a spool. */
    REPLAYED(false),
    SAVED(false),
    NOT_SAVED(true),
    /** A saved state was given to the service. */
    RESUMED(false),
    /** A state that could not be joined with another was written to a file before it was replaced. */
    SET_ASIDE(true),
    /** Updates that were kept for missing hosts are kept no longer. */
    SPOOL_DROPPED(true),
    SENDS_REFUSED(true);

    public final boolean isWarning;

    StateChange(boolean isWarning) {
        this.isWarning = isWarning;
    }
}
