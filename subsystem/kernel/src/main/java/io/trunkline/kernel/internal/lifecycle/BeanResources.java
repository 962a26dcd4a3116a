package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.kernel.spi.BeanFailure;
import io.trunkline.mux.MuxChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.ObjectName;
import org.jboss.logging.Logger;

/** What the kernel closes for one MBean, the newest first. Safe on any thread. */
final class BeanResources {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    private final ObjectName owner;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final Set<MuxChannel> prepared = ConcurrentHashMap.newKeySet();

    BeanResources(ObjectName owner) {
        this.owner = owner;
    }

    synchronized void add(AutoCloseable resource) {
        resources.removeIf(held -> held == resource || (held instanceof MuxChannel channel && channel.isClosed()));
        resources.push(resource);
        prepared.retainAll(resources);
    }

    synchronized List<AutoCloseable> all() {
        return List.copyOf(resources);
    }

    List<MuxChannel> channels() {
        return all().stream()
                .filter(MuxChannel.class::isInstance)
                .map(MuxChannel.class::cast)
                .toList();
    }

    /** The application's stop() and destroy() may clear the state that its channels have yet to save. */
    void prepareToClose(List<MuxChannel> channels) {
        for (MuxChannel channel : channels) {
            if (channel.isConnected() && prepared.add(channel)) {
                logFailure("saving the state of " + channel.getServiceId(), channel::prepareToClose);
            }
        }
    }

    /** For these ordered channels and those prepared before. Only the calling thread can then wait for their results. */
    void retireOrdered(List<MuxChannel> channels) {
        channels.stream().filter(MuxChannel::isOrdered).forEach(prepared::add);
        for (MuxChannel channel : prepared) {
            if (channel.isOrdered()) {
                logFailure("preparing " + channel.getServiceId() + " to close", channel::prepareToClose);
            }
        }
    }

    void disconnect(MuxChannel channel) {
        logFailure("disconnecting " + channel.getServiceId(), channel::disconnect);
        prepared.remove(channel);
    }

    void close(List<AutoCloseable> some) {
        // Each stays listed until its turn, so that a discard still finds the rest if one close() hangs.
        for (AutoCloseable resource : some) {
            synchronized (this) {
                resources.remove(resource);
            }
            logFailure("closing " + resource.getClass().getSimpleName(), resource::close);
        }
    }

    /** Runs a step of cleaning up, whose failure must not keep the next one from running. */
    void logFailure(String step, LifecycleCall.Task task) {
        try {
            task.run();
        } catch (Exception | LinkageError e) {
            LOG.warnf("%s: %s failed: %s", owner, step, BeanFailure.describe(e));
        }
    }
}
