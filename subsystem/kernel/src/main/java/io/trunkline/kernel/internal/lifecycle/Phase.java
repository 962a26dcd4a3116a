package io.trunkline.kernel.internal.lifecycle;

import java.util.function.Consumer;
import java.time.Duration;
import org.jboss.msc.service.LifecycleEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;
import java.util.Objects;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.ServiceController;
import org.jboss.msc.service.ServiceName;
import org.jboss.msc.service.StartContext;
import org.jboss.msc.service.StartException;
import org.jboss.msc.service.StopContext;

/**
 * One of an MBean's two MSC services: create and destroy, or start and stop. It is installed when the MBean should
 * enter the phase and removed when it should leave; MSC holds each move back until the dependencies allow it.
 */
final class Phase implements org.jboss.msc.Service {
    /** The MBean's side. Both methods run on the loop, and must call back on it. */
    interface Steps {
        void enter(Consumer<Boolean> whenDone);

        void leave(Runnable whenDone);
    }

    private final Engine engine;
    private final ServiceName name;
    private final Steps steps;
    private volatile Consumer<ServiceName> provided = value -> {};
    private @Nullable ServiceController<?> controller;
    private boolean removing;
    private boolean entered;
    private long requestedNanos;

    Phase(Engine engine, ServiceName name, Steps steps) {
        this.engine = engine;
        this.name = name;
        this.steps = steps;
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
        provided = builder.provides(name);
        required.forEach(builder::requires);
        builder.addListener((service, event) -> {
            if (event == LifecycleEvent.REMOVED) {
                engine.loop.post(() -> {
                    controller = null;
                    removing = false;
                });
            }
        });
        requestedNanos = System.nanoTime();
        controller = builder.setInstance(this).install();
    }

    void remove() {
        removing = true;
        requestedNanos = System.nanoTime();
        Objects.requireNonNull(controller).setMode(ServiceController.Mode.REMOVE);
    }

    @Override
    public void start(StartContext context) {
        provided.accept(name);
        context.asynchronous();
        engine.loop.post(() -> {
            if (removing) {
                context.failed(new StartException("no longer wanted"));
                return;
            }
            steps.enter(succeeded -> {
                entered = succeeded;
                if (succeeded) {
                    context.complete();
                } else {
                    context.failed(new StartException("the MBean failed"));
                }
            });
        });
    }

    @Override
    public void stop(StopContext context) {
        context.asynchronous();
        engine.loop.post(() -> {
            entered = false;
            steps.leave(context::complete);
        });
    }
}
