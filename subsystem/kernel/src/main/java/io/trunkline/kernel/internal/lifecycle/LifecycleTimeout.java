package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.base.spi.text.Durations;
import java.io.IOException;
import java.time.Duration;

/** How long each lifecycle step may take. */
public final class LifecycleTimeout {
    private static final String PROPERTY = "trunkline.lifecycle.timeout";
    private static final Duration LONGEST = Duration.ofDays(1);

    private LifecycleTimeout() {}

    /** The given time, unless the system property overrides it. */
    public static Duration orProperty(Duration usual) throws IOException {
        String text = System.getProperty(PROPERTY, "").strip();
        if (text.isEmpty()) {
            return usual;
        }
        try {
            return inRange(Durations.parse(text));
        } catch (IllegalArgumentException e) {
            throw new IOException("%s cannot be '%s': %s".formatted(PROPERTY, text, e.getMessage()), e);
        }
    }

    public static Duration inRange(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("the lifecycle timeout must be above zero, and at most one day");
        }
        return timeout;
    }
}
