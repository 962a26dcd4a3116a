package io.trunkline.messaging.spi.selector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.Message.Field;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads what an identifier stands for. Headers have the values that a Qpid JMS consumer would see. */
@FunctionalInterface
interface SelectorName {
    int HIGHEST_JMS_PRIORITY = 9;
    List<String> ID_ENCODINGS =
            List.of("ID:AMQP_UUID:", "ID:AMQP_ULONG:", "ID:AMQP_BINARY:", "ID:AMQP_STRING:", "ID:AMQP_NO_PREFIX:");

    @Nullable
    Object valueIn(Message message, int earlierDeliveries);

    static SelectorName of(String name) {
        return switch (name) {
            case "JMSMessageID" -> (message, earlier) -> id(message.field(Field.MESSAGE_ID), "ID:AMQP_NO_PREFIX:");
            case "JMSCorrelationID" -> (message, earlier) -> id(message.field(Field.CORRELATION_ID), "");
            case "JMSPriority" -> (message, earlier) -> Math.min(message.priority(), HIGHEST_JMS_PRIORITY);
            case "JMSDeliveryMode" -> (message, earlier) -> message.isDurable() ? "PERSISTENT" : "NON_PERSISTENT";
            case "JMSTimestamp" -> time(Field.CREATION_TIME);
            case "JMSExpiration" -> time(Field.ABSOLUTE_EXPIRY_TIME);
            case "JMSDeliveryTime" -> SelectorName::deliveryTime;
            case "JMSType" -> field(Field.SUBJECT);
            case "JMSDestination" -> field(Field.TO);
            case "JMSReplyTo" -> field(Field.REPLY_TO);
            case "JMSRedelivered" -> (message, earlier) -> message.deliveryCount() > 0 || earlier > 0;
            case "JMSXDeliveryCount" -> (message, earlier) -> 1L + message.deliveryCount() + earlier;
            case "JMSXGroupID" -> field(Field.GROUP_ID);
            case "JMSXGroupSeq" ->
                (message, earlier) -> message.field(Field.GROUP_SEQUENCE) instanceof Number n ? n.intValue() : null;
            case "JMSXUserID" -> (message, earlier) -> user(message.field(Field.USER_ID));
            case "JMS_AMQP_REPLY_TO_GROUP_ID" -> field(Field.REPLY_TO_GROUP_ID);
            default -> {
                byte[] encoded = name.getBytes(UTF_8);
                yield (message, earlier) -> message.property(encoded);
            }
        };
    }

    private static SelectorName field(Field field) {
        return (message, earlier) -> message.field(field);
    }

    private static SelectorName time(Field field) {
        return (message, earlier) -> Objects.requireNonNullElse(message.field(field), 0L);
    }

    private static @Nullable Object deliveryTime(Message message, int earlier) {
        long millis = message.deliverAtMillis();
        return millis != 0 ? millis : time(Field.CREATION_TIME).valueIn(message, earlier);
    }

    private static @Nullable String user(@Nullable Object id) {
        return id instanceof byte[] bytes && bytes.length > 0 ? new String(bytes, UTF_8) : null;
    }

    /** @param prefix for a string that does not begin with {@code ID:} */
    private static @Nullable String id(@Nullable Object id, String prefix) {
        if (id instanceof String text) {
            if (!text.startsWith("ID:")) {
                return prefix + text;
            }
            boolean looksEncoded =
                    text.startsWith("ID:AMQP_") && ID_ENCODINGS.stream().anyMatch(text::startsWith);
            return looksEncoded ? "ID:AMQP_STRING:" + text : text;
        }
        if (id instanceof Long number) {
            return "ID:AMQP_ULONG:" + Long.toUnsignedString(number);
        }
        if (id instanceof byte[] bytes) {
            return "ID:AMQP_BINARY:" + HexFormat.of().withUpperCase().formatHex(bytes);
        }
        return id instanceof UUID ? "ID:AMQP_UUID:" + id : null;
    }
}
