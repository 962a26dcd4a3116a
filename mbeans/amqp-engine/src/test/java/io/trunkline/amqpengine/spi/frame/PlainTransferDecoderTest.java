package io.trunkline.amqpengine.spi.frame;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.Test;

class PlainTransferDecoderTest {
    private static final List<String> PLAIN = List.of(
            "005314c00704" + "4343a0010043",
            "005314c01406" + "7000000001" + "70ffffffff" + "a00400000001" + "434142",
            "005314d0000000140000000b" + "5201" + "52ff" + "a0020102" + "43404140404242" + "40");

    private static List<Object> meaning(Transfer it) {
        return Arrays.asList(
                it.getHandle(),
                it.hasDeliveryId(),
                it.getDeliveryId(),
                HexFormat.of().formatHex(it.getDeliveryTag().tagBytes()),
                it.getMessageFormat(),
                it.getSettled(),
                it.getMore(),
                it.getRcvSettleMode(),
                it.getState(),
                it.getResume(),
                it.getAborted());
    }

    @Test
    void whateverItTakesMeansWhatItDoesToTheGeneralDecoder() {
        var random = new Random(1);
        var decoder = CodecFactory.getDecoder();
        for (int round = 0; round < 30_000; round++) {
            byte[] bytes = HexFormat.of().parseHex(PLAIN.get(round % PLAIN.size()));
            boolean whole = round < PLAIN.size();
            int at = random.nextInt(bytes.length);
            // A list's size has been checked before.
            boolean inSize = at >= 4 && at < (bytes[3] == (byte) 0xC0 ? 5 : 8);
            if (!whole && !inSize) {
                bytes[at] = (byte) (random.nextBoolean() ? random.nextInt(256) : 0x40 + random.nextInt(4));
            }
            Transfer plain = PlainTransferDecoder.decode(bytes, 0, bytes.length);
            assertThat(plain != null || !whole).as("example %d is plain", round).isTrue();
            if (plain != null) {
                Object general = decoder.readObject(
                        ProtonBufferAllocator.defaultAllocator().copy(bytes), decoder.newDecoderState());
                assertThat(meaning(plain)).as(HexFormat.of().formatHex(bytes)).isEqualTo(meaning((Transfer) general));
            }
        }
    }
}
