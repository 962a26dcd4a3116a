package io.trunkline.mux.internal.legacy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The rules of translations.txt, whose header explains them. */
record TranslationTable(List<Rule> protocols, List<Rule> attributes, List<Rule> values) {
    enum Action {
        KEEP,
        DROP,
        ORDER,
        REFUSE,
        WARN,
        LIBRARY,
        REPLACE,
        FIRST,
        ENDPOINT,
        RANGE,
        RETRIES,
        SEPARATOR,
        INSERT
    }

    record Rule(List<String> scope, List<String> names, Action action, List<String> arguments, String reason) {
        boolean covers(String name) {
            return names.stream()
                    .anyMatch(pattern -> pattern.endsWith("*")
                            ? name.startsWith(pattern.substring(0, pattern.length() - 1))
                            : name.equals(pattern));
        }

        String target() {
            return arguments.get(0);
        }

        String because() {
            return reason.isEmpty() ? "" : ": " + reason;
        }
    }

    static final TranslationTable RULES = load();

    private static TranslationTable load() {
        try (InputStream in = TranslationTable.class.getResourceAsStream("translations.txt")) {
            return parse(new String(Objects.requireNonNull(in).readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static TranslationTable parse(String text) {
        TranslationTable table = new TranslationTable(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        List<Rule> section = table.protocols();
        for (String line : text.replaceAll("\\R +", " ").lines().toList()) {
            if (line.equals("[attributes]")) {
                section = table.attributes();
            } else if (line.equals("[values]")) {
                section = table.values();
            } else if (!line.isBlank() && !line.startsWith("#") && !line.equals("[protocols]")) {
                section.add(rule(line.split("\\|", -1)));
            }
        }
        return table;
    }

    private static Rule rule(String[] columns) {
        List<String> action = words(columns[2]);
        return new Rule(
                words(columns[0]),
                words(columns[1]),
                Action.valueOf(action.get(0).toUpperCase(Locale.ROOT)),
                action.subList(1, action.size()),
                columns.length > 3 ? columns[3].strip() : "");
    }

    private static List<String> words(String column) {
        return Arrays.asList(column.strip().split(" +"));
    }
}
