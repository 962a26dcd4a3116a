package io.trunkline.router.internal.jmx;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.router.internal.admin.EntityNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import org.jspecify.annotations.Nullable;

/** Entities' attributes as a console sends and shows them. */
public final class EntityOpenData {
    private EntityOpenData() {}

    /** A mistake is named by its place, since its text may be a password. */
    public static Map<String, Object> attributes(@Nullable String @Nullable [] pairs) {
        Map<String, Object> attributes = new LinkedHashMap<>();
        for (int i = 0; pairs != null && i < pairs.length; i++) {
            String[] parts = Objects.requireNonNullElse(pairs[i], "").split("=", 2);
            if (parts.length < 2 || attributes.put(parts[0].strip(), parts[1]) != null) {
                throw new IllegalArgumentException(
                        "attribute number " + (i + 1) + " must be written as name=value, with a name of its own");
            }
        }
        return EntityNames.attributes(attributes);
    }

    public static CompositeData composite(EntityType type, Map<String, Object> row) {
        return composites(type, List.of(row))[0];
    }

    public static CompositeData[] composites(EntityType type, List<Map<String, Object>> rows) {
        var composites = new CompositeData[rows.size()];
        if (rows.isEmpty()) {
            return composites;
        }
        String[] names = type.attributeNames().toArray(String[]::new);
        OpenType<?>[] types =
                Stream.of(names).map(name -> typeOf(rows.get(0).get(name))).toArray(OpenType<?>[]::new);
        try {
            var shape = new CompositeType(type.label(), "A router's " + type.label(), names, names, types);
            for (int i = 0; i < composites.length; i++) {
                composites[i] = new CompositeDataSupport(shape, rows.get(i));
            }
            return composites;
        } catch (OpenDataException e) {
            throw new IllegalStateException("the attributes of a " + type.label() + " have no open type", e);
        }
    }

    private static OpenType<?> typeOf(@Nullable Object value) {
        if (value instanceof Long) {
            return SimpleType.LONG;
        }
        return value instanceof Boolean ? SimpleType.BOOLEAN : SimpleType.STRING;
    }
}
