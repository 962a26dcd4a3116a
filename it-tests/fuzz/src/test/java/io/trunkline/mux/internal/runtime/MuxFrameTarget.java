package io.trunkline.mux.internal.runtime;

import io.trunkline.fuzz.Target;
import io.trunkline.mux.internal.runtime.serialization.MessageCodec;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.FrameCodec;
import io.trunkline.mux.internal.wire.HostAbsence;
import io.trunkline.mux.internal.wire.MalformedFrameException;
import io.trunkline.mux.internal.wire.MemberStatus;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.QuiesceLevel;
import io.trunkline.mux.internal.wire.ServiceHosting;
import io.trunkline.mux.internal.wire.StateClaim;
import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StreamAdmission;
import io.trunkline.mux.internal.wire.StreamBatch;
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
        var claim = new StateClaim(1_000, MEMBER, 3, false, MEMBER, 99);
        ByteArray payload =
                MessageCodec.encodePlain(new BytesMessage(null, new byte[5])).alone();
        var hosting = new ServiceHosting("orders", 2, true, true, claim, null);
        var absence = new HostAbsence(MEMBER, 2, 5, false, "a", "127.0.0.1:7800", List.of(MEMBER));
        var holdings = new StateHoldings(
                claim, Map.of(stream, 9L), List.of(new BatchSpan(stream, 4, 9)), List.of(absence), true);
        return Stream.of(
                        new MuxFrame.Announce(
                                view, 6, false, new MemberStatus(false, true, false), List.of(hosting), List.of("x")),
                        new MuxFrame.Data(stream, 8, 7, new StreamBatch(9, false, 1, payload)),
                        new MuxFrame.Status(
                                stream, view, 9, 8, 7, List.of(new StreamAdmission(MEMBER, 1, 1, 0, false))),
                        new MuxFrame.TailReport(stream, 5, true, true, 0, 4, 9),
                        new MuxFrame.Offer(3, 500, 40, holdings),
                        new MuxFrame.Chunk("orders", 3, 0, payload),
                        new MuxFrame.Quiesced(4, view, QuiesceLevel.DRAINED))
                .map(MuxFrameTarget::encode)
                .toList();
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) throws Exception {
        MuxFrame frame;
        try {
            frame = FrameCodec.decode(new ByteArray(input));
            if (frame instanceof MuxFrame.Data data) {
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
    private static void walk(StreamBatch batch) throws Exception {
        long bytes = 0;
        for (var reader = new MessageCodec.Reader(batch.payload()); reader.advance(); ) {
            bytes += Integer.BYTES
                    + (reader.isPlain() ? reader.plainMessage(MEMBER, null).getLength() : 0);
        }
        Target.check(bytes <= batch.payload().getLength(), "messages lie within their batch");
    }

    private static byte[] encode(MuxFrame frame) {
        ByteArray bytes = FrameCodec.encode(frame);
        return Arrays.copyOfRange(bytes.getArray(), bytes.getOffset(), bytes.getOffset() + bytes.getLength());
    }
}
