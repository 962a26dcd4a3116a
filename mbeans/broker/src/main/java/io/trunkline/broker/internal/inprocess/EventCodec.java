package io.trunkline.broker.internal.inprocess;

import io.trunkline.broker.Event;
import io.trunkline.broker.PublishOptions;
import io.trunkline.broker.spi.admin.JdkValues;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.protonj2.types.Binary;
import org.jspecify.annotations.Nullable;

/** Turns an application's values into messages, and messages into values whose classes it can see. */
public final class EventCodec {
    private EventCodec() {}

    static Message encode(@Nullable Object body, Map<String, ?> properties, PublishOptions options) {
        Map<String, Object> amqpProperties = new LinkedHashMap<>();
        properties.forEach((name, value) -> {
            checkProperty(name, value);
            amqpProperties.put(name, amqp(value, 0));
        });
        Object amqpBody = body instanceof byte[] ? body : amqp(body, 0);
        long ttlMillis = options.ttl().isZero() ? 0 : Math.max(1, options.ttl().toMillis());
        Message message = MessageContent.encode(amqpBody, amqpProperties, options.durable(), ttlMillis);
        if (message.size() > Message.MOST_BYTES) {
            throw new IllegalArgumentException("a message of " + message.size() + " bytes is over the limit of "
                    + Message.MOST_BYTES + "; split it");
        }
        return message;
    }

    private static void checkProperty(@Nullable String name, @Nullable Object value) {
        if (name == null || !isSimple(value)) {
            throw new IllegalArgumentException("property '" + name
                    + "' cannot be published; give it a name, and a string, boxed primitive, UUID or byte array");
        }
    }

    /** ProtonJ2 would encode a byte array as an array of numbers. */
    private static @Nullable Object amqp(@Nullable Object value, int depth) {
        if (depth >= Message.MAX_NESTING) {
            throw new IllegalArgumentException(
                    "the body is nested " + Message.MAX_NESTING + " deep, or holds itself; flatten it");
        } else if (value instanceof List<?> list) {
            return list.stream().map(each -> amqp(each, depth + 1)).toList();
        } else if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
            map.forEach((key, each) -> copy.put(amqp(key, depth + 1), amqp(each, depth + 1)));
            return copy;
        } else if (value != null && !isSimple(value)) {
            throw new IllegalArgumentException("a " + value.getClass().getName()
                    + " cannot be published; use strings, byte arrays, boxed primitives, lists and maps");
        }
        return value instanceof byte[] bytes ? new Binary(bytes) : value;
    }

    private static boolean isSimple(@Nullable Object value) {
        return value == null
                || value instanceof byte[]
                || value instanceof UUID
                || value instanceof String
                || value instanceof Boolean
                || value instanceof Character
                || (value instanceof Number && value.getClass().getPackageName().equals("java.lang"));
    }

    static Event decode(Delivery delivery) {
        MessageContent content = MessageContent.of(delivery.message());
        return new Event(
                delivery.eventId(),
                Instant.ofEpochMilli(delivery.storedAtMillis()),
                delivery.deliveryCount(),
                JdkValues.of(content.body()),
                plainValues(content.properties()),
                plainValues(content.annotations()));
    }

    private static Map<String, Object> plainValues(Map<String, Object> values) {
        Map<String, Object> plain = new LinkedHashMap<>();
        values.forEach((name, value) -> plain.put(name, JdkValues.of(value)));
        return plain;
    }
}
