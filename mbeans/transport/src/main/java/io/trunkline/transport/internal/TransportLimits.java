package io.trunkline.transport.internal;

/** The transport's bounds; a value that could never work is refused under its attribute's name. */
public record TransportLimits(
        long connectTimeoutMillis, long stallTimeoutMillis, long maxQueueBytes, int maxFrameBytes, int maxConnections) {
    /** How often connections are checked. Stalls are counted in ticks, so a member's own pause blames no one. */
    static final long TICK_MILLIS = 250;

    /** The longest that closing spends on anything. */
    static final long CLOSE_MILLIS = 1_000;

    public TransportLimits {
        require("connect_timeout", connectTimeoutMillis, 1, Integer.MAX_VALUE);
        require("stall_timeout", stallTimeoutMillis, 2 * TICK_MILLIS, Integer.MAX_VALUE);
        require("max_queue_size", maxQueueBytes, 1, Long.MAX_VALUE / 2);
        require("max_frame_size", maxFrameBytes, 1_000, 1_000_000_000);
        require("max_connections", maxConnections, 1, Integer.MAX_VALUE);
    }

    private static void require(String attribute, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    "VirtualMulticast.%s is %d; set it between %d and %d".formatted(attribute, value, least, most));
        }
    }
}
