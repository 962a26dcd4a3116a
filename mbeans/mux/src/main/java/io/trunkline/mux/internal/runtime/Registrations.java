package io.trunkline.mux.internal.runtime;

import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The services that a stack's next flush waits for, so that one round serves them all. */
final class Registrations {
    private static final System.Logger LOG = System.getLogger(Registrations.class.getName());

    private final String stack;
    private final Supplier<Settings> settings;
    private final Set<String> awaited = new TreeSet<>();
    private @Nullable Group group;
    private long waits;
    private boolean waiting;

    Registrations(String stack, Supplier<Settings> settings) {
        this.stack = stack;
        this.settings = settings;
    }

    synchronized void add(String id) {
        if (awaited.add(id) && group != null) {
            group.run(core -> core.expectMoreServices(true));
        }
    }

    /** The service has connected, failed to, or closed. The time for the others runs from the first that does. */
    synchronized void withdraw(String id) {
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

    private void release(Group joined) {
        waiting = false;
        joined.run(core -> core.expectMoreServices(false));
    }

    /** A container that cannot run every {@code create()} first names its services in advance. */
    synchronized void joined(Group newGroup) {
        group = newGroup;
        for (String expected : settings.get().expectedServices()) {
            if (expected.startsWith(stack + "/")) {
                awaited.add(expected.substring(stack.length() + 1));
            } else if (!expected.contains("/")) {
                awaited.add(expected);
            }
        }
    }

    synchronized void left() {
        group = null;
        waiting = false;
    }

    synchronized List<String> awaited() {
        return List.copyOf(awaited);
    }
}
