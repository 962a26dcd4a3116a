package io.trunkline.mux.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.MembershipEvent;
import io.trunkline.mux.MembershipListener;
import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.Role;
import io.trunkline.mux.internal.config.ActiveConfiguration;
import io.trunkline.mux.internal.config.StackDefinition;
import io.trunkline.mux.internal.protocol.MuxCore;
import io.trunkline.mux.internal.protocol.membership.MembershipObserver;
import io.trunkline.mux.internal.runtime.savedstate.LateSaves;
import io.trunkline.mux.internal.runtime.stack.MuxSettings;
import io.trunkline.mux.internal.runtime.stack.SharedChannel;
import io.trunkline.mux.internal.runtime.stack.StackHistory;
import io.trunkline.mux.internal.runtime.stack.StateRegistrations;
import io.trunkline.mux.internal.runtime.threads.MuxExecutor;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.spi.ordered.OrderedLogs;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jgroups.Address;
import org.jgroups.JChannel;
import org.jspecify.annotations.Nullable;

/** One stack of a factory: its open services, and the group that it is in for as long as it has any. */
public final class Multiplexer {
    private static final System.Logger LOG = System.getLogger(Multiplexer.class.getName());
    private static final int MAX_ID_LENGTH = 255;
    private static final long LATE_SAVE_MILLIS = 5_000;

    /** Keeps MBeans in step with the stack. */
    public interface Watcher {
        default void serviceOpened(ServiceChannel service) {}

        default void serviceClosed(ServiceChannel service) {}

        /** The stack has joined or left its group. */
        void groupChanged();
    }

    private record Listening(MembershipListener listener, MuxExecutor lane) {}

    final StateRegistrations registrations;
    final LateSaves lateSaves = new LateSaves();
    private final String name;
    private final ActiveConfiguration configuration;
    private final Supplier<MuxSettings> settings;
    private final Map<String, ServiceChannel> services = new ConcurrentHashMap<>();
    private final List<Listening> listeners = new CopyOnWriteArrayList<>();
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    private final StackHistory history;

    /** Guards {@link #joining}, and is held while leaving, which takes seconds. */
    private final Object membershipLock = new Object();

    private @Nullable CompletableFuture<SharedChannel> joining;

    /** Connects share it, and a restart has it alone, so that nothing connects to a group that is being left. */
    final ReadWriteLock restarts = new ReentrantReadWriteLock();

    private volatile @Nullable SharedChannel group;
    private volatile boolean stopped;

    public Multiplexer(String name, ActiveConfiguration configuration, Supplier<MuxSettings> settings) {
        this.name = name;
        this.configuration = configuration;
        this.settings = settings;
        history = new StackHistory(name);
        registrations = new StateRegistrations(name, settings);
    }

    public String name() {
        return name;
    }

    public StackHistory history() {
        return history;
    }

    public Optional<JChannel> channel() {
        return Optional.ofNullable(group).map(joined -> joined.channel);
    }

    boolean asksForTotalOrder() {
        return configuration.asksForTotalOrder(name);
    }

    Optional<OrderedLogs> orderedLogs() {
        return settings.get().orderedLogs().get();
    }

    // Services

    public MuxChannel open(String id) {
        if (id.isBlank() || id.length() > MAX_ID_LENGTH || id.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("a service id on stack '" + name + "' must have 1 to " + MAX_ID_LENGTH
                    + " characters, and no control characters");
        }
        var service = new ServiceChannel(id, this);
        synchronized (services) {
            if (services.putIfAbsent(id, service) != null) {
                throw new IllegalStateException("service '" + id + "' is already open on stack '" + name
                        + "', which has " + serviceIds() + "; close it or choose another id");
            }
            watchers.forEach(watcher -> watcher.serviceOpened(service));
        }
        return service;
    }

    void closed(ServiceChannel service) {
        registrations.withdraw(service.getServiceId());
        synchronized (services) {
            watchers.forEach(watcher -> watcher.serviceClosed(service));
            services.remove(service.getServiceId());
        }
        synchronized (membershipLock) {
            if (services.isEmpty()) {
                leave();
            }
        }
    }

    /** By id. */
    public List<ServiceChannel> services() {
        return List.copyOf(new TreeMap<>(services).values());
    }

    public List<String> serviceIds() {
        return services.keySet().stream().sorted().toList();
    }

    public List<String> awaitedServices() {
        return registrations.awaited();
    }

    // The group

