package io.trunkline.messaging.spi.selector;

import io.trunkline.messaging.spi.message.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One evaluation of a selector. It reads each name once, and counts steps so that no pair of selector and message holds
 * a lane for much longer than reading the message did.
 */
final class Selection {
    private static final int FREE_STEPS = 1 << 18;
    private static final int STEPS_PER_BYTE = 16;

    /** A look-up steps over whole values, so it costs less than a step for each byte. */
    private static final int BYTES_PER_LOOK_UP_STEP = 8;

    private static final Object ABSENT = new Object();

    private final List<SelectorName> names;
    private final Message message;
    private final int earlierDeliveries;
    private final @Nullable Object[] values;
    private long stepsLeft;

    Selection(List<SelectorName> names, Message message, int earlierDeliveries) {
        this.names = names;
        this.message = message;
        this.earlierDeliveries = earlierDeliveries;
        values = new Object[names.size()];
        stepsLeft = FREE_STEPS + (long) STEPS_PER_BYTE * message.bodyOffset;
    }

    @Nullable
    Object valueOf(int name) {
        if (values[name] == null && spend(message.bodyOffset / BYTES_PER_LOOK_UP_STEP)) {
            Object value = names.get(name).valueIn(message, earlierDeliveries);
            values[name] = value == null ? ABSENT : value;
        }
        return values[name] == ABSENT ? null : values[name];
    }

    /** Returns whether the work may be done. */
    boolean spend(int steps) {
        stepsLeft -= steps;
        return !isSpent();
    }

    boolean isSpent() {
        return stepsLeft < 0;
    }
}
