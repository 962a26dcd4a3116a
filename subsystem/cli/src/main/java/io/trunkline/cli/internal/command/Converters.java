package io.trunkline.cli.internal.command;

import io.trunkline.base.spi.text.Durations;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads options' values. A mistake in one is a usage error. */
public final class Converters {
    private Converters() {}

    /** A time above zero, with its unit. */
    public static final class Time implements ITypeConverter<Duration> {
        private static final Duration LONGEST = Duration.ofDays(49);

        @Override
        public Duration convert(String text) {
            try {
                Duration time = Durations.parse(text);
                if (time.compareTo(Duration.ofMillis(1)) >= 0 && time.compareTo(LONGEST) <= 0) {
                    return time;
                }
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(
                        "'" + text + "' is not a valid time; write it like 500ms, 10s, 5m, 2h or 7d");
            }
            throw new TypeConversionException("'" + text + "' is not from 1ms to " + LONGEST.toDays() + "d");
        }
    }

    /** An event id or a count. */
    public static final class Natural implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            if (!text.strip().matches("[0-9]{1,18}")) {
                throw new TypeConversionException("'" + text + "' is not a whole number of 0 or more");
            }
            return Long.valueOf(text.strip());
        }
    }
}
