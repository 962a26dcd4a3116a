package io.trunkline.mux.internal.runtime;

import io.trunkline.fuzz.Target;
import io.trunkline.mux.internal.wire.Absence;
import io.trunkline.mux.internal.wire.Admission;
import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.Claim;
import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.FrameCodec;
import io.trunkline.mux.internal.wire.Holdings;
import io.trunkline.mux.internal.wire.Hosting;
import io.trunkline.mux.internal.wire.MalformedFrameException;
import io.trunkline.mux.internal.wire.Quiet;
import io.trunkline.mux.internal.wire.Span;
import io.trunkline.mux.internal.wire.Standing;
import io.trunkline.mux.internal.wire.StreamId;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.ViewId;
import org.jgroups.util.ByteArray;
import org.jgroups.util.UUID;

/** The multiplexer's frames, and the messages in a batch. What is read must be written and read again unchanged. */
public final class MuxFrameTarget implements Target {
    private static final Address MEMBER = new UUID(7, 11);

    @Override
    public List<byte[]> seeds() {
        var view = new ViewId(MEMBER, 40);
        var stream = new StreamId(MEMBER, "orders", 2, StreamId.MULTICAST);
        var claim = new Claim(1_000, MEMBER, 3, false, MEMBER, 99);
        ByteArray payload =
                MessageCodec.encodePlain(new BytesMessage(null, new byte[5])).alone();
        var hosting = new Hosting("orders", 2, true, true, claim, null);
        var absence = new Absence(MEMBER, 2, 5, false, "a", "127.0.0.1:7800", List.of(MEMBER));
        var holdings = new Holdings(claim, Map.of(stream, 9L), List.of(new Span(stream, 4, 9)), List.of(absence), true);
        return Stream.of(
                        new Frame.Announce(
                                view, 6, false, new Standing(false, true, false), List.of(hosting), List.of("x")),
                        new Frame.Data(stream, 8, 7, new Batch(9, false, 1, payload)),
                        new Frame.Status(stream, view, 9, 8, 7, List.of(new Admission(MEMBER, 1, 1, 0, false))),
                        new Frame.TailReport(stream, 5, true, true, 0, 4, 9),
                        new Frame.Offer(3, 500, 40, holdings),
                        new Frame.Chunk("orders", 3, 0, payload),
                        new Frame.Quiesced(4, view, Quiet.DRAINED))
                .map(MuxFrameTarget::encode)
                .toList();
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) throws Exception {
        Frame frame;
        try {
            frame = FrameCodec.decode(new ByteArray(input));
            if (frame instanceof Frame.Data data) {
                walk(data.batch());
            }
        } catch (MalformedFrameException refused) {
            return false;
        }
        byte[] written = encode(frame);
        Target.check(Arrays.equals(written, encode(FrameCodec.decode(new ByteArray(written)))), "the round trip");
        return true;
    }

    /** A message in full form is left unread, since JGroups decodes that. */
    private static void walk(Batch batch) throws Exception {
        long bytes = 0;
        for (var reader = new MessageCodec.Reader(batch.payload()); reader.advance(); ) {
            bytes += Integer.BYTES
                    + (reader.isPlain() ? reader.plainMessage(MEMBER, null).getLength() : 0);
        }
        Target.check(bytes <= batch.payload().getLength(), "messages lie within their batch");
    }

    private static byte[] encode(Frame frame) {
        ByteArray bytes = FrameCodec.encode(frame);
        return Arrays.copyOfRange(bytes.getArray(), bytes.getOffset(), bytes.getOffset() + bytes.getLength());
    }
}
