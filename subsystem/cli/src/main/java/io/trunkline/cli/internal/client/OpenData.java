package io.trunkline.cli.internal.client;

import io.trunkline.cli.internal.error.CommandException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import org.jspecify.annotations.Nullable;

/** Turns MBeans' attributes and open values into lists and maps, with keys in camel case. */
public final class OpenData {
    private OpenData() {}

    static Map<String, Object> read(NodeClient node, ObjectName mbean, List<String> attributes)
            throws CommandException {
        Map<String, Object> values = node.getAll(mbean, attributes.toArray(String[]::new));
        Map<String, Object> row = new LinkedHashMap<>();
        for (String attribute : attributes) {
            Object value = values.get(attribute);
            if (value != null) {
                row.put(camelCase(attribute), plain(value));
            }
        }
        return row;
    }

    static List<Map<String, Object>> readAll(NodeClient node, List<ObjectName> mbeans, List<String> attributes)
            throws CommandException {
        List<Map<String, Object>> rows = new ArrayList<>();
        for (ObjectName mbean : mbeans) {
            rows.add(read(node, mbean, attributes));
        }
        // One that is deleted meanwhile has lost some attributes, or all.
        rows.removeIf(row -> row.size() < attributes.size());
        return rows;
    }

    static Object plain(Object open) {
        Map<String, Object> map = new LinkedHashMap<>();
        if (open instanceof CompositeData composite) {
            composite.getCompositeType().keySet().forEach(key -> map.put(key, plain(composite.get(key))));
            return map;
        } else if (open instanceof TabularData table) {
            for (Object row : table.values()) {
                map.put(String.valueOf(((CompositeData) row).get("key")), ((CompositeData) row).get("value"));
            }
            return map;
        }
        return open instanceof Object[] array
                ? Arrays.stream(array).map(OpenData::plain).toList()
                : open;
    }

    /** The maps in a list of them, with their keys in the order given by the node. */
    public static List<Map<String, Object>> rows(@Nullable Object list) {
        List<Map<String, Object>> rows = new ArrayList<>();
        for (Object element : list instanceof List<?> elements ? elements : List.of()) {
            Map<String, Object> row = new LinkedHashMap<>();
            ((Map<?, ?>) element).forEach((key, value) -> row.put(String.valueOf(key), value));
            rows.add(row);
        }
        return rows;
    }

    /** These keys of a row, in this order. */
    static Map<String, Object> pick(Map<String, Object> row, List<String> keys, @Nullable Object absent) {
        Map<String, Object> picked = new LinkedHashMap<>();
        keys.forEach(key -> picked.put(key, row.getOrDefault(key, absent)));
        return picked;
    }

    /** Settings as the MBeans' operations take them. */
    static String[] pairs(Map<String, ?> settings) {
        return settings.entrySet().stream()
                .map(it -> it.getKey() + "=" + it.getValue())
                .toArray(String[]::new);
    }

    static List<String> camelCase(List<String> attributes) {
        return attributes.stream().map(OpenData::camelCase).toList();
    }

    static String camelCase(String attribute) {
        return Character.toLowerCase(attribute.charAt(0)) + attribute.substring(1);
    }
}
