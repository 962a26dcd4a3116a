package io.trunkline.cli.internal.client;

import io.trunkline.base.spi.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lays out values for the terminal. Users' text can neither move the cursor nor break a line. */
public final class Printed {
    private Printed() {}

    /** Writes control characters as JSON does. */
    public static String line(String text) {
        return Json.escapeControls(text);
    }

    /** A heading for each key of the first row, then the rows. */
    public static String table(List<Map<String, Object>> rows) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(rows.get(0).keySet().stream()
                .map(key -> words(key).toUpperCase(Locale.ROOT))
                .toList());
        rows.forEach(row -> lines.add(row.values().stream().map(Printed::cell).toList()));
        return align(lines);
    }

    /** One name and value a line. */
    public static String fields(Map<String, Object> values) {
        return align(values.entrySet().stream()
                .map(entry -> List.of(words(entry.getKey()), cell(entry.getValue())))
                .toList());
    }

    /** A list with commas between its elements, and nothing for null. */
    static String joined(@Nullable Object value) {
        return value instanceof List<?> list
                ? list.stream().map(String::valueOf).collect(Collectors.joining(", "))
                : Objects.toString(value, "");
    }

    static String words(String camelCase) {
        return camelCase.replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
    }

    static String align(List<List<String>> lines) {
        int[] widths = new int[lines.get(0).size()];
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], line.get(column).length());
            }
        }
        return lines.stream().map(line -> pad(line, widths)).collect(Collectors.joining("\n"));
    }

    private static String pad(List<String> line, int[] widths) {
        var text = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            text.append(line.get(column))
                    .append(" ".repeat(widths[column] - line.get(column).length() + 2));
        }
        return text.toString().stripTrailing();
    }

    private static String cell(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> line(entry.getKey() + "=" + entry.getValue()))
                    .collect(Collectors.joining(", "));
        }
        return value instanceof Double rate ? String.format(Locale.ROOT, "%.1f", rate) : line(joined(value));
    }
}
