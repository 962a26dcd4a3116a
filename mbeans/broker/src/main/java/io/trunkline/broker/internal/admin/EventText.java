package io.trunkline.broker.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.broker.StoreMXBean.EventInfo;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Shows an event to an operator. */
final class EventText {
    private static final int LONGEST = 4_096;

    /** Decoding takes several times a message's size, outside the memory budget. */
    private static final long MOST_DECODED_BYTES = Runtime.getRuntime().maxMemory() / 32;

    private EventText() {}

    static EventInfo describe(Delivery event) {
        MessageContent content;
        try {
            Message message = event.message();
            // A character takes up to four bytes.
            content = message.size() <= MOST_DECODED_BYTES
                    ? MessageContent.of(message)
                    : MessageContent.abridged(message, MOST_DECODED_BYTES, 4 * LONGEST + 8);
        } catch (RuntimeException e) {
            content = new MessageContent("(cannot be decoded: " + e.getMessage() + ")", Map.of(), Map.of());
        }
        return new EventInfo(
                event.eventId(),
                Instant.ofEpochMilli(event.storedAtMillis()).toString(),
                event.message().size(),
                event.deliveryCount(),
                text(content.body()),
                texts(content.properties()),
                texts(content.annotations()));
    }

    private static Map<String, String> texts(Map<String, Object> values) {
        Map<String, String> texts = new LinkedHashMap<>();
        values.forEach((name, value) -> texts.put(String.valueOf(name), text(value)));
        return texts;
    }

    private static String text(@Nullable Object value) {
        String text = value instanceof byte[] bytes ? text(bytes) : Objects.toString(value, "");
        return text.length() <= LONGEST ? text : text.substring(0, LONGEST) + "...";
    }

    private static String text(byte[] bytes) {
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.chars().allMatch(c -> Character.isWhitespace(c) || !Character.isISOControl(c))
                    ? text
                    : hex(bytes);
        } catch (CharacterCodingException e) {
            return hex(bytes);
        }
    }

    private static String hex(byte[] bytes) {
        return "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, LONGEST));
    }
}
