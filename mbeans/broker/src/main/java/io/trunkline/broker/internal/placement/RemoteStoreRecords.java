package io.trunkline.broker.internal.placement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.address.StoreDirectory;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps in the local journal which stores the other nodes have. An entry's head is its version. Its body is the node's
 * name, a space, and the store's name, in UTF-8.
 */
public final class RemoteStoreRecords implements StoreDirectory.Recorder {
    private static final long SPACE = 15;

    private static final byte VERSION = 1;

    private final Journal journal;

    /** By node, then by store. */
    private final Map<String, Map<String, Long>> ids = new HashMap<>();

    private long lastId;

    /** Reads a journal that has just been opened. */
    public RemoteStoreRecords(Journal journal) throws IOException {
        this.journal = journal;
        var entries = VersionedEntries.read(journal, SPACE, VERSION, "other nodes' stores");
        entries.bodies.forEach((id, body) -> {
            String[] nodeAndStore = new String(body, UTF_8).split(" ", 2);
            idsOf(nodeAndStore[0]).put(nodeAndStore[1], id);
        });
        lastId = entries.lastId;
        // A node says a damaged entry again when the two meet, so that is no reason not to start.
        commit(entries.repairs);
    }

    private Map<String, Long> idsOf(String node) {
        return ids.computeIfAbsent(node, unused -> new HashMap<>());
    }

    /** A copy, by node. */
    Map<String, Set<String>> stores() {
        Map<String, Set<String>> stores = new HashMap<>();
        ids.forEach((node, byStore) -> stores.put(node, new HashSet<>(byStore.keySet())));
        return stores;
    }

    @Override
    public void record(List<StoreDirectory.Change> news) {
        var changes = new Changes();
        for (StoreDirectory.Change change : news) {
            Map<String, Long> byStore = idsOf(change.node());
            Long id = byStore.get(change.store());
            if (change.exists() && id == null) {
                byStore.put(change.store(), ++lastId);
                changes.put(
                        SPACE, lastId, new byte[] {VERSION}, (change.node() + " " + change.store()).getBytes(UTF_8));
            } else if (!change.exists() && id != null) {
                byStore.remove(change.store());
                changes.remove(SPACE, id, id);
            }
        }
        commit(changes);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The journal reports a failure, and writes the changes again.
    private void commit(Changes changes) {
        if (!changes.list().isEmpty()) {
            journal.commit(changes);
        }
    }
}
