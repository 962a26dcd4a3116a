package io.trunkline.cli.internal.messages;

import io.trunkline.messaging.spi.message.Conventions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** The properties that {@code publish} gives every message, those that a store acts on included. */
public final class MessageOptions {
    private static final Pattern TYPED = Pattern.compile("(.+):([a-z]+)");
    private static final Pattern WHOLE = Pattern.compile("[-+]?[0-9]+");
    private static final Pattern DECIMAL = Pattern.compile("[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?");

    @Option(
            names = {"-p", "--property"},
            paramLabel = "KEY=VALUE",
            description = "Add a text property to every message. You can repeat this option.")
    private Map<String, String> texts = new LinkedHashMap<>();

    @Option(
            names = {"-P", "--typed"},
            paramLabel = "KEY[:TYPE]=VALUE",
            description = "Add a typed property to every message. TYPE is boolean, int, long, float, double, uuid"
                    + " or string. Without TYPE, the value decides between boolean, long and double.")
    private Map<String, String> typed = new LinkedHashMap<>();

    @Option(names = "--no-body", description = "Send one message that has properties and no body.")
    private boolean noBody;

    @Option(
            names = "--delta",
            description = "Send one delta. The channel merges its properties into the current value of its key.")
    private boolean delta;

    @Option(
            names = "--remove",
            split = ",",
            paramLabel = "FIELD",
            description = "Send one delta that removes these fields from the value of its key. Separate the fields"
                    + " with commas.")
    private List<String> removed = new ArrayList<>();

    @Option(names = "--delete", description = "Delete a key from the channel. Give the key as a property.")
    private boolean delete;

    @Option(
            names = {"--subjects", "--to"},
            paramLabel = "USER,...",
            description = "Deliver the messages to these users only.")
    private List<String> subjects = new ArrayList<>();

    boolean isBodiless() {
        return noBody || delta || delete || !removed.isEmpty();
    }

    /** Throws {@link IllegalArgumentException} for a mistake. */
    public Map<String, Object> properties() {
        Map<String, Object> properties = new LinkedHashMap<>(texts);
        typed.forEach((key, text) -> {
            Matcher stated = TYPED.matcher(key);
            String name = stated.matches() ? stated.group(1) : key;
            properties.put(name, value(name, stated.matches() ? stated.group(2) : typeOf(name, text), text));
        });
        if (delta || !removed.isEmpty()) {
            if (delete) {
                throw new IllegalArgumentException("--delete removes a whole key; leave out --delta and --remove");
            }
            properties.put(Conventions.DELTA, true);
        }
        if (!removed.isEmpty()) {
            properties.put(Conventions.REMOVE, String.join(",", removed));
        }
        if (delete) {
            properties.put(Conventions.DELETE, true);
        }
        if (!subjects.isEmpty()) {
            properties.put(Conventions.SUBJECTS, String.join(",", subjects));
        }
        return properties;
    }

    private static String typeOf(String name, String text) {
        if (isBoolean(text)) {
            return "boolean";
        } else if (DECIMAL.matcher(text).matches()) {
            return WHOLE.matcher(text).matches() ? "long" : "double";
        }
        throw new IllegalArgumentException(
                "property '" + name + "' is '" + text + "', which is not a number, true or false; use -p for text");
    }

    private static boolean isBoolean(String text) {
        return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
    }

    private static Object value(String name, String type, String text) {
        Function<String, Object> parser =
                switch (type) {
                    case "boolean" -> Boolean::valueOf;
                    case "int" -> Integer::valueOf;
                    case "long" -> Long::valueOf;
                    case "float" -> Float::valueOf;
                    case "double" -> Double::valueOf;
                    case "uuid" -> UUID::fromString;
                    case "string" -> String::valueOf;
                    default ->
                        throw new IllegalArgumentException("property '" + name + "' has the unknown type '" + type
                                + "'; use boolean, int, long, float, double, uuid or string");
                };
        String mistake = "property '" + name + "' is '" + text + "', which is not a valid " + type;
        if (type.equals("boolean") && !isBoolean(text)) {
            throw new IllegalArgumentException(mistake + "; write true or false");
        }
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(mistake + "; correct it, or choose another type", e);
        }
    }
}
