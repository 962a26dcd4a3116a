package io.trunkline.management.internal.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.MBeanServerNotification;
import javax.management.Notification;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import org.jspecify.annotations.Nullable;

/**
 * Hides the names of temporary stores and reply addresses, since whoever knows one may send to it. It goes by the form
 * that the router gives them, so it also covers an MBean that merely mentions one.
 */
public final class TemporaryNames {
    /** Also matches a name that was cut short. */
    private static final Pattern RANDOM_PART = Pattern.compile("(?<=/temp\\.)\\p{XDigit}{8}-[\\p{XDigit}-]{0,27}");

    private static final int ALIAS_CHARACTERS = 8;

    private TemporaryNames() {}

    public static boolean occurIn(Object name) {
        return RANDOM_PART.matcher(name.toString()).find();
    }

    /** A name always gets the same alias, so that a store can be followed from one listing to another. */
    static String hideIn(String text) {
        return RANDOM_PART
                .matcher(text)
                .replaceAll(part -> "hidden-"
                        + UUID.nameUUIDFromBytes(part.group().getBytes(UTF_8))
                                .toString()
                                .substring(0, ALIAS_CHARACTERS));
    }

    /** Takes the open types, in which all of Trunkline's MBeans answer. The value itself is not changed. */
    static @Nullable Object hideInValue(@Nullable Object value) {
        try {
            if (value instanceof String text) {
                return hideIn(text);
            } else if (value instanceof Attribute attribute) {
                return new Attribute(attribute.getName(), hideInValue(attribute.getValue()));
            } else if (value instanceof AttributeList attributes) {
                var hidden = new AttributeList();
                attributes.forEach(attribute -> hidden.add(hideInValue(attribute)));
                return hidden;
            } else if (value instanceof Object[] array) {
                return hideInArray(array);
            } else if (value instanceof CompositeDataSupport row) {
                return hideInRow(row);
            } else if (value instanceof TabularData table) {
                var hidden = new TabularDataSupport(table.getTabularType());
                for (Object row : table.values()) {
                    hidden.put(hideInRow((CompositeData) row));
                }
                return hidden;
            }
            return value;
        } catch (OpenDataException e) {
            throw new IllegalStateException("a value does not fit its own type", e);
        }
    }

    private static Object[] hideInArray(Object[] array) {
        Object[] hidden = array.clone();
        Arrays.setAll(hidden, index -> hideInValue(array[index]));
        return hidden;
    }

    private static CompositeData hideInRow(CompositeData row) throws OpenDataException {
        Map<String, @Nullable Object> items = new HashMap<>();
        row.getCompositeType().keySet().forEach(key -> items.put(key, hideInValue(row.get(key))));
        return new CompositeDataSupport(row.getCompositeType(), items);
    }

    /** Gives null for news of an MBean that has such a name. Other listeners share the original, so it is not changed. */
    public static @Nullable Notification hideInNotification(Notification original) {
        if (original instanceof MBeanServerNotification registration) {
            return occurIn(registration.getMBeanName()) ? null : original;
        }
        if (original.getSource() instanceof ObjectName source && occurIn(source)) {
            return null;
        }
        String message = String.valueOf(original.getMessage());
        if (!occurIn(message) && !occurIn(String.valueOf(original.getUserData()))) {
            return original;
        }
        var copy = new Notification(
                original.getType(),
                original.getSource(),
                original.getSequenceNumber(),
                original.getTimeStamp(),
                hideIn(message));
        copy.setUserData(hideInValue(original.getUserData()));
        return copy;
    }
}
