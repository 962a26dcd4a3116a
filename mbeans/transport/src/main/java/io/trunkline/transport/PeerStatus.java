package io.trunkline.transport;

/**
 * How sending to one peer has gone.
 *
 * @param address the peer's {@code host:port}
 * @param queuedBytes what waits for the peer's socket
 * @param failures connections that could not be made, were refused, broke or stalled
 * @param droppedFrames frames given up because the queue was full or the connection failed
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
