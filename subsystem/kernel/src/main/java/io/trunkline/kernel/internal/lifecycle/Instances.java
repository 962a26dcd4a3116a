package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.coordination.spi.CoordinationProvider;
import io.trunkline.coordination.spi.NodeCoordination;
import io.trunkline.kernel.internal.wiring.VoterDependencies;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.spi.ordered.OrderedLogs;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The live instances of one kernel, and which of them a thread is working for. Safe on any thread. */
final class Instances {
    private static final ThreadLocal<BeanInstance> CURRENT = new ThreadLocal<>();

    /** Code to run on behalf of an instance. */
    @FunctionalInterface
    interface Work<T extends @Nullable Object, E extends Exception> {
        T run() throws E;
    }

    final MBeanServer server;
    final @Nullable NodeRuntime runtime;
    final LifecycleOperation.Handler operations;
    private final Runnable onVoterNeed;
    private final List<BeanInstance> live = new CopyOnWriteArrayList<>();

    Instances(
            MBeanServer server,
            @Nullable NodeRuntime runtime,
            LifecycleOperation.Handler operations,
            Runnable onVoterNeed) {
        this.onVoterNeed = onVoterNeed;
        this.server = server;
        this.runtime = runtime;
        this.operations = operations;
    }

    /** Runs work under the instance's context class loader. */
    static <T extends @Nullable Object, E extends Exception> T within(BeanInstance instance, Work<T, E> work) throws E {
        Thread thread = Thread.currentThread();
        ClassLoader callersLoader = thread.getContextClassLoader();
        BeanInstance caller = CURRENT.get();
        thread.setContextClassLoader(instance.loader());
        CURRENT.set(instance);
        try {
            return work.run();
        } finally {
            thread.setContextClassLoader(callersLoader);
            if (caller == null) {
                CURRENT.remove();
            } else {
                CURRENT.set(caller);
            }
        }
    }

    void add(BeanInstance instance) {
        live.add(instance);
    }

    void remove(BeanInstance instance) {
        live.remove(instance);
    }

    @Nullable
    Object objectOf(ObjectName name) {
        return live.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .map(BeanInstance::object)
                .orElse(null);
    }

    /** Nothing, unless replication runs and the node knows of voters. */
    Optional<NodeCoordination> coordination() {
        return objectOf(VoterDependencies.PROVIDER) instanceof CoordinationProvider provider
                ? provider.coordination()
                : Optional.empty();
    }

    /** Serves the connect of an ordered service. Any thread may be connecting, so its MBean is found by the channels that it holds. */
    Optional<OrderedLogs> orderedLogs() {
        Optional<OrderedLogs> logs = coordination().map(OrderedLogs.class::cast);
        live.forEach(each -> each.noteVoterNeed(logs.isPresent() ? VoterNeed.SEEN : VoterNeed.REFUSED));
        onVoterNeed.run();
        return logs;
    }

    /**
     * Charges a new channel or listener to the MBean that asked for it. On an application's own thread that is unknown, so it goes
     * to the deployment's oldest MBean, which is the last to be destroyed.
     */
    void adopt(AutoCloseable resource) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        Stream.concat(Stream.ofNullable(CURRENT.get()), live.stream().filter(each -> each.loader() == loader))
                .filter(each -> !(each.object() instanceof JChannelFactory))
                .findFirst()
                .ifPresent(owner -> owner.own(resource));
    }
}
