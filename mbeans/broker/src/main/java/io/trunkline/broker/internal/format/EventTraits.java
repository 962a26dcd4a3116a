package io.trunkline.broker.internal.format;

import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * What decides when and to whom an event goes, and must be known without its body.
 *
 * @param priority from 0 to 9
 * @param deliverAtMillis 0 for at once
 * @param subjects the users that it is addressed to; empty for all
 */
public record EventTraits(int priority, long deliverAtMillis, Set<String> subjects) {
    public static final int PRIORITIES = 10;
    public static final EventTraits USUAL = new EventTraits(Message.DEFAULT_PRIORITY, 0, Set.of());

    private static final int BYTES = 160;
    private static final int SUBJECT_BYTES = 56;

    public static EventTraits of(Message message, long nowMillis) {
        int priority = Math.min(message.priority(), PRIORITIES - 1);
        long deliverAtMillis = message.deliverAtMillis();
        Set<String> subjects = subjectsOf(message);
        return priority == USUAL.priority && deliverAtMillis <= nowMillis && subjects.isEmpty()
                ? USUAL
                : new EventTraits(priority, deliverAtMillis > nowMillis ? deliverAtMillis : 0, subjects);
    }

    public static Set<String> subjectsOf(Message message) {
        return Conventions.subjectsOf(message) instanceof String text ? Set.copyOf(namesIn(text)) : Set.of();
    }

    /** The parts between commas, without the space around them. */
    public static List<String> namesIn(String text) {
        return Arrays.stream(text.split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** Whether it says more than a priority. */
    public boolean restricts() {
        return deliverAtMillis != 0 || !subjects.isEmpty();
    }

    public long heapBytes() {
        return BYTES
                + subjects.stream()
                        .mapToLong(user -> SUBJECT_BYTES + user.length())
                        .sum();
    }
}
