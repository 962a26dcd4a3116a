package io.trunkline.peering.spi.directory;

import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Where a node's router and replication register for its directory. They do not depend on the directory, and so outlive the
 * channel factory and its stacks. The directory does not depend on replication, which a node need not have.
 */
public final class DirectoryParts {
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private final Set<String> stacks = ConcurrentHashMap.newKeySet();
    private volatile @Nullable RouterPart router;
    private volatile @Nullable ReplicationPart replication;

    private DirectoryParts() {}

    public static DirectoryParts of(NodeRuntime node) {
        return node.shared(DirectoryParts.class, DirectoryParts::new);
    }

    public Optional<RouterPart> router() {
        return Optional.ofNullable(router);
    }

    /** A directory takes the router as it is created or started. */
    public void setRouter(@Nullable RouterPart running) {
        router = running;
    }

    public Optional<ReplicationPart> replication() {
        return Optional.ofNullable(replication);
    }

    public void setReplication(@Nullable ReplicationPart running) {
        replication = running;
        changed();
    }

    /** Returns false if another directory runs on that stack. */
    public boolean claimStack(String stack) {
        return stack.isEmpty() || stacks.add(stack);
    }

    public void releaseStack(String stack) {
        stacks.remove(stack);
    }

    /** Due when what a part announces has changed. Any thread may call. */
    public void changed() {
        watchers.forEach(Runnable::run);
    }

    /** Runs the watcher at each change, until the result is run. */
    public Runnable watch(Runnable watcher) {
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }
}
