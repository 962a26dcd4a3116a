package io.trunkline.mux.internal.protocol;

/**
 * What is remembered of a stream that is over.
 *
 * @param admitted whether this host had a part in it; if not, the numbers are those of the others
 */
record Ending(boolean admitted, long base, long last) {
    static Ending of(Inbound stream) {
        return new Ending(stream.admitted(), stream.base, stream.position);
    }
}
