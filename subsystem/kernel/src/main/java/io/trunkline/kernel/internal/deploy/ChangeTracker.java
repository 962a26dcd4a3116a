package io.trunkline.kernel.internal.deploy;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Decides when a changed file has been left alone long enough to be read. It reads neither files nor a clock. */
final class ChangeTracker {
    /** How long a file must stay as it is. */
    static final long QUIET_MILLIS = 400;

    /** How long a quiet file waits for others that are still being written, so that all come up as one batch. */
    static final long COMPANY_MILLIS = 1000;

    /** How long a file that stops short is waited for before it is reported as broken. */
    static final long UNFINISHED_MILLIS = 5000;

    private record Sighting(Fingerprint fingerprint, long sinceMillis) {}

    private final Map<String, Fingerprint> applied = new HashMap<>();
    private final Map<String, Sighting> changing = new TreeMap<>();
    private final Map<String, Long> unfinishedSinceMillis = new HashMap<>();

    /** Takes in the directory's present state, and returns the files to act on; all changed ones if {@code now}. */
    Map<String, Fingerprint> due(Map<String, Fingerprint> present, long nowMillis, boolean now) {
        Set<String> names = new HashSet<>(present.keySet());
        names.addAll(applied.keySet());
        changing.keySet().retainAll(names);
        for (String name : names) {
            Fingerprint current = present.getOrDefault(name, Fingerprint.ABSENT);
            Sighting last = changing.get(name);
            if (current.equals(applied.get(name))) {
                changing.remove(name);
            } else if (last == null || !last.fingerprint().equals(current)) {
                changing.put(name, new Sighting(current, nowMillis));
            }
        }
        Map<String, Fingerprint> due = new TreeMap<>();
        long longestQuietMillis = 0;
        for (Map.Entry<String, Sighting> entry : changing.entrySet()) {
            long quietMillis = nowMillis - entry.getValue().sinceMillis();
            longestQuietMillis = Math.max(longestQuietMillis, quietMillis);
            if (now || quietMillis >= QUIET_MILLIS) {
                due.put(entry.getKey(), entry.getValue().fingerprint());
            }
        }
        if (due.size() < changing.size() && longestQuietMillis < COMPANY_MILLIS) {
            due.clear();
        }
        applied.forEach((name, fingerprint) -> {
            if (!changing.containsKey(name) && isOverdue(name, fingerprint, nowMillis)) {
                due.put(name, fingerprint);
            }
        });
        return due;
    }

    /** Whether this very version of a file has been unfinished for too long. */
    boolean isOverdue(String name, Fingerprint fingerprint, long nowMillis) {
        Long sinceMillis = unfinishedSinceMillis.get(name);
        return sinceMillis != null
                && fingerprint.equals(applied.get(name))
                && nowMillis - sinceMillis >= UNFINISHED_MILLIS;
    }

    void applied(String name, Fingerprint fingerprint) {
        changing.remove(name);
        unfinishedSinceMillis.remove(name);
        if (fingerprint.equals(Fingerprint.ABSENT)) {
            applied.remove(name);
        } else {
            applied.put(name, fingerprint);
        }
    }

    void unfinished(String name, Fingerprint fingerprint, long nowMillis) {
        applied(name, fingerprint);
        unfinishedSinceMillis.put(name, nowMillis);
    }
}
