package io.trunkline.mux.internal.protocol;

/**
 * What is remembered of a stream that is over.
 *
 * @param admitted whether this host had a part in it; if not, the numbers are those of the others
 * @param agreed whether all hosts end with the same batch
 */
record Ending(boolean admitted, long base, long heldAbove, long last, boolean agreed) {
    static Ending of(Inbound stream) {
        return new Ending(stream.admitted(), stream.base, stream.heldAbove, stream.position, stream.complete);
    }
}
