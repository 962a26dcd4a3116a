package io.trunkline.amqp.internal.limits;

/** A listener's settings, fixed when it starts. */
public record ListenerLimits(
        int messageBytes,
        int frameBytes,
        int connections,
        int sessionsPerConnection,
        int linksPerSession,
        int links,
        int idleTimeoutMillis,
        int handshakeTimeoutMillis,
        int memoryWaitMillis,
        int transactions,
        int transactionBytes,
        int transactionOperations,
        int transactionTimeoutMillis,
        int detachedLinkTimeoutMillis) {
    /** Of a link's name or address. */
    public static final int NAME_CHARS = 512;

    /** Of a message's header and annotations, which are copied for each delivery. */
    public static final int HEAD_BYTES = 128 << 10;

    /** The direct memory of a connection whose buffers are all full. The JVM allows as much of it as of heap. */
    private static final int CONNECTION_BYTES = 384 << 10;

    private static final int LINK_BYTES = 4 << 10;

    public static int connectionsThatFit() {
        return (int) Math.min(10_000, Runtime.getRuntime().maxMemory() / CONNECTION_BYTES);
    }

    /** In an eighth of the heap. */
    public static int linksThatFit() {
        return (int) Math.min(100_000, Runtime.getRuntime().maxMemory() / 8 / LINK_BYTES);
    }

    /** The description of the error for a client that finds this limit reached. */
    public static String reached(String limit) {
        return "the listener has its limit of " + limit;
    }
}
