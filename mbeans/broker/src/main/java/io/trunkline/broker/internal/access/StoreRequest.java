package io.trunkline.broker.internal.access;

import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.security.spi.acl.AccessText;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The application properties of a message to {@code $stores}. A mistake is an {@link IllegalArgumentException}. */
final class StoreRequest {
    /** What a message can ask for, with the properties that it may have besides {@code operation} and {@code name}. */
    enum Operation {
        CREATE("kind, " + String.join(", ", SettingsText.NAMES) + ", " + SettingsText.CLUSTERED),
        DELETE(""),
        PURGE("from, to"),
        GRANT("user, host, rights"),
        REVOKE("user, host, rights");

        private final String settings;

        Operation(String settings) {
            this.settings = settings;
        }
    }

    private final Map<String, Object> properties;
    final Operation operation;

    StoreRequest(Message message) {
        try {
            properties = MessageContent.of(message).properties();
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("the request cannot be decoded; send only simple properties", e);
        }
        String word = text("operation");
        operation = Arrays.stream(Operation.values())
                .filter(it -> it.name().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("property 'operation' is " + AccessText.quoted(word)
                        + ", and must be one of " + Arrays.toString(Operation.values())));
        // A misspelt 'to' must not purge everything. JMS clients add properties of their own.
        List<String> known = List.of(("operation, name, " + operation.settings).split(", ", 0));
        for (String name : properties.keySet()) {
            if (name == null || !(known.contains(name) || name.startsWith("JMS"))) {
                throw new IllegalArgumentException(operation + " takes no property "
                        + AccessText.quoted(String.valueOf(name)) + "; it takes " + String.join(", ", known));
            }
        }
    }

    /** Empty if it is absent. */
    String text(String name) {
        return Objects.toString(properties.get(name), "");
    }

    String required(String name) {
        if (text(name).isBlank()) {
            throw new IllegalArgumentException(operation + " needs the property '" + name + "'");
        }
        return text(name);
    }

    /** Of any numeric type, or as text, since some languages have only floating point. */
    long number(String name, long usual) {
        String text = text(name).strip();
        if (text.isEmpty()) {
            return usual;
        }
        String mistake = "property '" + name + "' is " + AccessText.quoted(text)
                + ", and must be a whole number from 0 to " + Long.MAX_VALUE;
        try {
            long number = new BigDecimal(text).longValueExact();
            if (number >= 0) {
                return number;
            }
        } catch (NumberFormatException | ArithmeticException e) {
            throw new IllegalArgumentException(mistake, e);
        }
        throw new IllegalArgumentException(mistake);
    }

    /** Those of the properties that are settings of a new store. */
    Map<String, Object> storeSettings() {
        Map<String, Object> settings = new HashMap<>(properties);
        settings.keySet().removeIf(name -> !SettingsText.NAMES.contains(name) && !name.equals(SettingsText.CLUSTERED));
        return settings;
    }
}
