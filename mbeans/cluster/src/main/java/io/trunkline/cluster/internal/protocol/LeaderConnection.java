package io.trunkline.cluster.internal.protocol;

/** One end of a connection between a gateway and the leader. Any thread may call, and no method blocks. */
public interface LeaderConnection {
    /** Frames arrive in the order of the calls, until the connection breaks. */
    void send(GatewayFrame frame);

    /** The connection has broken, or is to. It may be called again. */
    void close();

    /** Whether this end is a gateway's own, which then shares its messages with a leader in the same heap. */
    default boolean isInProcess() {
        return false;
    }
}
