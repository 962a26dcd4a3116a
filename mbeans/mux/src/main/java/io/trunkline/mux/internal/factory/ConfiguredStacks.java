package io.trunkline.mux.internal.factory;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.internal.config.ActiveConfiguration;
import io.trunkline.mux.internal.jmx.ManagedStacks;
import io.trunkline.mux.internal.runtime.Multiplexer;
import io.trunkline.mux.internal.runtime.stack.MuxSettings;
import io.trunkline.mux.spi.ConfigurationException;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A factory's life cycle. It keeps one multiplexer for each stack of the file in force, and for a removed stack until
 * its last service has left. It never joins or leaves a group, or waits for the file watcher, under its lock.
 */
public final class ConfiguredStacks {
    private final ManagedStacks stacks;
    private final Supplier<MuxSettings> settings;
    private final ClassLoader resources;

    /** Taken first, so that the location and the file in force change together. */
    private final Object switching = new Object();

    // Written under this object's lock.
    private volatile String location = "";
    private volatile String firstProblem = "";
    private volatile @Nullable ActiveConfiguration configuration;
    private boolean stopped;
    private boolean destroyed;

    public ConfiguredStacks(ManagedStacks stacks, Supplier<MuxSettings> settings, ClassLoader resources) {
        this.stacks = stacks;
        this.settings = settings;
        this.resources = resources;
    }

    // Life cycle

    public synchronized void create() {
        if (configuration == null) {
            try {
                configuration = new ActiveConfiguration(location, resources);
            } catch (ConfigurationException e) {
                firstProblem = String.join("\n", e.problems());
                throw plain(e);
            }
            firstProblem = "";
            destroyed = false;
            stopped = false;
            follow();
        }
    }

    public synchronized void start() {
        create();
        stopped = false;
        stacks.all().forEach(Multiplexer::start);
        configuration().startWatching(this::follow);
    }

    public void stop() {
        ActiveConfiguration active;
        synchronized (this) {
            stopped = true;
            active = configuration;
        }
        if (active != null) {
            active.stopWatching();
        }
        stacks.all().forEach(Multiplexer::stop);
    }

    public void destroy() {
        stop();
        synchronized (this) {
            stacks.removeIf(stack -> true);
            configuration = null;
            destroyed = true;
        }
    }

    // The file

    /** Without a container nobody calls {@code create()}, so first use does. */
    public synchronized ActiveConfiguration configuration() {
        if (destroyed) {
            throw new IllegalStateException("the factory is destroyed; call create() and start() first");
        }
        create();
        return requireNonNull(configuration);
    }

    public String reload() {
        try {
            return configuration().reload();
        } catch (ConfigurationException e) {
            throw plain(e);
        } finally {
            follow();
        }
    }

    public String location() {
        return location;
    }

    /** Before the first read this only notes the location, since a container sets attributes in any order. */
    public void switchTo(String newLocation) {
        synchronized (switching) {
            ActiveConfiguration active;
            synchronized (this) {
                active = configuration;
                if (active == null) {
                    location = newLocation;
                    return;
                }
            }
            try {
                active.switchTo(newLocation);
            } catch (ConfigurationException e) {
                throw plain(e);
            }
            synchronized (this) {
                location = newLocation;
                follow();
            }
        }
    }

    public String problem() {
        ActiveConfiguration active = configuration;
        return active == null ? firstProblem : active.problem();
    }

    public synchronized Set<String> names() {
        return destroyed ? Set.of() : configuration().file().stacks().keySet();
    }

    public List<String> pendingRestart() {
        ActiveConfiguration active = configuration;
        return active == null ? List.of() : active.pendingRestart();
    }

    /** A remote JMX client has none of our classes, and would lose the message with the exception. */
    private static IllegalArgumentException plain(ConfigurationException refusal) {
        return new IllegalArgumentException(refusal.getMessage());
    }

    // Stacks

    /** Fails with a list of the stacks there are. */
    public synchronized Multiplexer stack(String name) {
        ActiveConfiguration active = configuration();
        return multiplexer(active.definition(name).name(), active);
    }

    public synchronized MuxChannel open(String stack, String id) {
        return stack(stack).open(id);
    }

    private Multiplexer multiplexer(String name, ActiveConfiguration active) {
        Multiplexer stack = stacks.computeIfAbsent(name, unused -> {
            var created = new Multiplexer(name, active, settings);
            created.addWatcher(new Departure(created, active));
            return created;
        });
        if (stopped) {
            stack.refuseConnects();
        }
        return stack;
    }

    private synchronized void follow() {
        ActiveConfiguration active = configuration;
        if (active != null) {
            Set<String> configured = active.file().stacks().keySet();
            configured.forEach(name -> multiplexer(name, active));
            stacks.removeIf(stack ->
                    !configured.contains(stack.name()) && stack.services().isEmpty());
        }
    }

    /** Forgets a stack that the file no longer has, once it leaves its group. */
    private final class Departure implements Multiplexer.Watcher {
        private final Multiplexer stack;
        private final ActiveConfiguration active;
        private volatile boolean joined;

        Departure(Multiplexer stack, ActiveConfiguration active) {
            this.stack = stack;
            this.active = active;
        }

        @Override
        public void groupChanged() {
            boolean wasJoined = joined;
            joined = stack.channel().isPresent();
            if (wasJoined && !joined && !active.file().stacks().containsKey(stack.name())) {
                follow();
            }
        }
    }
}
