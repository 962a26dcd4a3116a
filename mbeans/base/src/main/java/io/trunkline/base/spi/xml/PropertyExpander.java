package io.trunkline.base.spi.xml;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Replaces <code>${p}</code>, <code>${p:default}</code>, <code>${a,b:default}</code>, <code>${env.X}</code>,
 * <code>${/}</code> and <code>${:}</code>. A default may hold further expressions; a property's value is taken as it
 * is. <code>$${</code> stands for a literal <code>${</code>.
 */
public final class PropertyExpander {
    private static final int MAX_NESTING = 16;
    private static final String ENVIRONMENT = "env.";

    private final Function<String, @Nullable String> properties;
    private final Function<String, @Nullable String> environment;

    public PropertyExpander(
            Function<String, @Nullable String> properties, Function<String, @Nullable String> environment) {
        this.properties = properties;
        this.environment = environment;
    }

    /** Reads the system properties and the environment at each expansion. */
    public static PropertyExpander system() {
        return new PropertyExpander(System::getProperty, System::getenv);
    }

    /**
     * Returns the text with every expression replaced.
     *
     * @throws ExpansionException naming each property that has neither a value nor a default
     */
    public String expand(String text) {
        List<String> problems = new ArrayList<>();
        String expanded = expand(text, 0, problems);
        if (!problems.isEmpty()) {
            throw new ExpansionException(
                    String.join("; ", problems.stream().distinct().limit(10).toList()), true);
        }
        return expanded;
    }

    private String expand(String text, int nesting, List<String> problems) {
        if (nesting > MAX_NESTING) {
            throw new ExpansionException("${...} is nested more than " + MAX_NESTING + " deep", false);
        }
        StringBuilder result = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            if (text.startsWith("$${", at)) {
                result.append("${");
                at += 3;
            } else if (text.startsWith("${", at)) {
                int end = closingBrace(text, at + 2);
                result.append(evaluate(text.substring(at + 2, end), nesting, problems));
                at = end + 1;
            } else {
                result.append(text.charAt(at++));
            }
        }
        return result.toString();
    }

    private static int closingBrace(String text, int from) {
        int open = 1;
        for (int at = from; at < text.length(); at++) {
            if (text.charAt(at) == '{') {
                open++;
            } else if (text.charAt(at) == '}' && --open == 0) {
                return at;
            }
        }
        throw new ExpansionException("a '${' has no closing '}'; write $${ for a literal ${", false);
    }

    private String evaluate(String expression, int nesting, List<String> problems) {
        if (expression.equals("/")) {
            return File.separator;
        }
        if (expression.equals(":")) {
            return File.pathSeparator;
        }
        int colon = expression.indexOf(':');
        List<String> names = Arrays.stream((colon < 0 ? expression : expression.substring(0, colon)).split(","))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
        if (names.isEmpty()) {
            throw new ExpansionException("a ${...} names no property", false);
        }
        for (String name : names) {
            String value = valueOf(name);
            if (value != null) {
                return value;
            }
        }
        if (colon >= 0) {
            return expand(expression.substring(colon + 1), nesting + 1, problems);
        }
        String first = names.get(0);
        problems.add("property '%s' is not set; %s or give a default, as in ${%s:value}"
                .formatted(
                        String.join("' or '", names),
                        first.startsWith(ENVIRONMENT)
                                ? "export " + first.substring(ENVIRONMENT.length())
                                : "pass -D" + first + "=value",
                        first));
        return "";
    }

    /** Like JGroups, also finds an environment variable by its bare name. */
    private @Nullable String valueOf(String name) {
        String value = properties.apply(name);
        return value != null
                ? value
                : environment.apply(name.startsWith(ENVIRONMENT) ? name.substring(ENVIRONMENT.length()) : name);
    }
}
