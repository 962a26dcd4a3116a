package io.trunkline.mux.internal.wire;

import org.jgroups.util.ByteArray;

/** What spools and saved states hold, in the fields of frames but without a frame's version. */
public final class StoredForms {
    /** A batch and the stream that it is from. */
    public record Spooled(StreamId stream, StreamBatch batch) {}

    private StoredForms() {}

    /** The batch's payload follows these bytes. */
    public static ByteArray encodeHead(Spooled spooled) {
        return new FieldWriter().stream(spooled.stream()).batch(spooled.batch()).head();
    }

    public static Spooled decodeSpooled(ByteArray bytes) {
        var in = new FieldReader(bytes);
        return new Spooled(in.stream(), in.batch());
    }

    public static ByteArray encode(StateHoldings holdings) {
        return new FieldWriter().holdings(holdings).written(false);
    }

    public static StateHoldings decodeHoldings(ByteArray bytes) {
        return new FieldReader(bytes).holdings();
    }
}
