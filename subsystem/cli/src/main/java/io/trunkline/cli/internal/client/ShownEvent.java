package io.trunkline.cli.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.text.Json;
import io.trunkline.broker.spi.admin.JdkValues;
import io.trunkline.security.spi.Caller;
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

    private static final String PUBLISHER = "x-opt-publisher";
    private static final String NOTICE = "trunkline:";

    private ShownEvent() {}

    /** Such as {@code caught-up}, or empty for an event. A client's message may have that subject, but not that stamp. */
    public static String notice(Message<?> message) throws ClientException {
        String subject = Objects.requireNonNullElse(message.subject(), "");
        return subject.startsWith(NOTICE) && Caller.NODE.equals(message.annotation(PUBLISHER))
                ? subject.substring(NOTICE.length())
                : "";
    }

    /** An event without a body shows its properties, since they are all that it says. */
    public static String text(Message<?> message, boolean verbose) throws ClientException {
        if (!notice(message).isEmpty()) {
            return "[" + Printed.line(notice(message)) + "]";
        }
        List<String> parts = new ArrayList<>();
        if (verbose) {
            parts.add(Objects.toString(message.annotation(EVENT_ID), "-"));
            parts.add(Printed.line(Objects.toString(message.annotation(PUBLISHER), "-")));
        }
        boolean bodiless = message.body() == null;
        if (message.hasProperties() && (verbose || bodiless)) {
            parts.add(Json.write(properties(message)));
        }
        if (!bodiless) {
            parts.add(bodyText(message));
        }
        return String.join(" ", parts);
    }

    private static @Nullable Object properties(Message<?> message) throws ClientException {
        Map<String, Object> properties = new LinkedHashMap<>();
        message.forEachProperty(properties::put);
        return shown(JdkValues.of(properties));
    }

    private static String bodyText(Message<?> message) throws ClientException {
        Object body = shown(body(message));
        return body instanceof List<?> || body instanceof Map<?, ?>
                ? Json.write(body)
                : Printed.line(Objects.toString(body, ""));
    }

    public static String json(Message<?> message) throws ClientException {
        Map<String, Object> annotations = new LinkedHashMap<>();
        message.forEachAnnotation(annotations::put);
        Map<String, @Nullable Object> event = new LinkedHashMap<>();
        event.put("id", annotations.remove(EVENT_ID));
        if (!notice(message).isEmpty()) {
            event.put("notice", notice(message));
            return Json.write(event);
        }
        event.put("publisher", annotations.get(PUBLISHER));
        event.put("deliveryCount", message.deliveryCount());
        event.put("body", shown(body(message)));
        event.put("properties", properties(message));
        event.put("annotations", shown(JdkValues.of(annotations)));
        return Json.write(event);
    }

    /** A body may come in several sections, of which {@code Message.body()} gives only the first. */
    private static @Nullable Object body(Message<?> message) throws ClientException {
        var data = new ByteArrayOutputStream();
        List<Object> sequence = new ArrayList<>();
        for (Section<?> section : message.toAdvancedMessage().bodySections()) {
            if (section instanceof AmqpValue<?>) {
                return JdkValues.of(section.getValue());
            } else if (section.getValue() instanceof byte[] bytes) {
                data.writeBytes(bytes);
            } else if (section.getValue() instanceof List<?> list) {
                sequence.addAll(list);
            }
        }
        return sequence.isEmpty() ? data.toByteArray() : JdkValues.of(sequence);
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
