package io.trunkline.router.internal.directory;

import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.messaging.spi.address.StoreDirectory.Change;
import io.trunkline.messaging.spi.address.StoreDirectory.Recorder;
import io.trunkline.router.internal.batch.BatchedPart;
import io.trunkline.router.internal.batch.FlushQueue;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The names of this node's stores, and of the other nodes' as they were last heard of. */
final class StoreNameTable extends BatchedPart {
    private static final System.Logger LOG = System.getLogger(StoreNameTable.class.getName());
    private static final int LOGGED_NAMES = 5;

    private final String self;
    private final Set<String> own = new HashSet<>();
    private final Map<String, Set<String>> byNode = new TreeMap<>();
    private final SortedSet<String> unloggedClashes = new TreeSet<>();
    private List<Change> unrecorded = new ArrayList<>();
    private @Nullable Recorder recorder;
    private final LogThrottle clashLog = new LogThrottle(Duration.ofSeconds(10));

    StoreNameTable(String self, FlushQueue flushes) {
        super(flushes);
        this.self = self;
    }

    /** What this router has heard itself is newer than what the recorder has kept. */
    void recordWith(Recorder next, Map<String, Set<String>> recorded) {
        recorder = next;
        recorded.forEach((node, stores) -> {
            if (!node.equals(self)) {
                byNode.putIfAbsent(node, new HashSet<>(stores));
            }
            stores.stream().filter(store -> !of(node).contains(store)).forEach(store -> note(node, store, false));
        });
        byNode.forEach((node, stores) -> stores.forEach(store -> note(node, store, true)));
    }

    void stopRecording() {
        flush();
        recorder = null;
    }

    Set<String> own() {
        return own;
    }

    /** Returns whether that is a change. */
    boolean hold(String store) {
        boolean added = own.add(store);
        if (added && !othersWith(store).isEmpty()) {
            unloggedClashes.add(store);
        }
        return added;
    }

    /** Returns whether that is a change. */
    boolean release(String store) {
        return own.remove(store);
    }

    /** In the order of their names. */
    Set<String> nodes() {
        return byNode.keySet();
    }

    Set<String> of(String node) {
        return byNode.getOrDefault(node, Set.of());
    }

    void add(String node, String store) {
        if (byNode.computeIfAbsent(node, unused -> new HashSet<>()).add(store)) {
            note(node, store, true);
        }
    }

    void remove(String node, String store) {
        if (of(node).contains(store)) {
            of(node).remove(store);
            note(node, store, false);
        }
    }

    /** Takes the set over. */
    void replace(String node, Set<String> stores) {
        Set<String> before = of(node);
        byNode.put(node, stores);
        before.stream().filter(store -> !stores.contains(store)).forEach(store -> note(node, store, false));
        stores.stream().filter(store -> !before.contains(store)).forEach(store -> note(node, store, true));
    }

    void forget(String node) {
        replace(node, Set.of());
        byNode.remove(node);
    }

    private void note(String node, String store, boolean exists) {
        if (exists && own.contains(store)) {
            unloggedClashes.add(store);
        }
        if (recorder != null) {
            unrecorded.add(new Change(node, store, exists));
            touch();
        }
    }

    @Override
    protected void flush() {
        if (recorder != null && !unrecorded.isEmpty()) {
            List<Change> changes = unrecorded;
            unrecorded = new ArrayList<>();
            recorder.record(changes);
        }
    }

    List<String> othersWith(String store) {
        return nodes().stream().filter(node -> of(node).contains(store)).toList();
    }

    List<String> clashes() {
        return clashesAmong(own);
    }

    private List<String> clashesAmong(Collection<String> stores) {
        return stores.stream()
                .filter(store -> own.contains(store) && !othersWith(store).isEmpty())
                .sorted()
                .map(store -> "'" + store + "' is also on " + String.join(", ", othersWith(store)))
                .toList();
    }

    void tick(long nowMillis) {
        if (unloggedClashes.isEmpty() || !clashLog.isDue(this, nowMillis)) {
            return;
        }
        List<String> clashes = clashesAmong(unloggedClashes);
        unloggedClashes.clear();
        if (!clashes.isEmpty() && clashLog.admits(this, nowMillis)) {
            LOG.log(
                    Level.WARNING,
                    "Other nodes have stores under the same names as this one: "
                            + String.join("; ", clashes.subList(0, Math.min(clashes.size(), LOGGED_NAMES)))
                            + ". They are separate stores, and each node's clients use its own. To have one, empty and"
                            + " delete the others. The Broker's NameClashes lists all");
        }
    }
}
