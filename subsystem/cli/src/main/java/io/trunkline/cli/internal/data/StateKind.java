package io.trunkline.cli.internal.data;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** What {@code trunkline state} lists. The first is a file in a home, and the voters keep the others. */
enum StateKind {
    SAVED,
    ORDERED,
    COUNTER,
    MAP;

    /** Reads the value of {@code --kind}. */
    static final class Converter implements ITypeConverter<StateKind> {
        @Override
        public StateKind convert(String text) {
            return Stream.of(values())
                    .filter(kind -> kind.name().equalsIgnoreCase(text))
                    .findFirst()
                    .orElseThrow(
                            () -> new TypeConversionException("'" + text + "' is not saved, ordered, counter or map"));
        }
    }

    /** The kind of one of the voters' logs, which call an ordered service a "service". */
    static StateKind of(Map<String, Object> log) {
        String kind = String.valueOf(log.get("kind"));
        return kind.equals("service") ? ORDERED : valueOf(kind.toUpperCase(Locale.ROOT));
    }

    /** As a sentence names it. */
    String noun() {
        return switch (this) {
            case SAVED -> "service";
            case ORDERED -> "ordered service";
            case COUNTER, MAP -> toString();
        };
    }

    /** As {@code --kind} takes it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