    /** JGroups' discovery ignores interrupts, and its threads inherit from their creator, so the pool does the joining. */
    SharedChannel group() throws Exception {
        CompletableFuture<SharedChannel> outcome;
        synchronized (membershipLock) {
            if (stopped) {
                throw new IllegalStateException("the factory of stack '" + name + "' is stopped; start it first");
            }
            SharedChannel joined = group;
            if (joined != null) {
                return joined;
            }
            if (joining == null) {
                var started = new CompletableFuture<SharedChannel>();
                joining = started;
                MuxThreads.POOL.execute(() -> join(started));
            }
            outcome = joining;
        }
        try {
            return outcome.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    private void join(CompletableFuture<SharedChannel> outcome) {
        try {
            SharedChannel joined = SharedChannel.join(name, configuration, settings.get(), this::tell, history);
            synchronized (membershipLock) {
                joining = null;
                group = joined;
                registrations.joined(joined);
                watchers.forEach(Watcher::groupChanged);
                if (services.isEmpty()) {
                    leave();
                }
            }
            outcome.complete(joined);
        } catch (Exception | Error e) {
            synchronized (membershipLock) {
                joining = null;
            }
            outcome.completeExceptionally(e);
        }
    }

    private void leave() {
        SharedChannel leaving = group;
        if (leaving != null) {
            group = null;
            registrations.left();
            watchers.forEach(Watcher::groupChanged);
            leaving.leave();
            history.awaitTold();
        }
    }

    /** Takes the services out of the group and brings them back on a new channel, with one flush for all. */
    public void restart() throws Exception {
        Optional<StackDefinition> before = configuration.runningDefinition(name);
        var done = new CountDownLatch(1);
        restarts.writeLock().lockInterruptibly();
        try {
            services().forEach(ServiceChannel::announceRestart);
            List<ServiceChannel> connected =
                    services().stream().filter(service -> service.suspend(done)).toList();
            synchronized (membershipLock) {
                leave();
            }
            try {
                reconnect(connected);
            } catch (IOException e) {
                String problem = e.getMessage()
                        + before.map(it -> takeBack(it, connected)).orElse("");
                LOG.log(Level.ERROR, problem, e);
                // Without its cause, whose classes a remote JMX client may lack.
                throw new IOException(problem);
            }
        } finally {
            services().forEach(ServiceChannel::restartEnded);
            done.countDown();
            restarts.writeLock().unlock();
        }
    }

    private static void reconnect(List<ServiceChannel> connected) throws Exception {
        for (ServiceChannel service : connected) {
            if (!service.isClosed()) {
                service.reconnect();
            }
        }
    }

    /**
     * A port in use or a wrong key store passes the check of the file, and must not leave the stack's services down. Senders
     * are still waiting. Returns a sentence about the outcome.
     */
    private String takeBack(StackDefinition before, List<ServiceChannel> connected) {
        configuration.prefer(before);
        try {
            reconnect(connected);
            return ". Its services are back on the configuration that they had";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return ". The return to the configuration that it had was interrupted";
        } catch (Exception e) {
            return ". Its services are disconnected, because the configuration that it had fails too: "
                    + e.getMessage();
        } finally {
            configuration.stopPreferring(before);
        }
    }

    public void start() {
        stopped = false;
    }

    public void refuseConnects() {
        stopped = true;
    }

    public void stop() {
        refuseConnects();
        services().forEach(ServiceChannel::close);
        for (String id : lateSaves.awaitAll(LATE_SAVE_MILLIS)) {
            LOG.log(
                    Level.WARNING,
                    () -> "the state of service '" + id + "' on stack '" + name
                            + "' is not saved yet, because one of its callbacks does not return; it is lost if the process ends first");
        }
    }

    public boolean startFlush(long timeoutMillis) throws InterruptedException {
        SharedChannel joined = group;
        if (joined == null) {
            throw new IllegalStateException(
                    "stack '" + name + "' is not connected; it joins its group with its first service");
        }
        return joined.startFlush(timeoutMillis, null);
    }

    public void stopFlush() {
        Optional.ofNullable(group).ifPresent(SharedChannel::stopFlush);
    }

    /** Asks the core, if there is one. */
    public <T> T read(Function<MuxCore, T> query, T whenNotConnected) {
        var result = new AtomicReference<T>(whenNotConnected);
        Optional.ofNullable(group).ifPresent(joined -> joined.run(core -> result.set(query.apply(core))));
        return requireNonNull(result.get());
    }

    // Listeners

    public void addWatcher(Watcher watcher) {
        synchronized (services) {
            watchers.add(watcher);
            services.values().forEach(watcher::serviceOpened);
        }
        watcher.groupChanged();
    }

    public void removeWatcher(Watcher watcher) {
        watchers.remove(watcher);
    }

    public void addListener(MembershipListener listener) {
        ClassLoader loader = listener.getClass().getClassLoader();
        listeners.add(new Listening(
                listener,
                MuxExecutor.forCallbacks(1, loader != null ? loader : getClass().getClassLoader())));
    }

    public void removeListener(MembershipListener listener) {
        listeners.removeIf(listening -> listening.listener().equals(listener));
    }

    private void tell(MembershipObserver.Change change, Address member, boolean spectator) {
        var event = new MembershipEvent(
                name,
                MembershipEvent.Type.valueOf(change.name()),
                member,
                member.toString(),
                spectator ? Role.SPECTATOR : Role.CORE);
        history.add(event);
        for (Listening listening : listeners) {
            listening.lane().execute(() -> listening.listener().membershipChanged(event));
        }
    }
}
