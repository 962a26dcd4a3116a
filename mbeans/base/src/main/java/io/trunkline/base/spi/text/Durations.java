package io.trunkline.base.spi.text;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;

/** Reads and writes lengths of time, in the grammar of {@link Units#MILLIS}. */
public final class Durations {
    private static final String ADVICE = "write a number and a unit, as in 300ms, 10s, 5m, 2h or 1d";

    private Durations() {}

    /**
     * Reads a number with a unit, or ISO 8601. This is for settings where a bare 30 could be meant as seconds.
     *
     * @throws IllegalArgumentException that says what to write, for the caller to put the setting and the text before
     */
    public static Duration parse(String text) {
        if (text.strip().startsWith("P")) {
            try {
                return Duration.parse(text.strip());
            } catch (DateTimeParseException e) {
                throw new IllegalArgumentException(ADVICE, e);
            }
        }
        if (!Units.hasUnit(text)) {
            throw new IllegalArgumentException(ADVICE);
        }
        return Duration.ofMillis(Units.MILLIS.parse(text));
    }

    /** In the largest unit that loses nothing. */
    public static String format(long millis) {
        for (String unit : List.of("d", "h", "m", "s")) {
            long each = Units.MILLIS.parse("1" + unit);
            if (millis > 0 && millis % each == 0) {
                return millis / each + unit;
            }
        }
        return millis + "ms";
    }
}
