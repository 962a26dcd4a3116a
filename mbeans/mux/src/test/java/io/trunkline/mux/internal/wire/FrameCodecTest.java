package io.trunkline.mux.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.ViewId;
import org.jgroups.util.ByteArray;
import org.jgroups.util.ExtendedUUID;
import org.jgroups.util.UUID;
import org.junit.jupiter.api.Test;

class FrameCodecTest {
    private static final Address A = new UUID(1, 2);
    private static final ViewId VIEW = new ViewId(A, 3);
    private static final StreamId STREAM = new StreamId(A, "größe", 4, 5);
    private static final ByteArray BYTES = new ByteArray(new byte[] {9, 6, 7, 9}, 1, 2);
    private static final StreamBatch BATCH = new StreamBatch(Long.MAX_VALUE, true, 1, BYTES);
    private static final StateClaim CLAIM = new StateClaim(8, A, 2, true, new UUID(3, 4), -1);
    private static final List<StreamPosition> POSITIONS = List.of(new StreamPosition(STREAM, 10));
    private static final List<BatchSpan> SPANS = List.of(new BatchSpan(STREAM, 1, Long.MAX_VALUE));
    private static final List<HostAbsence> ABSENCES =
            List.of(new HostAbsence(A, 1, 2, false, "node", "::1:7800", List.of(A)));
    private static final StateHoldings HOLDINGS = new StateHoldings(CLAIM, Map.of(STREAM, 7L), SPANS, ABSENCES, true);
    private static final List<MuxFrame> ONE_OF_EACH = List.of(
            new MuxFrame.Announce(
                    VIEW,
                    1,
                    true,
                    new MemberStatus(true, false, true),
                    List.of(
                            new ServiceHosting(
                                    "a", 2, true, false, CLAIM, new ExtendedUUID(5, 6).put("rack", new byte[] {7})),
                            new ServiceHosting("b", 3, false, true, null, null)),
                    List.of("c")),
            new MuxFrame.AnnounceAck(VIEW, 1, 2),
            new MuxFrame.Doubt(A),
            new MuxFrame.Data(STREAM, 1, 0, BATCH),
            new MuxFrame.Status(STREAM, VIEW, 1, 2, 3, List.of(new StreamAdmission(A, 3, 4, 5, true))),
            new MuxFrame.Ack(STREAM, 1, 2, 3, 4, 5, true),
            new MuxFrame.Resend(STREAM, 1, 2),
            new MuxFrame.End(STREAM, 1),
            new MuxFrame.TailQuery(STREAM, Long.MIN_VALUE),
            new MuxFrame.TailReport(STREAM, 1, true, false, 2, 3, 4),
            new MuxFrame.TailRequest(STREAM, 1, 2),
            new MuxFrame.Forward(STREAM, 1, BATCH),
            new MuxFrame.FlushRequest(1, List.of("a", "b")),
            new MuxFrame.Mark(1, POSITIONS),
            new MuxFrame.Fetch("a", 1, VIEW, true, POSITIONS, SPANS),
            new MuxFrame.Compare("a", 1, 2, ABSENCES),
            new MuxFrame.Summary("a", 1, HOLDINGS, List.of(STREAM), true, false, true),
            new MuxFrame.Preparing(1, 2),
            new MuxFrame.Offer(1, 2, 3, HOLDINGS),
            new MuxFrame.Refusal(1, "no"),
            new MuxFrame.Finished("a", 1),
            new MuxFrame.Pull("a", 1, 2, 3),
            new MuxFrame.Chunk("a", 1, 2, BYTES),
            new MuxFrame.Reply("a", BYTES),
            new MuxFrame.Quiesce(1, QuiesceLevel.DRAINED),
            new MuxFrame.Quiesced(1, VIEW, QuiesceLevel.BLOCKED),
            new MuxFrame.ViewReport(
                    STREAM, 1, true, -2, false, List.of(3L), new NumberedView(VIEW, 4, List.of(5L, -6L))));

    private static byte[] encode(MuxFrame frame) {
        return copy(FrameCodec.encode(frame));
    }

