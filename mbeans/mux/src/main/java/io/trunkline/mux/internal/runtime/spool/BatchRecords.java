package io.trunkline.mux.internal.runtime.spool;

import io.trunkline.mux.internal.wire.MalformedFrameException;
import io.trunkline.mux.internal.wire.StoredForms;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** Batches one after another in a stream of bytes, each behind its length. A length of 0 ends them. */
public final class BatchRecords {
    /** Takes batches, and may fail to store them. */
    @FunctionalInterface
    public interface Sink {
        void accept(Spooled spooled) throws IOException;
    }

    private BatchRecords() {}

    static void write(Spooled spooled, OutputStream out) throws IOException {
        ByteArray head = StoredForms.encodeHead(spooled);
        ByteArray payload = spooled.batch().payload();
        out.write(ByteBuffer.allocate(Integer.BYTES + head.getLength())
                .putInt(head.getLength() + payload.getLength())
                .put(head.getArray(), head.getOffset(), head.getLength())
                .array());
        out.write(payload.getArray(), payload.getOffset(), payload.getLength());
    }

    public static void writeEnd(OutputStream out) throws IOException {
        out.write(new byte[Integer.BYTES]);
    }

    /** Returns null at the end. */
    public static @Nullable Spooled read(DataInputStream in) throws IOException {
        int length = in.readInt();
        try {
            return length == 0 ? null : StoredForms.decodeSpooled(new ByteArray(in.readNBytes(length)));
        } catch (MalformedFrameException | IllegalArgumentException e) {
            throw new IOException("a batch cannot be read: " + e.getMessage(), e);
        }
    }
}
