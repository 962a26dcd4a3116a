package io.trunkline.cli.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.broker.internal.local.Events;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Section;
import org.jspecify.annotations.Nullable;

/** A delivery as {@code subscribe} prints it. Bytes that are not UTF-8 are shown in hexadecimal. */
public final class ShownEvent {
    private static final String EVENT_ID = "x-stream-offset";

    private ShownEvent() {}

    public static String text(Message<?> message) throws ClientException {
        Object body = shown(body(message));
        return body instanceof List<?> || body instanceof Map<?, ?>
                ? Printed.json(body)
                : Printed.line(Objects.toString(body, ""));
    }

    public static String json(Message<?> message) throws ClientException {
        Map<String, Object> properties = new LinkedHashMap<>();
        Map<String, Object> annotations = new LinkedHashMap<>();
        message.forEachProperty(properties::put);
        message.forEachAnnotation(annotations::put);
        Map<String, @Nullable Object> event = new LinkedHashMap<>();
        event.put("id", annotations.remove(EVENT_ID));
        event.put("deliveryCount", message.deliveryCount());
        event.put("body", shown(body(message)));
        event.put("properties", shown(Events.plain(properties)));
        event.put("annotations", shown(Events.plain(annotations)));
        return Printed.json(event);
    }

    /** A body may come in several sections, of which {@code Message.body()} gives only the first. */
    private static @Nullable Object body(Message<?> message) throws ClientException {
        var data = new ByteArrayOutputStream();
        List<Object> sequence = new ArrayList<>();
        for (Section<?> section : message.toAdvancedMessage().bodySections()) {
            if (section instanceof AmqpValue<?>) {
                return Events.plain(section.getValue());
            } else if (section.getValue() instanceof byte[] bytes) {
                data.writeBytes(bytes);
            } else if (section.getValue() instanceof List<?> list) {
                sequence.addAll(list);
            }
        }
        return sequence.isEmpty() ? data.toByteArray() : Events.plain(sequence);
    }

    /** With bytes as text. */
    private static @Nullable Object shown(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            try {
                return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            } catch (CharacterCodingException e) {
                return "0x" + HexFormat.of().formatHex(bytes);
            }
        } else if (value instanceof Map<?, ?> map) {
            return shownMap(map);
        } else if (value instanceof List<?> list) {
            return list.stream().map(ShownEvent::shown).toList();
        }
        return value;
    }

    private static Map<String, @Nullable Object> shownMap(Map<?, ?> map) {
        Map<String, @Nullable Object> shown = new LinkedHashMap<>();
        map.forEach((key, value) -> shown.put(String.valueOf(shown(key)), shown(value)));
        return shown;
    }
}
