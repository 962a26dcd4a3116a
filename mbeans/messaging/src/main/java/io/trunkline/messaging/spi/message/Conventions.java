package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The application properties and subjects that mean something to a store, and the messages that it makes itself. */
public final class Conventions {
    public static final String DELTA = "trunkline_delta";
    public static final String REMOVE = "trunkline_remove";
    public static final String DELETE = "trunkline_delete";
    public static final String SUBJECTS = "trunkline_subjects";
    public static final String DEDUP_ID = "trunkline_dedup_id";

    /** The annotation with a dead event's id in the store that gave it up. */
    public static final String DEAD_EVENT_ID = "x-opt-dead-event-id";

    public static final Message CAUGHT_UP = notice("trunkline:caught-up");
    public static final Message GAP = notice("trunkline:gap");
    public static final Message RESET = notice("trunkline:reset");

    private static final byte[] SUBJECTS_NAME = SUBJECTS.getBytes(UTF_8);
    private static final byte[] DEDUP_ID_NAME = DEDUP_ID.getBytes(UTF_8);
    private static final byte[] ARTEMIS_DEDUP_ID_NAME = "_AMQ_DUPL_ID".getBytes(UTF_8);
    private static final byte[] PREFIX = "trunkline_".getBytes(UTF_8);

    private Conventions() {}

    /** The value of {@link #SUBJECTS}, of whatever type. */
    public static @Nullable Object subjectsOf(Message message) {
        return message.property(SUBJECTS_NAME);
    }

    /** The value of {@link #DEDUP_ID}, or else of the property that Artemis has for it, of whatever type. */
    public static @Nullable Object dedupIdOf(Message message) {
        Object id = message.property(DEDUP_ID_NAME);
        return id != null ? id : message.property(ARTEMIS_DEDUP_ID_NAME);
    }

    private static Message notice(String subject) {
        var out = new AmqpWriter();
        int opening = out.open(SectionKind.PROPERTIES);
        out.code(AmqpScanner.NULL)
                .code(AmqpScanner.NULL)
                .code(AmqpScanner.NULL)
                .string(subject)
                .close(opening, 4);
        return empty(out, PublisherStamp.NODE);
    }

    private static Message empty(AmqpWriter out, PublisherStamp stamp) {
        return Message.parse(
                out.code(0)
                        .code(0x53)
                        .code(SectionKind.VALUE.code)
                        .code(AmqpScanner.NULL)
                        .toBytes(),
                stamp);
    }

    /** Says that the keys have gone which have these names and encoded values. */
    public static Message deletion(Map<String, byte[]> keys, PublisherStamp stamp) {
        var out = new AmqpWriter();
        int opening = out.open(SectionKind.APPLICATION_PROPERTIES);
        keys.forEach((name, value) -> out.string(name).raw(value));
        return empty(out.string(DELETE).code(0x41).close(opening, 2 * keys.size() + 2), stamp);
    }

    /** Whether it may have any of these properties. Most messages need only this one look. */
    public static boolean applyTo(Message message) {
        if (!message.hasProperties()) {
            return false;
        }
        var in = new AmqpScanner(message.bytes(), message.propertiesOffset);
        for (int left = in.enter(); left > 0; left -= 2) {
            if (in.textStartsWith(PREFIX) || in.isText(ARTEMIS_DEDUP_ID_NAME)) {
                return true;
            }
            in.skip();
            in.skip();
        }
        return false;
    }
}
