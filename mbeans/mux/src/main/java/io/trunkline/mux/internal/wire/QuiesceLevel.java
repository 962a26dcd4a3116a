package io.trunkline.mux.internal.wire;

/** The steps of a stop-the-world flush, in order. */
public enum QuiesceLevel {
    /** Messages flow. */
    NONE,
    /** Senders wait, and all they had sent is consumed. */
    DRAINED,
    /** Every service's {@code block} callback has returned. */
    BLOCKED;

    public boolean atLeast(QuiesceLevel other) {
        return compareTo(other) >= 0;
    }
}
