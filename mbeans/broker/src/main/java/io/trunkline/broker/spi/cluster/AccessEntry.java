package io.trunkline.broker.spi.cluster;

import io.trunkline.journal.spi.Changes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A user or a list as it lies in a journal.
 *
 * @param body null if it is removed
 */
@SuppressWarnings("ArrayRecordComponent")
public record AccessEntry(long space, long id, byte @Nullable [] body) {
    private record Place(long space, long id) {}

    private Place place() {
        return new Place(space, id);
    }

    public static Changes toChanges(List<AccessEntry> entries) {
        var changes = new Changes();
        for (AccessEntry entry : entries) {
            if (entry.body == null) {
                changes.remove(entry.space, entry.id, entry.id);
            } else {
                changes.put(entry.space, entry.id, new byte[0], entry.body);
            }
        }
        return changes;
    }

    /** What is there after the changes. */
    public static List<AccessEntry> merge(List<AccessEntry> before, List<AccessEntry> changes) {
        Map<Place, AccessEntry> after = byPlace(before);
        after.putAll(byPlace(changes));
        return after.values().stream().filter(it -> it.body != null).toList();
    }

    /** The changes that lead from the one to the other. */
    public static List<AccessEntry> between(List<AccessEntry> before, List<AccessEntry> after) {
        Map<Place, AccessEntry> gone = byPlace(before);
        List<AccessEntry> changes = new ArrayList<>();
        for (AccessEntry entry : after) {
            AccessEntry old = gone.remove(entry.place());
            if (old == null || !Arrays.equals(old.body, entry.body)) {
                changes.add(entry);
            }
        }
        gone.keySet().forEach(place -> changes.add(new AccessEntry(place.space, place.id, null)));
        return changes;
    }

    public static long lastId(List<AccessEntry> entries) {
        return entries.stream().mapToLong(AccessEntry::id).max().orElse(0);
    }

    private static Map<Place, AccessEntry> byPlace(List<AccessEntry> entries) {
        Map<Place, AccessEntry> places = new LinkedHashMap<>();
        entries.forEach(it -> places.put(it.place(), it));
        return places;
    }
}
