package io.trunkline.mux.internal.protocol.context;

/**
 * The bounds of one stack's multiplexer.
 *
 * @param windowBytes what a sender may have unconsumed at one receiver
 * @param retentionBytes what a member keeps for silent receivers before it excludes them
 * @param spoolBytes what a service may spool for its state or for missing hosts
 * @param youthMillis how long a state that began or resumed here keeps its spool, in case it meets an older one
 * @param transferTimeoutMillis how long a state transfer may go without progress
 */
public record MuxLimits(
        long windowBytes, long retentionBytes, long spoolBytes, long youthMillis, long transferTimeoutMillis) {
    /** How often {@code MuxCore.tick} is due. Silence is counted in ticks, so a member's own pause blames no one. */
    public static final int TICK_MILLIS = 50;

    /** Ticks without an answer, after which a member stops counting for credit. */
    public static final int SILENT_TICKS = 5;

    /** Ticks between repeats of a frame whose loss is rare. */
    public static final int REPEAT_TICKS = 4;

    /** The longest that a member can delay another's connect. */
    public static final int CONNECT_TICKS = 5_000 / TICK_MILLIS;

    /** The longest that a disconnect waits for its last messages to arrive. */
    public static final int LEAVE_TICKS = 3_000 / TICK_MILLIS;

    /** The most that one request has repeated or forwarded. */
    public static final long REPAIR_BYTES = 4 << 20;
}
