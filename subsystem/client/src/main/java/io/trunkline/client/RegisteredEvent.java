package io.trunkline.client;

import io.trunkline.client.internal.AttachedLink;
import io.trunkline.client.internal.ClientContext;
import io.trunkline.client.internal.Failures;
import io.trunkline.client.internal.Outbox;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Sender;
import org.jspecify.annotations.Nullable;

/**
 * One key's value on a merging channel, as its publisher keeps it. A commit sends only what has changed since the last.
 * It sends all fields instead, as a snapshot, when the channel may lack the rest: the first time, after a reconnect,
 * after a commit that failed, and when the channel rejects the delta.
 *
 * <p>A snapshot replaces the key's value, so give each key one publisher.
 */
public final class RegisteredEvent {
    private final ClientContext context;
    private final Outbox outbox;
    private final String keyName;
    private final Object key;
    private final Map<String, Object> fields = new LinkedHashMap<>();
    private Map<String, Object> committed = Map.of();

    /** Ends with the link on which the channel accepted {@link #committed}, if it did. */
    private CompletableFuture<Optional<AttachedLink<Sender>>> base =
            CompletableFuture.completedFuture(Optional.empty());

    RegisteredEvent(ClientContext context, Outbox outbox, String keyName, Object key) {
        this.context = context;
        this.outbox = outbox;
        this.keyName = keyName;
        this.key = key;
        fields.put(keyName, key);
    }

    /**
     * Sets a field for the next commit.
     *
     * @throws IllegalArgumentException for the key, or a name or value that an {@link Event} cannot have */
    public synchronized RegisteredEvent set(String name, Object value) {
        fields.put(checkName(name), Fields.checkValue(name, value));
        return this;
    }

    /**
     * Removes a field, if it is there, with the next commit.
     *
     * @throws IllegalArgumentException for the key */
    public synchronized RegisteredEvent remove(String name) {
        fields.remove(checkName(name));
        return this;
    }

    private String checkName(String name) {
        if (name.equals(keyName)) {
            throw new IllegalArgumentException("'" + name + "' is the key; register another event for another value");
        }
        return Fields.checkName(name);
    }

    /**
     * Sends the changes, if there are any, and waits until the channel has accepted them.
     *
     * @throws TrunklineException if it has not; the fields stay set, and the next commit sends them all
     */
    public void commit() {
        Failures.join(send());
    }

    /**
     * As {@link #commit}, but waits only for this event's previous commit, and until the changes are sent. All failures
     * go to the future. This lets many keys share one sync of the disk.
     */
    public CompletableFuture<Void> commitAsync() {
        return context.handOut(() -> send().thenRun(() -> {}));
    }

    /**
     * Deletes the key from the channel. The fields stay set here, so a later commit publishes them again.
     *
     * @throws TrunklineException if the channel has not accepted that
     */
    public synchronized void delete() {
        base.join();
        base = CompletableFuture.completedFuture(Optional.empty());
        Failures.join(outbox.send(KeyedChannel.deletion(keyName, key)));
    }

    /** One at a time, or a delta could be merged after one that was rejected. */
    private synchronized CompletableFuture<AttachedLink<Sender>> send() {
        Optional<AttachedLink<Sender>> known = base.join();
        var draft = new Commit(known.orElse(null), committed, new LinkedHashMap<>(fields));
        committed = draft.after;
        CompletableFuture<AttachedLink<Sender>> sent = outbox.send(draft, context.deadline());
        base = sent.handle((link, failure) -> Optional.ofNullable(link));
        return sent;
    }

    private final class Commit implements Outbox.Draft {
        private final @Nullable AttachedLink<Sender> known;
        private final Map<String, Object> before;
        private final Map<String, Object> after;
        private boolean wentAsDelta;

        Commit(@Nullable AttachedLink<Sender> known, Map<String, Object> before, Map<String, Object> after) {
            this.known = known;
            this.before = before;
            this.after = after;
        }

        @Override
        public @Nullable Message<?> writeFor(AttachedLink<Sender> link) {
            Set<String> removed = Fields.removed(before, after);
            // The list of removals has no way to quote a name.
            wentAsDelta = link.equals(known)
                    && removed.stream().allMatch(name -> !name.contains(",") && name.equals(name.strip()));
            if (!wentAsDelta) {
                return Messages.durable(after, null);
            }
            Map<String, Object> delta = Fields.changed(before, after);
            if (delta.isEmpty() && removed.isEmpty()) {
                return null;
            }
            delta.put(keyName, key);
            delta.put(Messages.DELTA, true);
            if (!removed.isEmpty()) {
                delta.put(Messages.REMOVE, String.join(",", removed));
            }
            return Messages.durable(delta, null);
        }

        @Override
        public Outbox.@Nullable Draft fallback() {
            return wentAsDelta ? new Commit(null, before, after) : null;
        }
    }
}
