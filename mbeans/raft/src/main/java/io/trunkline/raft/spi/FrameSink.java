package io.trunkline.raft.spi;

/** One direction of a connection between a {@link LeaderClient} and a {@link LeaderTerm}. No method blocks. */
public interface FrameSink<T> {
    void send(T frame);

    /** Ends the connection. It may be called more than once. */
    void close();
}
