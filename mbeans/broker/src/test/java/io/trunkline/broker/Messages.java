package io.trunkline.broker;

import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.message.PublisherStamp;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Properties;

/** Makes and reads the messages of tests. All are durable. Fields are given as name, value, name, value. */
public final class Messages {
    private Messages() {}

    static Map<String, Object> fields(Object... pairs) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            fields.put((String) pairs[i], pairs[i + 1]);
        }
        return fields;
    }

    public static Message event(Object body, Object... pairs) {
        return MessageContent.encode(body, fields(pairs), true, 0);
    }

    public static Message delta(Object... pairs) {
        Map<String, Object> fields = fields(pairs);
        fields.put(Conventions.DELTA, true);
        return MessageContent.encode(null, fields, true, 0);
    }

    static Message deletion(String key, Object value) {
        return event(null, key, value, Conventions.DELETE, true);
    }

    public static Message identified(String id, Object body) {
        return encode(new Properties().setMessageId(id), new AmqpValue<>(body));
    }

    /** As a JMS client sends it: with a time to live, and with the time at which that ends. */
    static Message expiring(Object body, long ttlMillis, long expiryMillis) {
        return encode(
                new Header().setDurable(true).setTimeToLive(ttlMillis),
                new Properties()
                        .setMessageId("id")
                        .setAbsoluteExpiryTime(expiryMillis)
                        .setGroupId("group"),
                new AmqpValue<>(body));
    }

    static Message urgent(Object body, int priority) {
        return encode(new Header().setDurable(true).setPriority((byte) priority), new AmqpValue<>(body));
    }

    public static Message delayed(Object body, long untilMillis, Object... pairs) {
        return encode(
                new Header().setDurable(true),
                new MessageAnnotations(Map.of(Symbol.valueOf("x-opt-delivery-time"), untilMillis)),
                new ApplicationProperties(fields(pairs)),
                new AmqpValue<>(body));
    }

    private static Message encode(Object... sections) {
        var encoder = CodecFactory.getDefaultEncoder();
        try (ProtonBuffer out = ProtonBufferAllocator.defaultAllocator().allocate()) {
            Arrays.stream(sections).forEach(section -> encoder.writeObject(out, encoder.newEncoderState(), section));
            byte[] bytes = new byte[out.getReadableBytes()];
            out.readBytes(bytes, 0, bytes.length);
            return Message.parse(bytes, PublisherStamp.ANONYMOUS);
        }
    }

    /** A notice's name, or else the properties in the order of their names, such as {@code a=1 id=x}. */
    static String told(Delivery delivery) {
        if (delivery.message().field(Message.Field.SUBJECT) instanceof String subject) {
            return subject.substring("trunkline:".length());
        }
        return MessageContent.of(delivery.message()).properties().entrySet().stream()
                .map(it -> it.getKey().replace("trunkline_", "") + "=" + it.getValue())
                .sorted()
                .collect(Collectors.joining(" "));
    }
}
