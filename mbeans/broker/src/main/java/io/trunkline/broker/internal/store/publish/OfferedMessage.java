package io.trunkline.broker.internal.store.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.broker.internal.state.MessageToken;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.spi.model.Keying;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.DeltaMerger;
import io.trunkline.messaging.spi.message.KeyValue;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A message as a store reads it, before any look at what is stored.
 *
 * @param removed the fields that a delta removes
 * @param values one for each of the channel's keys; only a deletion may lack some
 * @param dedupToken of its deduplication id, if it has one
 * @param rejection the rule that it breaks, if any
 */
public record OfferedMessage(
        Message message,
        Purpose purpose,
        List<String> removed,
        List<@Nullable KeyValue> values,
        @Nullable MessageToken dedupToken,
        @Nullable LinkError rejection) {
    private static final int LONGEST_KEY_BYTES = 1_024;

    private static final int LONGEST_SUBJECTS = 16_384;
    private static final int LONGEST_REMOVAL = 65_536;
    private static final byte[] DELTA = Conventions.DELTA.getBytes(UTF_8);
    private static final byte[] REMOVE = Conventions.REMOVE.getBytes(UTF_8);
    private static final byte[] DELETE = Conventions.DELETE.getBytes(UTF_8);

    /** What the publisher means by it. */
    public enum Purpose {
        WHOLE,
        DELTA,
        DELETE
    }

    public static OfferedMessage of(Message message, StoreState state, long nowMillis) {
        boolean instructs = Conventions.applyTo(message);
        if (!instructs && !state.settings().keying().isKeyed()) {
            return new OfferedMessage(message, Purpose.WHOLE, List.of(), List.of(), null, null);
        }
        try {
            Purpose purpose = instructs ? purposeOf(message) : Purpose.WHOLE;
            var offer = new OfferedMessage(
                    message,
                    purpose,
                    instructs ? names(Conventions.REMOVE, message.property(REMOVE), LONGEST_REMOVAL) : List.of(),
                    state.keys.valuesOf(message),
                    instructs ? MessageToken.ofDedupId(message) : null,
                    null);
            offer.check(state.settings().keying(), instructs && isAddressed(message), nowMillis);
            return offer;
        } catch (IllegalArgumentException e) {
            LinkError broken = LinkError.invalid(state.settings().label() + " rejects the message: " + e.getMessage());
            return new OfferedMessage(message, Purpose.WHOLE, List.of(), List.of(), null, broken);
        }
    }

    private static Purpose purposeOf(Message message) {
        boolean delta = isSet(message, DELTA);
        boolean delete = isSet(message, DELETE);
        require(!(delta && delete), "it is both a delta and a delete; send one or the other");
        return delta ? Purpose.DELTA : delete ? Purpose.DELETE : Purpose.WHOLE;
    }

    private static boolean isSet(Message message, byte[] name) {
        Object value = message.property(name);
        if (value != null && !(value instanceof Boolean)) {
            throw new IllegalArgumentException(
                    new String(name, UTF_8) + " must be a boolean, and not text or a number");
        }
        return Objects.equals(value, true);
    }

    private static List<String> names(String property, @Nullable Object value, int longest) {
        if (value != null && !(value instanceof String text && text.length() <= longest)) {
            throw new IllegalArgumentException(property + " must be a text of names with commas between"
                    + " them, of at most " + longest + " characters");
        }
        return value == null ? List.of() : EventTraits.namesIn((String) value);
    }

    private static boolean isAddressed(Message message) {
        Object subjects = Conventions.subjectsOf(message);
        boolean any = !names(Conventions.SUBJECTS, subjects, LONGEST_SUBJECTS).isEmpty();
        require(any || subjects == null, "trunkline_subjects names no user; name one, or leave it out to reach all");
        return any;
    }

    private void check(Keying keying, boolean addressed, long nowMillis) {
        require(purpose == Purpose.DELTA || removed.isEmpty(), "trunkline_remove needs trunkline_delta = true");
        require(
                purpose != Purpose.DELTA || keying.merge(),
                "a delta needs a channel that merges, with exactly one key of depth 1; send the whole event");
        require(purpose != Purpose.DELETE || keying.isKeyed(), "trunkline_delete needs a channel with a key");
        if (!keying.isKeyed()) {
            return;
        }
        checkKeys(keying);
        require(
                !addressed,
                "an event of a channel with a key cannot be addressed to subjects; drop trunkline_subjects");
        require(
                message.deliverAtMillis() <= nowMillis,
                "an event of a channel with a key cannot have a delivery delay, as its successor would overtake it");
        if (keying.merge() && purpose != Purpose.DELETE) {
            DeltaMerger.findNested(message).ifPresent(name -> {
                throw new IllegalArgumentException("merge takes flat properties only, and '" + shortened(name)
                        + "' is nested; give each of its parts a property of its own");
            });
        }
        if (purpose == Purpose.DELTA) {
            checkDelta(keying.keys().get(0).name());
        }
    }

    private void checkKeys(Keying keying) {
        boolean mayLackSome = purpose == Purpose.DELETE && values.stream().anyMatch(Objects::nonNull);
        for (int key = 0; key < values.size(); key++) {
            KeyValue value = values.get(key);
            String name = keying.keys().get(key).name();
            if (value == null && message.property(name.getBytes(UTF_8)) != null) {
                throw new IllegalArgumentException(
                        "its key '" + name + "' must be a text, a whole number, a boolean or a UUID");
            }
            if (value == null && !mayLackSome) {
                throw new IllegalArgumentException("it has no key '" + name + "'; set that application property");
            }
            if (value != null && value.length() > LONGEST_KEY_BYTES) {
                throw new IllegalArgumentException(
                        "its key '" + name + "' has " + value.length() + " bytes, and may have " + LONGEST_KEY_BYTES);
            }
        }
    }

    private void checkDelta(String key) {
        require(
                !DeltaMerger.hasBody(message),
                "a delta cannot have a body, as only properties are merged; send a snapshot");
        if (removed.contains(key)) {
            throw new IllegalArgumentException("a delta cannot remove the key '" + key + "'; use trunkline_delete");
        }
    }

    private static void require(boolean kept, String rule) {
        if (!kept) {
            throw new IllegalArgumentException(rule);
        }
    }

    private static String shortened(String name) {
        return name.substring(0, Math.min(name.length(), LONGEST_KEY_BYTES));
    }
}
