package io.trunkline.coordination.internal.scope;

import static java.util.Objects.requireNonNull;

import io.trunkline.coordination.Candidacy;
import io.trunkline.coordination.ClusterCounter;
import io.trunkline.coordination.ClusterMap;
import io.trunkline.coordination.FencedLock;
import io.trunkline.coordination.SingletonService;
import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.jmx.ManagedSingleton;
import io.trunkline.coordination.internal.lease.LeasedLock;
import io.trunkline.coordination.internal.lease.LockHolds;
import io.trunkline.coordination.internal.lease.SingletonCandidate;
import io.trunkline.coordination.spi.CoordinationScope;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What one application has opened. */
public final class ApplicationScope implements CoordinationScope {
    private static final System.Logger LOG = System.getLogger(ApplicationScope.class.getName());

    /** Further locks have no MBean, so that one for each order does not fill the heap. */
    private static final int MOST_LOCK_MBEANS = 100;

    private final NodeObjects node;
    private final LockHolds holds;
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Executor callbacks;

    // Guarded by this.
    private final Set<String> locks = new HashSet<>();
    private final Map<String, ClusterCounter> counters = new HashMap<>();
    private final Map<String, ClusterMap> maps = new HashMap<>();
    private final Set<Candidacy> candidacies = new LinkedHashSet<>();
    private boolean closing;
    private boolean closed;

    public ApplicationScope(NodeObjects node) {
        this.node = node;
        holds = node.holds.forApplication();
        callbacks = task -> node.environment.workers().execute(() -> runCallback(task));
    }

    private void runCallback(Runnable task) {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            LOG.log(Level.WARNING, "the callback for a lost lock failed: " + e, e);
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    private String checked(String kind, String name) {
        CoordinationNames.checked(kind, name);
        if (closed || (closing && kind.equals("singleton"))) {
            throw new IllegalStateException(
                    "the " + kind + " '" + name + "' cannot be opened, because its application was undeployed");
        }
        return name;
    }

    @Override
    public synchronized FencedLock lock(String name) {
        checked("lock", name);
        if (locks.size() < MOST_LOCK_MBEANS && locks.add(name)) {
            node.locks.acquire(name);
        }
        return new LeasedLock(name, holds, node.environment.settings().timeout(), callbacks);
    }

    @Override
    public synchronized ClusterCounter counter(String name) {
        return counters.computeIfAbsent(checked("counter", name), node.counters::acquire);
    }

    @Override
    public synchronized ClusterMap map(String name) {
        return maps.computeIfAbsent(checked("map", name), node.maps::acquire);
    }

    @Override
    public synchronized Candidacy singleton(String name, SingletonService service) {
        var candidate = new SingletonCandidate(
                checked("singleton", name), node.singletonLeases, requireNonNull(service, "service"), loader);
        ManagedSingleton managed = node.singletons.acquire(name);
        managed.candidates.add(candidate);
        var candidacy = new Candidacy() {
            @Override
            public void close() {
                candidate.close();
                if (managed.candidates.remove(candidate)) {
                    node.singletons.release(name);
                }
                synchronized (ApplicationScope.this) {
                    candidacies.remove(this);
                }
            }
        };
        candidacies.add(candidacy);
        candidate.start();
        return candidacy;
    }

    /** A singleton's deactivation may still use the locks and counters. */
    @Override
    public void close() {
        List<Candidacy> running;
        synchronized (this) {
            if (closing) {
                return;
            }
            closing = true;
            running = List.copyOf(candidacies);
        }
        running.forEach(Candidacy::close);
        synchronized (this) {
            closed = true;
        }
        holds.close().join();
        locks.forEach(node.locks::release);
        counters.keySet().forEach(node.counters::release);
        maps.keySet().forEach(node.maps::release);
    }
}
