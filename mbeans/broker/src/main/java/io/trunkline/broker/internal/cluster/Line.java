package io.trunkline.broker.internal.cluster;

/** One end of a connection between a gateway and the leader. Any thread may call, and no method blocks. */
public interface Line {
    /** Frames arrive in the order of the calls, until the line breaks. */
    void send(Frame frame);

    /** The line has broken, or is to. It may be called again. */
    void close();

    /** Whether this end is a gateway's own, which then shares its messages with a leader in the same heap. */
    default boolean isInProcess() {
        return false;
    }
}
