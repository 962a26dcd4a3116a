package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.coordination.Lease;
import io.trunkline.coordination.SingletonService;
import io.trunkline.mux.MuxChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Activates an MBean by its {@code start()}, and deactivates it by its {@code stop()}. A deactivation also takes the MBean out of the
 * services that its {@code start()} joined. Those that its {@code create()} joined go on, so a standby can keep their state.
 */
final class StartStopSingleton implements SingletonService {
    /** Well within the half second that a deactivation has once the lease is lost. */
    private static final long SAVE_GRACE_MILLIS = 200;

    /** What one {@code start()} had, opened and connected. */
    private record Activation(
            Lease lease, List<MuxChannel> given, List<AutoCloseable> opened, List<MuxChannel> connected) {}

    private final BeanResources resources;
    private final LifecycleCall.Task start;
    private final LifecycleCall.Task stop;
    private final LifecycleCall.Task recreate;

    private volatile @Nullable Activation activation;
    private volatile boolean needsNewChannels;

    /** {@code recreate} destroys the MBean, injects it and creates it, for one whose {@code stop()} has closed its channels. */
    StartStopSingleton(
            BeanResources resources, LifecycleCall.Task start, LifecycleCall.Task stop, LifecycleCall.Task recreate) {
        this.resources = resources;
        this.start = start;
        this.stop = stop;
        this.recreate = recreate;
    }

    @Override
    public void activate(Lease lease) throws Exception {
        if (needsNewChannels) {
            recreate.run();
            needsNewChannels = false;
        }
        List<AutoCloseable> before = resources.all();
        List<MuxChannel> given = resources.channels().stream()
                .filter(channel -> !channel.isClosed())
                .toList();
        List<MuxChannel> joined = given.stream().filter(MuxChannel::isConnected).toList();
        try {
            start.run();
        } finally {
            activation = new Activation(
                    lease,
                    given,
                    resources.all().stream()
                            .filter(resource -> !before.contains(resource))
                            .toList(),
                    resources.channels().stream()
                            .filter(channel -> channel.isConnected() && !joined.contains(channel))
                            .toList());
        }
    }

    @Override
    public void deactivate() throws Exception {
        Activation ending = activation;
        activation = null;
        if (ending == null) {
            return;
        }
        try {
            resources.retireOrdered(ending.connected());
            saveState(ending);
            stop.run();
        } finally {
            ending.connected().forEach(resources::disconnect);
            resources.close(ending.opened());
            needsNewChannels = ending.given().stream().anyMatch(MuxChannel::isClosed);
        }
    }

    /** Saving may wait for other nodes, and a node that is cut off from them must stop the MBean in time all the same. */
    private void saveState(Activation ending) {
        if (ending.connected().isEmpty()) {
            return;
        }
        Thread saving =
                EventLoop.thread("trunkline-singleton-save", () -> resources.prepareToClose(ending.connected()));
        saving.start();
        try {
            do {
                saving.join(SAVE_GRACE_MILLIS);
            } while (saving.isAlive() && ending.lease().isHeld());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
