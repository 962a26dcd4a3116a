package io.trunkline.base.spi.text;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes JSON on one line, in which users' text can neither move a terminal's cursor nor break the line. */
public final class Json {
    /** With the characters that end a line, or reverse the direction of what follows. */
    private static final Pattern CONTROL =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069&&[^\\t]]");

    private Json() {}

    /** A map keeps its own order. What is no map, list, boolean or finite number becomes a string. */
    public static String write(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> write(String.valueOf(entry.getKey())) + ":" + write(entry.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        } else if (value instanceof List<?> list) {
            return list.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
        } else if (value == null
                || value instanceof Boolean
                || (value instanceof Number number && Double.isFinite(number.doubleValue()))) {
            return String.valueOf(value);
        }
        String escaped =
                value.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\t", "\\t");
        return "\"" + escapeControls(escaped) + "\"";
    }

    /** Escapes every control character but the tab, and nothing else. */
    public static String escapeControls(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        switch (found.group()) {
                            case "\n" -> "\\n";
                            case "\r" -> "\\r";
                            default -> "\\u%04x".formatted((int) found.group().charAt(0));
                        }));
    }
}
