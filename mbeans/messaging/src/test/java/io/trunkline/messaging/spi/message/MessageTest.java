package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedByte;
import org.apache.qpid.protonj2.types.UnsignedInteger;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessageTest {
    private static final String VALUE = "005377";

    private static Message parse(String hex) {
        return Message.parse(HexFormat.of().parseHex(hex));
    }

    private static Message delivered(Message message, long eventId, long ttlMillis, int deliveries) {
        var out = new ByteArrayOutputStream();
        out.writeBytes(message.head(eventId, ttlMillis, deliveries));
        out.write(message.bytes(), message.bareOffset(), message.size() - message.bareOffset());
        return Message.parse(out.toByteArray());
    }

    private static Header header(Message message) {
        var decoder = CodecFactory.getDefaultDecoder();
        return (Header) decoder.readObject(
                ProtonBufferAllocator.defaultAllocator().copy(message.bytes()), decoder.newDecoderState());
    }

    @Test
    void aDeliveryHasItsIdAndCountsAndTheContentAsItCame() {
        Map<String, Object> properties = Map.of("text", "größe", "number", 7L, "flag", true);
        Message sent = MessageContent.encode(List.of(1, Map.of("a", 2.5)), properties, true, 5_000)
                .deadLettered(Map.of("x-opt-own", "kept"), 0);
        Message twice = delivered(delivered(sent, 1, 0, 1), 42, 0, 2);
        assertThat(MessageContent.of(twice))
                .isEqualTo(new MessageContent(
                        List.of(1, Map.of("a", 2.5)),
                        properties,
                        Map.of(Message.EVENT_ID, 42L, Message.PUBLISHER, "node", "x-opt-own", "kept")));
        assertThat(header(twice).getDeliveryCount()).isEqualTo(3);
        assertThat(header(twice).isDurable()).isTrue();
        assertThat(sent.expiresAtMillis(1)).as("an annotated copy").isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a3", "a1"})
    void theStampReplacesWhatAClientClaimsUnderASymbolOrAString(String keyType) {
        HexFormat hex = HexFormat.of();
        String claim = keyType + "0f" + hex.formatHex(Message.PUBLISHER.getBytes(UTF_8)) + "a103"
                + hex.formatHex("eve".getBytes(UTF_8));
        byte[] sent = hex.parseHex("005372c11702" + claim + "00537740");
        for (PublisherStamp stamp : List.of(PublisherStamp.ANONYMOUS, new PublisherStamp("ann"))) {
            Message message = Message.parse(sent, stamp);
            for (Message passedOn : List.of(
                    delivered(message, 1, 0, 0), Message.parse(message.sealed().bytes()))) {
                assertThat(passedOn.stamp().user()).isEqualTo(stamp.user());
                assertThat(new String(passedOn.bytes(), UTF_8)).doesNotContain("eve");
            }
        }
    }

    @ParameterizedTest
    @MethodSource("keyValues")
    void aKeyValueReadsAsTextAndGoesOutWithItsOwnType(Object value) {
        byte[] name = {'k'};
        KeyValue key = KeyValue.of(MessageContent.encode(null, Map.of("k", value), false, 0), name);
        assertThat(key).isEqualTo(KeyValue.of(value.toString()));
        assertThat(MessageContent.of(Conventions.deletion(Map.of("k", key.encoded()), PublisherStamp.NODE))
                        .properties())
                .containsEntry("k", value);
    }

    static List<Object> keyValues() {
        return List.of(
                "größe",
                "x".repeat(300),
                true,
                (byte) -1,
                (short) -300,
                -1,
                70_000,
                0L,
                Long.MIN_VALUE,
                new UUID(1, -2),
                UnsignedLong.valueOf(-1L),
                UnsignedInteger.valueOf(7),
                UnsignedByte.valueOf((byte) 200),
                Symbol.valueOf("s"));
    }

    @Test
    void aTimeToLiveRunsFromArrivalAndElseTheAbsoluteExpiryApplies() {
        Message timed = MessageContent.encode("body", Map.of(), false, 5_000);
        assertThat(timed.expiresAtMillis(100)).isEqualTo(5_100);
        assertThat(header(delivered(timed, 1, 1_234, 0)).getTimeToLive()).isEqualTo(1_234);
        assertThat(parse("005373c01209" + "40".repeat(8) + "830000000000000100").expiresAtMillis(100))
                .isEqualTo(256);
    }

    @Test
    void otherEncodingsOfTheSameSectionsAreRead() {
        String symbolic = "00a310" + HexFormat.of().formatHex("amqp:header:list".getBytes(UTF_8));
        assertThat(parse(symbolic + "d000000006000000015601").isDurable()).isTrue();
        assertThat(parse("0080000000000000007045" + VALUE + "40").isDurable()).isFalse();
        assertThat((byte[]) MessageContent.of(parse("005375a00101" + "005375b00000000102"))
                        .body())
                .containsExactly(1, 2);
    }

    @ParameterizedTest
    @CsvSource({
        "'', cut short",
        "a10161, no descriptor",
        "00531040, no known kind",
        "005377a105, cut short",
        "005377ff, no AMQP type",
        "0053774000537740, cannot follow",
        "0053774000537045, cannot follow",
        "005375a100, another type",
        "005374c1020140, key without a value",
        "005377c003014040, longer than its elements",
        "005377d000000004ffffffff, cut short",
        "005377f000000005ffffffff40, elements of no size",
        "005370c00301a100, wrong type"
    })
    void aMalformedMessageIsRefusedWithItsReason(String hex, String reason) {
        assertThatThrownBy(() -> parse(hex))
                .isInstanceOf(MalformedMessageException.class)
                .hasMessageContainingAll("at byte", reason);
    }

    @Test
    void anAbridgedMessageKeepsItsPropertiesAndTheStartOfItsBody() {
        Message text = MessageContent.encode("\u20ac".repeat(100), Map.of("id", 7), true, 0);

        assertThat(MessageContent.abridged(text, 100, 8).body()).isEqualTo("\u20ac\u20ac");
        assertThat(MessageContent.abridged(text, 100, 8).properties()).isEqualTo(Map.of("id", 7));
        assertThat(MessageContent.abridged(text, 10, 8).properties()).isEmpty();
        assertThat(MessageContent.abridged(MessageContent.encode(new byte[300], Map.of(), false, 0), 100, 8)
                        .body())
                .isEqualTo(new byte[8]);
        assertThat(MessageContent.abridged(MessageContent.encode(List.of(1), Map.of(), false, 0), 100, 8)
                        .body())
                .asString()
                .startsWith("(a value of ");
    }

    @Test
    void nestingIsAllowedUpToTheLimit() {
        Object nested = "core";
        for (int i = 0; i < Message.MAX_NESTING; i++) {
            nested = List.of(nested);
        }
        Object deepest = nested;
        assertThat(MessageContent.of(MessageContent.encode(deepest, Map.of(), false, 0))
                        .body())
                .isEqualTo(deepest);
        assertThatThrownBy(() -> MessageContent.encode(List.of(deepest), Map.of(), false, 0))
                .hasMessageContaining("nested");
        assertThatThrownBy(() -> parse(VALUE + "00".repeat(100_000))).hasMessageContaining("nested");
    }

    @Test
    void aDamagedMessageIsRefusedOrCanBeDelivered() {
        byte[] good = MessageContent.encode(List.of("a", new int[] {1, 2}, Map.of("b", 1L)), Map.of("p", "q"), true, 9)
                .deadLettered(Map.of("x-opt-a", "b"), 0)
                .bytes();
        var random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 30_000; i++) {
            byte[] bytes = good.clone();
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            Throwable failure = catchThrowable(() -> Message.parse(bytes));
            if (failure == null) {
                assertThat(delivered(Message.parse(bytes), 1, 1, 1).size()).isPositive();
            } else {
                assertThat(failure).isInstanceOf(MalformedMessageException.class);
                refused++;
            }
        }
        assertThat(refused).isBetween(1_000, 29_000);
    }
}
