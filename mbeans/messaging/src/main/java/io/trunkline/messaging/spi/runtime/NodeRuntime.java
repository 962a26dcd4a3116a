package io.trunkline.messaging.spi.runtime;

import io.trunkline.security.spi.AdminPassword;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's settings, threads, memory budget and access guard. Whoever boots the node makes it, and closes it after the
 * last MBean has gone, so it outlives a restart or a redeployment of the router.
 */
public final class NodeRuntime implements AutoCloseable {
    private final NodeSettings settings;
    private final AdminPassword adminPassword;
    private final AccessGuard guard = new AccessGuard();
    private final MemoryBudget memory = new MemoryBudget(0);
    private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();
    private volatile @Nullable Lanes lanes;
    private boolean claimed;

    /** It has no threads and no memory before {@link #resize}. */
    public NodeRuntime(NodeSettings settings, AdminPassword adminPassword) {
        this.settings = settings;
        this.adminPassword = adminPassword;
    }

    /** Lets one router at a time use and {@linkplain #resize resize} the runtime, until it calls {@link #release}. */
    public synchronized void claim() {
        if (claimed) {
            throw new IllegalStateException(
                    "this node already runs a router, and can have only one; undeploy the other first");
        }
        claimed = true;
    }

    public synchronized void release() {
        claimed = false;
    }

    /** Another number of lanes replaces them all, so no store or connection may be open. The same number keeps them. */
    public synchronized void resize(int laneCount, long memoryLimitBytes) {
        memory.setLimitBytes(memoryLimitBytes);
        Lanes current = lanes;
        if (current == null || current.count() != laneCount) {
            close();
            lanes = new Lanes(laneCount);
        }
    }

    public NodeSettings settings() {
        return settings;
    }

    public AdminPassword adminPassword() {
        return adminPassword;
    }

    public AccessGuard guard() {
        return guard;
    }

    public MemoryBudget memory() {
        return memory;
    }

    /** The node's one object of a type, made at first use. Through it, MBeans meet that must not depend on each other. */
    public <T> T shared(Class<T> type, Supplier<T> maker) {
        return type.cast(shared.computeIfAbsent(type, unused -> maker.get()));
    }

    public Lanes lanes() {
        Lanes current = lanes;
        if (current == null) {
            throw new IllegalStateException("the router is not running; call create() first");
        }
        return current;
    }

    /** Ends the lanes. A later {@link #resize} starts new ones. */
    @Override
    public synchronized void close() {
        Lanes closing = lanes;
        lanes = null;
        if (closing != null) {
            closing.close();
        }
    }
}