    private static byte[] copy(ByteArray bytes) {
        return Arrays.copyOfRange(bytes.getArray(), bytes.getOffset(), bytes.getOffset() + bytes.getLength());
    }

    private static MuxFrame decode(byte[] bytes) {
        return FrameCodec.decode(new ByteArray(bytes));
    }

    private static Stream<Class<?>> kinds(Class<?> type) {
        return type.isSealed()
                ? Arrays.stream(type.getPermittedSubclasses()).flatMap(FrameCodecTest::kinds)
                : Stream.of(type);
    }

    @Test
    void everyFrameComesBackAsItWasEvenWithFieldsAppended() {
        assertThat(ONE_OF_EACH.stream().<Class<?>>map(MuxFrame::getClass))
                .containsExactlyInAnyOrderElementsOf(kinds(MuxFrame.class).toList());
        for (MuxFrame frame : ONE_OF_EACH) {
            byte[] bytes = encode(frame);
            assertThat(decode(Arrays.copyOf(bytes, bytes.length + 3)))
                    .usingRecursiveComparison()
                    .withEqualsForType((left, right) -> Arrays.equals(copy(left), copy(right)), ByteArray.class)
                    .withEqualsForType((left, right) -> left.print().equals(right.print()), ExtendedUUID.class)
                    .isEqualTo(frame);
        }
    }

    /** Members of different releases share a group, so these bytes change only with the version. */
    @Test
    void versionTwoKeepsItsBytes() throws Exception {
        var digest = MessageDigest.getInstance("SHA-256");
        ONE_OF_EACH.forEach(frame -> digest.update(encode(frame)));
        assertThat(HexFormat.of().formatHex(digest.digest()))
                .isEqualTo("75521af8975b2d93e696ee96e4f08beabb7f989b43b2bd345f342bb6d626f4ee");
    }

    @Test
    void aSecondFrameForAPayloadLeavesTheFirstAsItWas() {
        var batch = new StreamBatch(1, false, 1, FrameCodec.afterRoom(new byte[200], 200));
        ByteArray first = FrameCodec.encodeInPlace(new MuxFrame.Data(STREAM, 1, 0, batch));
        ByteArray second = FrameCodec.encode(new MuxFrame.Data(STREAM, 2, 0, batch));
        assertThat(first.getArray()).isSameAs(batch.payload().getArray());
        assertThat(((MuxFrame.Data) FrameCodec.decode(first)).stable()).isEqualTo(1);
        assertThat(((MuxFrame.Data) FrameCodec.decode(second)).stable()).isEqualTo(2);
    }

    @Test
    void anotherVersionIsRefusedByName() {
        assertThatThrownBy(() -> decode(new byte[] {1, 1})).hasMessageContaining("wire version 1");
    }

    @Test
    void aBatchCannotCountBytesThatFollowItAsMessages() {
        byte[] bytes = encode(new MuxFrame.Data(STREAM, 1, 0, new StreamBatch(1, false, 9, BYTES)));

        assertThatThrownBy(() -> decode(Arrays.copyOf(bytes, 100))).hasMessageContaining("9 messages in 2 bytes");
    }

    @Test
    void aFrameThatIsCutShortIsRefused() {
        for (MuxFrame frame : ONE_OF_EACH) {
            byte[] bytes = encode(frame);
            for (int length = 0; length < bytes.length; length++) {
                byte[] part = Arrays.copyOf(bytes, length);
                assertThatThrownBy(() -> decode(part)).isInstanceOf(MalformedFrameException.class);
            }
        }
    }

    @Test
    void aDamagedFrameIsReadOrRefusedAndNothingElse() {
        var random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            byte[] bytes = encode(ONE_OF_EACH.get(i % ONE_OF_EACH.size()));
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            Throwable failure = catchThrowable(() -> decode(bytes));
            assertThat(failure == null || failure instanceof MalformedFrameException)
                    .as("%s for %s", failure, HexFormat.of().formatHex(bytes))
                    .isTrue();
        }
    }
}
