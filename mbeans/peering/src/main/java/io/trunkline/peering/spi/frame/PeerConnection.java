package io.trunkline.peering.spi.frame;

/** One end of a connection between two nodes. Any thread may call, and no method blocks. */
public interface PeerConnection {
    /** Frames arrive in the order of the calls, until the connection breaks. */
    void send(PeerFrame frame);

    /** The connection has broken, or is to. It may be called again. */
    void close();

    /** Whether both ends are in one heap, and share their messages. */
    default boolean isInProcess() {
        return false;
    }
}
