package io.trunkline.mux.internal.runtime.stack;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The services that a stack's next flush waits for, so that one round serves them all. */
public final class StateRegistrations {
    private static final System.Logger LOG = System.getLogger(StateRegistrations.class.getName());

    private final String stack;
    private final Supplier<MuxSettings> settings;
    private final Set<String> awaited = new TreeSet<>();
    private @Nullable SharedChannel group;
    private long waits;
    private boolean waiting;

    public StateRegistrations(String stack, Supplier<MuxSettings> settings) {
        this.stack = stack;
        this.settings = settings;
    }

    public synchronized void add(String id) {
        if (awaited.add(id) && group != null) {
            group.run(core -> core.expectMoreServices(true));
        }
    }

    /** The service has connected, failed to, or closed. The time for the others runs from the first that does. */
    public synchronized void withdraw(String id) {
        awaited.remove(id);
        if (group == null) {
            return;
        }
        if (awaited.isEmpty()) {
            release(group);
        } else if (!waiting) {
            waiting = true;
            long wait = ++waits;
            long timeoutMillis = settings.get().registrationTimeoutMillis();
            group.schedule(() -> expire(wait, timeoutMillis), timeoutMillis);
        }
    }

    private synchronized void expire(long wait, long timeoutMillis) {
        if (waiting && wait == waits && group != null) {
            List<String> missing = awaited();
            LOG.log(
                    Level.WARNING,
                    () -> "stack '" + stack + "' waited " + timeoutMillis + " ms for services " + missing
                            + " to connect; the others fetch their state without them");
            awaited.clear();
            release(group);
        }
    }

    private void release(SharedChannel joined) {
        waiting = false;
        joined.run(core -> core.expectMoreServices(false));
    }

    /** A container that cannot run every {@code create()} first names its services in advance. */
    public synchronized void joined(SharedChannel newGroup) {
        group = newGroup;
        for (String expected : settings.get().expectedServices()) {
            if (expected.startsWith(stack + "/")) {
                awaited.add(expected.substring(stack.length() + 1));
            } else if (!expected.contains("/")) {
                awaited.add(expected);
            }
        }
    }

    public synchronized void left() {
        group = null;
        waiting = false;
    }

    public synchronized List<String> awaited() {
        return List.copyOf(awaited);
    }
}
