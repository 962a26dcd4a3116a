package io.trunkline.kernel.internal.lifecycle;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jboss.msc.service.LifecycleEvent;
import org.jboss.msc.service.LifecycleListener;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.ServiceController;
import org.jboss.msc.service.ServiceName;
import org.jboss.msc.service.StartContext;
import org.jboss.msc.service.StartException;
import org.jboss.msc.service.StopContext;
import org.jspecify.annotations.Nullable;

/**
 * One of an MBean's two MSC services: create and destroy, or start and stop. It is installed when the MBean should
 * enter the phase and removed when it should leave; MSC holds each move back until the dependencies allow it.
 */
final class Phase {

    private final LifecycleContext engine;
    private final ServiceName name;
    private final Consumer<Consumer<Boolean>> onEnter;
    private final Consumer<Runnable> onLeave;
    private @Nullable ServiceController<?> controller;
    private boolean removing;
    private boolean entered;
    private long requestedNanos;

    /** The MBean's two steps run on the loop, and must call back on it. The first tells whether it has succeeded. */
    Phase(LifecycleContext engine, ServiceName name, Consumer<Consumer<Boolean>> onEnter, Consumer<Runnable> onLeave) {
        this.engine = engine;
        this.name = name;
        this.onEnter = onEnter;
        this.onLeave = onLeave;
    }

    boolean isAbsent() {
        return controller == null;
    }

    boolean isUp() {
        return entered && !removing;
    }

    boolean isRemoving() {
        return removing;
    }

    Duration sinceRequest() {
        return Duration.ofNanos(System.nanoTime() - requestedNanos);
    }

    void install(List<ServiceName> required) {
        ServiceBuilder<?> builder = engine.container.addService();
        Installation installation = new Installation(this, builder.provides(name));
        required.forEach(builder::requires);
        requestedNanos = System.nanoTime();
        controller = builder.addListener(installation).setInstance(installation).install();
    }

    void remove() {
        removing = true;
        requestedNanos = System.nanoTime();
        Objects.requireNonNull(controller).setMode(ServiceController.Mode.REMOVE);
    }

    private void enter(StartContext context) {
        if (removing) {
            context.failed(new StartException("no longer wanted"));
            return;
        }
        onEnter.accept(succeeded -> {
            entered = succeeded;
            if (succeeded) {
                context.complete();
            } else {
                context.failed(new StartException("the MBean failed"));
            }
        });
    }

    private void leave(StopContext context) {
        entered = false;
        onLeave.accept(context::complete);
    }

    private void removed() {
        controller = null;
        removing = false;
    }

    /**
     * All that MSC sees of a phase. It lets go when removed, because an MSC thread holds its first task for life, and
     * through it would hold the application's class loader.
     */
    private static final class Installation implements org.jboss.msc.Service, LifecycleListener {
        private final Consumer<Boolean> provided;
        private volatile @Nullable Phase phase;

        Installation(Phase phase, Consumer<Boolean> provided) {
            this.phase = phase;
            this.provided = provided;
        }

        @Override
        public void start(StartContext context) {
            provided.accept(true);
            context.asynchronous();
            onLoop(target -> target.enter(context));
        }

        @Override
        public void stop(StopContext context) {
            context.asynchronous();
            onLoop(target -> target.leave(context));
        }

        @Override
        public void handleEvent(ServiceController<?> service, LifecycleEvent event) {
            if (event == LifecycleEvent.REMOVED) {
                onLoop(Phase::removed);
                phase = null;
            }
        }

        private void onLoop(Consumer<Phase> event) {
            Phase target = Objects.requireNonNull(phase);
            target.engine.loop.post(() -> event.accept(target));
        }
    }
}
