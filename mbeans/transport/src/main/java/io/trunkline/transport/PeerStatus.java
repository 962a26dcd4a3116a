package io.trunkline.transport;

/**
 * The connection to one peer, and its counters.
 *
 * @param address the peer's {@code host:port}
 * @param queuedBytes the bytes that wait for the peer's socket
 * @param failures connections that could not be made, were refused, broke or stalled
 * @param droppedFrames frames dropped because the queue was full or the connection failed
 * @param lastFailure why the latest failure happened; empty if there was none
 */
public record PeerStatus(
        String address,
        boolean connected,
        long sentBytes,
        long queuedBytes,
        long failures,
        long droppedFrames,
        String lastFailure) {}
