package io.trunkline.broker.internal.placement;

import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.security.spi.Caller;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps in the local journal the durable subscriptions that this node's clients have on other nodes. An entry's head is
 * its version. Its body is the channel's address, and then the subscription as {@link StoreFormat} writes it.
 */
public final class CarriedSubscriptionRecords {
    private static final System.Logger LOG = System.getLogger(CarriedSubscriptionRecords.class.getName());

    static final long SPACE = 14;
    private static final byte VERSION = 1;
    private static final int HEAP_BYTES_EACH = 8 << 10;

    private record Entry(long id, String channel, SubscriptionSettings settings) {}

    private final Journal journal;
    private final long most;

    /** By rising id, so the one that was attached longest ago comes first. */
    private final Map<Attach.SubscriptionName, Entry> byName = new LinkedHashMap<>();

    private long lastId;

    /** Reads a journal that has just been opened. */
    public CarriedSubscriptionRecords(Journal journal) throws IOException {
        this(journal, Runtime.getRuntime().maxMemory() / HEAP_BYTES_EACH);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The journal reports a failure, and writes the changes again.
    CarriedSubscriptionRecords(Journal journal, long most) throws IOException {
        this.journal = journal;
        this.most = most;
        var entries = VersionedEntries.read(journal, SPACE, VERSION, "subscriptions on other nodes");
        for (Map.Entry<Long, byte[]> stored : entries.bodies.entrySet()) {
            var in = new DataInputStream(new ByteArrayInputStream(stored.getValue()));
            var entry = new Entry(stored.getKey(), in.readUTF(), StoreFormat.readSubscription(in.readAllBytes()));
            byName.put(entry.settings().name(), entry);
        }
        lastId = entries.lastId;
        // The subscription itself is safe, and its next attach writes the entry again.
        entries.damage.forEach(
                it -> LOG.log(Level.WARNING, "the name of a subscription on another node is lost: " + it));
        commit(entries.repairs);
    }

    /** The request that attaches to it if it is still there, and that creates and replaces nothing. */
    synchronized Optional<Attach> find(Attach.SubscriptionName name, Caller caller) {
        return Optional.ofNullable(byName.get(name))
                .map(entry ->
                        entry.settings().resumption(entry.channel(), caller).with(Attach.Option.RESUMED));
    }

    synchronized boolean wasLastUsedBy(Attach.SubscriptionName name, String user) {
        Entry entry = byName.get(name);
        return entry != null && entry.settings().users().contains(user);
    }

    /** Completes once it is synced. Entries of subscriptions that were deleted elsewhere go when room is needed. */
    synchronized CompletableFuture<Void> put(String channel, SubscriptionSettings settings) {
        var changes = new Changes();
        if (!remove(settings.name(), changes) && byName.size() >= most) {
            Entry oldest = byName.values().iterator().next();
            remove(oldest.settings().name(), changes);
            LOG.log(
                    Level.WARNING,
                    () -> "this node has the names of the " + most + " subscriptions on other nodes that fit its heap,"
                            + " and forgets " + oldest.settings().label() + " of '" + oldest.channel()
                            + "' until its next attach; the subscription stays on that channel's node");
        }
        byName.put(settings.name(), new Entry(++lastId, channel, settings));
        changes.put(SPACE, lastId, new byte[] {VERSION}, StoreFormat.bytes(out -> {
            out.writeUTF(channel);
            StoreFormat.writeSubscription(settings, out);
        }));
        return commit(changes);
    }

    /** Completes once that is synced, and at once if the name is unknown. */
    synchronized CompletableFuture<Void> remove(Attach.SubscriptionName name) {
        var changes = new Changes();
        remove(name, changes);
        return commit(changes);
    }

    private boolean remove(Attach.SubscriptionName name, Changes changes) {
        Entry entry = byName.remove(name);
        if (entry != null) {
            changes.remove(SPACE, entry.id(), entry.id());
        }
        return entry != null;
    }

    private CompletableFuture<Void> commit(Changes changes) {
        return changes.list().isEmpty() ? CompletableFuture.completedFuture(null) : journal.commit(changes);
    }
}
