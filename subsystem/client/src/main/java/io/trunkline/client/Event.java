package io.trunkline.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Named fields, and perhaps a body. It never changes. A field is an AMQP application property, and holds a {@code
 * String}, {@code Boolean}, {@code Character}, {@code Byte}, {@code Short}, {@code Integer}, {@code Long}, {@code
 * Float}, {@code Double}, {@code UUID} or {@code byte[]}. Two events are equal if their fields and bodies are.
 *
 * <p>In an event from another client, a timestamp or unsigned number arrives as a {@code Long} if it fits. A null is an
 * absent field, and any other type arrives as text.
 */
public final class Event {
    final Map<String, Object> values;

    /** Text or bytes. */
    final @Nullable Object content;

    private final long id;
    private final @Nullable String publisher;

    Event(Map<String, Object> values, @Nullable Object content, long id, @Nullable String publisher) {
        this.values = values;
        this.content = content;
        this.id = id;
        this.publisher = publisher;
    }

    /**
     * An event with these fields and no body.
     *
     * @throws IllegalArgumentException for another type of value, or a name that begins with {@code trunkline_} */
    public static Event of(Map<String, ?> fields) {
        Map<String, Object> values = new LinkedHashMap<>();
        fields.forEach((name, value) -> values.put(Fields.checkName(name), Fields.checkValue(name, value)));
        return new Event(values, null, 0, null);
    }

    /** The same fields, with these bytes as the body. */
    public Event withBody(byte[] body) {
        return new Event(values, body.clone(), 0, null);
    }

    /** The same fields, with this text as the body. */
    public Event withText(String text) {
        return new Event(values, requireNonNull(text), 0, null);
    }

    /** All fields, in a map that cannot be changed. */
    public Map<String, Object> fields() {
        return Collections.unmodifiableMap(Fields.changed(Map.of(), values));
    }

    /** Null if there is no such field. */
    public @Nullable Object get(String name) {
        Object value = values.get(name);
        return value == null ? null : Fields.copy(value);
    }

    /**
     * Reads a text field.
     *
     * @throws IllegalArgumentException if the field is absent or is no text */
    public String getString(String name) {
        if (values.get(name) instanceof String text) {
            return text;
        }
        throw mismatch(name, "text");
    }

    /**
     * Reads a whole number of any width.
     *
     * @throws IllegalArgumentException if the field is absent or is no whole number */
    public long getLong(String name) {
        if (values.get(name) instanceof Number number && !(number instanceof Double || number instanceof Float)) {
            return number.longValue();
        }
        throw mismatch(name, "whole number");
    }

    /**
     * Reads a number of any type.
     *
     * @throws IllegalArgumentException if the field is absent or is no number */
    public double getDouble(String name) {
        if (values.get(name) instanceof Number number) {
            return number.doubleValue();
        }
        throw mismatch(name, "number");
    }

    private IllegalArgumentException mismatch(String name, String wanted) {
        Object value = values.get(name);
        return new IllegalArgumentException(
                value == null
                        ? "the event has no field '%s', only %s".formatted(name, values.keySet())
                        : "field '%s' is no %s, but a %s"
                                .formatted(name, wanted, value.getClass().getSimpleName()));
    }

    /** Empty if there is none. Text is given in UTF-8. */
    public byte[] body() {
        return content instanceof byte[] bytes ? bytes.clone() : text().getBytes(UTF_8);
    }

    /** Empty if there is no body. Bytes are read as UTF-8. */
    public String text() {
        return content instanceof byte[] bytes ? new String(bytes, UTF_8) : Objects.toString(content, "");
    }

    /** The id that its store gave it, or 0 if it was made here. */
    public long id() {
        return id;
    }

    /** The user who published it, as the node vouches; empty if it was made here. */
    public Optional<String> publisher() {
        return Optional.ofNullable(publisher);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Event event
                && values.size() == event.values.size()
                && Fields.changed(values, event.values).isEmpty()
                && Arrays.equals(body(), event.body());
    }

    @Override
    public int hashCode() {
        int hash = Arrays.hashCode(body());
        for (Map.Entry<String, Object> field : values.entrySet()) {
            hash += Arrays.deepHashCode(new Object[] {field.getValue()})
                    ^ field.getKey().hashCode();
        }
        return hash;
    }

    @Override
    public String toString() {
        return values + (content == null ? "" : " and a body of " + body().length + " bytes");
    }
}
