package io.trunkline.mux.internal.protocol.delivery;

/**
 * What is remembered of a stream that is over.
 *
 * @param admitted whether this host had a part in it; if not, the numbers are those of the others
 */
record EndedStream(boolean admitted, long base, long last) {
    static EndedStream of(InboundStream stream) {
        return new EndedStream(stream.admitted(), stream.base, stream.position);
    }
}
