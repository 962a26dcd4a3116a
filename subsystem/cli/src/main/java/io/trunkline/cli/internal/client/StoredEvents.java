package io.trunkline.cli.internal.client;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.security.spi.Caller;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Lays out the events that a store's MBean has shown. What would be the same blank for all is left out. */
public final class StoredEvents {
    private static final String PUBLISHER = "publisher";
    private static final String ANNOTATIONS = "annotations";
    private static final List<String> PARTS =
            List.of("id", "storedAt", "deliveryCount", PUBLISHER, "properties", ANNOTATIONS, "body");
    private static final Set<Object> BLANKS = Set.of(Map.of(), 0, "");
    /** On a node without users they would fill the column. */
    private static final Set<Object> USUAL_PUBLISHERS = Set.of(Caller.ADMIN, Caller.ANONYMOUS, Caller.NODE);

    private StoredEvents() {}

    public static String table(List<Map<String, Object>> events) {
        List<Map<String, Object>> rows =
                events.stream().map(StoredEvents::parts).toList();
        for (String part : PARTS) {
            Set<Object> dull = part.equals(PUBLISHER) ? USUAL_PUBLISHERS : BLANKS;
            if (rows.stream().allMatch(row -> dull.contains(row.getOrDefault(part, "")))) {
                rows.forEach(row -> row.remove(part));
            }
        }
        return rows.isEmpty() ? "No events." : Printed.table(rows);
    }

    public static String fields(Map<String, Object> event) {
        Map<String, Object> parts = parts(event);
        parts.values().removeAll(BLANKS);
        return Printed.fields(parts);
    }

    private static Map<String, Object> parts(Map<String, Object> event) {
        Map<String, Object> parts = OpenData.pick(event, PARTS, "");
        if (event.get(ANNOTATIONS) instanceof Map<?, ?> all) {
            Map<Object, Object> others = new LinkedHashMap<>(all);
            parts.put(PUBLISHER, Objects.requireNonNullElse(others.remove(Message.PUBLISHER), Caller.ANONYMOUS));
            parts.put(ANNOTATIONS, others);
        }
        return parts;
    }
}
