package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.fuzz.Target;
import io.trunkline.messaging.spi.selector.Selector;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A client's message. Once it is scanned, all that a lane does with it must work, and must make messages that scan.
 * Delivery, sealing and merging must keep the bare message or its body, and no client may forge the publisher.
 */
public final class MessageTarget implements Target {
    private static final byte[] KEY = "id".getBytes(UTF_8);
    private static final PublisherStamp ANN = new PublisherStamp("ann");
    private static final Message STORED = MessageContent.encode("text", Map.of("id", 1), true, 0);
    private static final Selector SELECTOR = Selector.parse(
            "id > 0 OR id LIKE '%a_' OR JMSMessageID = JMSCorrelationID OR JMSType IN ('a') OR JMSTimestamp < 0");

    @Override
    public List<byte[]> seeds() {
        Map<String, Object> properties = new TreeMap<>(Map.of("id", "tea", Conventions.DELTA, true, "price", 2.5));
        Object nested = List.of(Map.of("a", new long[] {1, 2}), new String[] {"b"}, new UUID(1, 2));
        return Stream.of(
                        MessageContent.encode(new byte[3], properties, true, 5_000),
                        MessageContent.encode(nested, Map.of("id", 7L), false, 0)
                                .deadLettered(Map.of("x-opt-note", "text"), 0),
                        Conventions.CAUGHT_UP,
                        Conventions.deletion(Map.of("id", KeyValue.of("tea").encoded()), ANN)
                                .sealed())
                .map(Message::bytes)
                .toList();
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) {
        Message message;
        try {
            message = Message.parse(input, ANN);
        } catch (MalformedMessageException refused) {
            return false;
        }
        Stream.of(Message.Field.values()).forEach(message::field);
        message.deliverAtMillis();
        Conventions.applyTo(message);
        SELECTOR.matches(message, 1);
        MessageContent.abridged(message, 0, 8);
        checkCopies(message);
        checkKey(message);
        if (DeltaMerger.findNested(message).isEmpty()) {
            Target.check(
                    DeltaMerger.hasBody(DeltaMerger.merge(STORED, message, List.of("gone"))), "a merge keeps the body");
            DeltaMerger.merge(message, STORED, List.of());
        }
        return decodes(message);
    }

    private static void checkCopies(Message message) {
        byte[] head = message.head(42, 1_000, 1);
        Message delivered = Message.parse(new AmqpWriter().raw(head).toBytes(message.bytes(), message.bareOffset()));
        Target.check(Long.valueOf(42).equals(delivered.annotation(Message.EVENT_ID.getBytes(UTF_8))), "the event id");
        for (Message copy :
                List.of(delivered, message.sealed(), message.deadLettered(Map.of("x-opt-why", "text"), 0))) {
            Target.check(Message.parse(copy.bytes()).stamp().user().equals("ann"), "nobody forges the publisher");
            Target.check(Arrays.equals(bare(copy), bare(message)), "the bare message never changes");
            Target.check(
                    copy.isDurable() == message.isDurable() && copy.priority() == message.priority(),
                    "the header stays");
        }
    }

    private static byte[] bare(Message message) {
        return Arrays.copyOfRange(message.bytes(), message.bareOffset(), message.size());
    }

    private static void checkKey(Message message) {
        KeyValue key = KeyValue.of(message, KEY);
        if (key != null) {
            Message deletion = Conventions.deletion(Map.of("id", key.encoded()), ANN);
            Target.check(key.equals(KeyValue.of(deletion, KEY)), "a key's round trip");
        }
    }

    /** ProtonJ2 may refuse more than the scan does, but the scan must keep from it whatever would exhaust it. */
    private static boolean decodes(Message message) {
        try {
            MessageContent.of(message);
            return true;
        } catch (RuntimeException refused) {
            return false;
        }
    }
}
