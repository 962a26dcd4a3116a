package io.trunkline.mux.internal.wire;

import org.jgroups.util.ByteArray;

/** Application messages that are numbered, acknowledged and repeated as one. The payload never changes. */
public record StreamBatch(long number, boolean outOfBand, int messages, ByteArray payload) {
    private static final int BOOKKEEPING_BYTES = 256;

    /** What the batch costs in credit; a small one takes more memory than its payload. */
    public int weight() {
        return payload.getLength() + BOOKKEEPING_BYTES;
    }
}
