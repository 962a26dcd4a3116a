package io.trunkline.messaging.spi.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SelectorTest {
    private static final Message SAMPLE = with(Map.ofEntries(
            Map.entry("i", 7),
            Map.entry("b", (byte) 3),
            Map.entry("sh", (short) 3),
            Map.entry("big", 1L << 40),
            Map.entry("f", 1.1f),
            Map.entry("d", 2.5),
            Map.entry("nan", Double.NaN),
            Map.entry("yes", true),
            Map.entry("s", "it's"),
            Map.entry("two", "2"),
            Map.entry("größe", "5 $0041 €"),
            Map.entry("a-b", 1),
            Map.entry("$_1", "_a%\n😀")));

    private static Message with(Map<String, Object> properties) {
        return MessageContent.encode("body", properties, true, 0);
    }

    private static boolean matches(String selector, Message message) {
        return Selector.parse(selector).matches(message, 0);
    }

    private static void assertValue(String selector, boolean isTrue, boolean isFalse) {
        assertThat(matches(selector, SAMPLE)).as("is true").isEqualTo(isTrue);
        assertThat(matches("NOT (" + selector + ")", SAMPLE)).as("is false").isEqualTo(isFalse);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NOT i = 2",
                "NOT s LIKE 'x' AND yes",
                "yes OR yes AND FALSE",
                "not not yes",
                "yes = TrUe",
                "i > b AND b < i AND sh = b AND big > sh AND d > f AND i = 7.0",
                "f = 1.1F AND f <> 1.1 AND f + f = 2.2f",
                "i / 2 = 3 AND i / 2. = 3.5 AND i % 4 = 3",
                "1 + 2 * 3 = i AND 10 - 2 - 1 = i AND -i = -(+7)",
                "i = 07 AND i = 0x7 AND i = 7L AND i = 0x7L AND i = .7E1 AND i = 7d AND 0L = 0",
                "010 = 8",
                "big > -9223372036854775808 AND big < 9223372036854775807",
                "i BETWEEN 7 AND 7 AND i NOT BETWEEN 8 AND 9",
                "s = 'it''s'",
                "s IN ('a', 'it''s') AND s NOT IN ('a')",
                "größe = '5 $0041 €'",
                "\"a-b\" = 1",
                "$_1 LIKE '\\_a\\%__' ESCAPE '\\'",
                "s LIKE '%' AND s LIKE 'i%%s' AND s NOT LIKE 'i.*'",
                "nan <> nan",
                "none IS NULL AND s IS NOT NULL AND S IS NULL",
                "none = 1 OR yes",
                "i\t=\n7\r\f"
            })
    void theseAreTrue(String selector) {
        assertValue(selector, true, false);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "two = 2",
                "two <> 2",
                "two > 1",
                "two + 1 = 3",
                "two + two = '22'",
                "yes = 'true'",
                "s > two",
                "i LIKE '7'",
                "i IN ('7')",
                "i NOT IN ('7')",
                "s = 'IT''S'",
                "nan = nan",
                "nan >= 0",
                "none = 1 AND FALSE",
                "s LIKE 'it'"
            })
    void theseAreFalse(String selector) {
        assertValue(selector, false, true);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "none",
                "none = 1",
                "none <> 1",
                "none = nothing",
                "none + 1 > 0",
                "none IN ('a')",
                "none NOT IN ('a')",
                "none LIKE '%'",
                "none NOT LIKE 'a'",
                "none BETWEEN 1 AND 2",
                "none AND yes",
                "none OR FALSE",
                "i / 0 = 1"
            })
    void theseAreUnknown(String selector) {
        assertValue(selector, false, false);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        a =                      | needs a name or a value after "=", but ends there
        a = 1 b                  | needs AND, OR or its end after "1", but has "b"
        a == 1                   | but has "="
        (a = 1                   | needs )
        a = 'open                | unclosed quote or a stray character after "="
        a != 1                   | stray character after "a"
        a = NULL                 | but has "NULL"
        and = 1                  | at its start
        a → b                    | but has "→"
        1 + 1                    | a number stands where a condition belongs
        a > 'b'                  | a string stands where a number belongs
        a + TRUE = 1             | a condition stands where a number belongs
        a IN (1)                 | a string in single quotes
        a IN ()                  | a string in single quotes
        a NOT NULL               | BETWEEN, IN or LIKE
        a LIKE 'b' ESCAPE 'cd'   | one character
        a = 9223372036854775808  | no long or double
        XPATH '//a'              | not supported
        a = 1 OR xquery 'b'      | not supported
        """)
    void aMistakeIsNamed(String selector, String problem) {
        assertThatThrownBy(() -> Selector.parse(selector))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(problem);
    }

    @Test
    void aBlankSelectorSelectsAll() {
        assertThat(matches(" \n", SAMPLE)).isTrue();
    }

    @Test
    void lengthAndNestingAreBoundedAndChainsNeedNoStack() {
        int most = Selector.MAX_NESTING;
        assertThat(matches("(".repeat(most) + "yes" + ")".repeat(most), SAMPLE)).isTrue();
        assertThat(matches("0" + "+1".repeat(8_000) + "=8000", SAMPLE)).isTrue();
        assertThat(matches("i=0 OR ".repeat(2_000) + "yes", SAMPLE)).isTrue();
        for (String opening : List.of("(", "NOT ", "- ")) {
            assertThatThrownBy(() -> Selector.parse(opening.repeat(4_000) + "i"))
                    .hasMessageContaining("nested");
        }
        assertThatThrownBy(() -> Selector.parse("a".repeat(Selector.MAX_LENGTH + 1)))
                .hasMessageContaining("shorten");
    }

    @Test
    void aCostlyPatternIsGivenUpAndALongValueIsNot() {
        Message message = with(Map.of("s", "a".repeat(4_000_000) + "b"));
        assertThat(matches("s LIKE '" + "%a".repeat(1_000) + "%b'", message)).isTrue();
        assertThat(matches("s NOT LIKE '%ac%'", message)).isTrue();
        assertThat(matches("s NOT LIKE '%" + "a".repeat(16_000) + "c'", message))
                .isFalse();
    }

    @Test
    void likeAgreesWithARegularExpression() {
        var random = new Random(7);
        for (int i = 0; i < 3_000; i++) {
            String pattern = word(random, "ab%_");
            String text = word(random, "ab");
            assertThat(matches("s LIKE '" + pattern + "'", with(Map.of("s", text))))
                    .as("%s like %s", text, pattern)
                    .isEqualTo(text.matches(pattern.replace("%", ".*").replace('_', '.')));
        }
    }

    private static String word(Random random, String letters) {
        return random.ints(random.nextInt(7), 0, letters.length())
                .mapToObj(at -> letters.substring(at, at + 1))
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource({
        "a10161, ID:AMQP_NO_PREFIX:a, a",
        "a10449443a61, ID:a, ID:a",
        "a10d49443a414d51505f555549443a, ID:AMQP_STRING:ID:AMQP_UUID:,",
        "80ffffffffffffffff, ID:AMQP_ULONG:18446744073709551615,",
        "a0020aff, ID:AMQP_BINARY:0AFF,",
        "9800000000000000010000000000000002, ID:AMQP_UUID:00000000-0000-0001-0000-000000000002,"
    })
    void idsReadAsInQpidJms(String encoded, String messageId, @Nullable String correlationId) {
        String fields = "06" + encoded + "40404040" + encoded;
        Message message =
                Message.parse(HexFormat.of().parseHex("005373c0%02x%s".formatted(fields.length() / 2, fields)));
        assertThat(matches("JMSMessageID = '" + messageId + "'", message)).isTrue();
        String correlation = Objects.requireNonNullElse(correlationId, messageId);
        assertThat(matches("JMSCorrelationID = '" + correlation + "'", message)).isTrue();
    }

    @Test
    void headersHaveTheirDefaultsAndCountDeliveries() {
        assertValue("JMSPriority = 4 AND JMSDeliveryMode = 'PERSISTENT' AND JMSTimestamp = 0", true, false);
        assertValue("JMSType IS NULL AND JMSXGroupSeq IS NULL AND JMSXUserID IS NULL", true, false);
        Selector third = Selector.parse("JMSXDeliveryCount = 3 AND JMSRedelivered");
        assertThat(third.matches(SAMPLE, 1)).isFalse();
        assertThat(third.matches(SAMPLE, 2)).isTrue();
    }
}
