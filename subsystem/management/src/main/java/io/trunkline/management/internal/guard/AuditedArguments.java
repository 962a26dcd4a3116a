package io.trunkline.management.internal.guard;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.MBeanParameterInfo;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** A call's arguments as the audit log shows them: short, and without secrets or users' messages. */
final class AuditedArguments {
    private static final int MOST_ARGUMENTS = 32;
    private static final int MOST_ELEMENTS = 32;
    private static final Pattern UNNAMED = Pattern.compile("(p|arg|param)?\\d*");
    private static final Set<String> USERS_DATA = Set.of("body", "content", "payload", "properties");

    private final Map<String, String> shown = new LinkedHashMap<>();
    private final List<String> hidden = new ArrayList<>();

    /** Text for a parameter that has no name could be anything, so it counts as secret. */
    static AuditedArguments of(MBeanParameterInfo[] parameters, @Nullable Object[] values) {
        var arguments = new AuditedArguments();
        for (int i = 0; i < values.length; i++) {
            String name = i < parameters.length ? Objects.requireNonNullElse(parameters[i].getName(), "") : "";
            boolean unnamed = UNNAMED.matcher(name).matches();
            boolean harmless = values[i] instanceof Number || values[i] instanceof Boolean;
            boolean marked = i < parameters.length && SecretMasking.isMarked(parameters[i]);
            arguments.add(unnamed ? "p" + (i + 1) : name, values[i], marked || (unnamed && !harmless));
        }
        return arguments;
    }

    void add(String name, @Nullable Object value, boolean secret) {
        String text;
        if (value instanceof byte[] bytes) {
            text = "(" + bytes.length + " bytes)";
        } else if (secret || SecretMasking.isSecretName(name) || USERS_DATA.contains(name)) {
            elements(value).forEach(element -> hidden.add(String.valueOf(element)));
            text = SecretMasking.MASK;
        } else if (value instanceof Object[] || value instanceof Collection<?>) {
            text = elements(value)
                    .limit(MOST_ELEMENTS)
                    .map(this::plain)
                    .toList()
                    .toString();
        } else {
            text = plain(value);
        }
        if (shown.size() < MOST_ARGUMENTS) {
            shown.put(name, text);
        }
    }

    Map<String, String> shown() {
        return shown;
    }

    /** A failure's message may quote what it was given. */
    String scrub(String message) {
        String scrubbed = message;
        for (String secret : hidden) {
            scrubbed = secret.isEmpty() ? scrubbed : scrubbed.replace(secret, SecretMasking.MASK);
            // Each replacement can lengthen it.
            scrubbed = scrubbed.substring(0, Math.min(scrubbed.length(), 3 * message.length()));
        }
        return SecretMasking.inText(scrubbed, secret -> {});
    }

    private static Stream<?> elements(@Nullable Object value) {
        if (value instanceof Object[] array) {
            return Stream.of(array);
        }
        return value instanceof Collection<?> collection ? collection.stream() : Stream.ofNullable(value);
    }

    /** Of a map or any other structure, only the type is shown. */
    private String plain(@Nullable Object value) {
        if (value == null
                || value instanceof String
                || value instanceof Number
                || value instanceof Boolean
                || value instanceof ObjectName) {
            return SecretMasking.inText(String.valueOf(value), hidden::add);
        }
        return "(" + value.getClass().getSimpleName() + ")";
    }
}
