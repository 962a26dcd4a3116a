package io.trunkline.base.spi.jmx;

import java.util.Objects;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** Puts users' text into ObjectNames, and takes it out again. */
public final class ObjectNames {
    private ObjectNames() {}

    /** For a name of our own making, in which users' text has gone through {@link #value}. */
    public static ObjectName of(String name) {
        try {
            return new ObjectName(name);
        } catch (MalformedObjectNameException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The text as a key's value: as it is where JMX allows that, so that names stay easy to type, else quoted. */
    public static String value(String text) {
        boolean plain = !text.isEmpty() && text.chars().noneMatch(c -> ",=:\"*?\n".indexOf(c) >= 0);
        return plain ? text : ObjectName.quote(text);
    }

    /** A key's value as it was before any quoting; empty if the name has no such key. */
    public static String key(ObjectName name, String key) {
        String value = Objects.requireNonNullElse(name.getKeyProperty(key), "");
        return value.startsWith("\"") ? ObjectName.unquote(value) : value;
    }
}
