package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.kernel.internal.wiring.BeanContext;
import io.trunkline.kernel.internal.wiring.Blueprint;
import io.trunkline.kernel.spi.BeanFailure;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.MuxChannel;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanRegistration;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One object built from a blueprint, its registration and the resources it holds. Its steps run one at a time, on
 * {@link LifecycleCall} threads; only a step that the kernel has given up on can overlap with {@link #discard}.
 */
final class BeanInstance implements BeanContext {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    private final Blueprint blueprint;
    private final ClassLoader loader;
    private final Instances instances;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final AtomicBoolean registered = new AtomicBoolean();
    private volatile @Nullable Object object;
    private volatile LifecycleLevel level = LifecycleLevel.DOWN;
    private volatile boolean abandoned;

    BeanInstance(Blueprint blueprint, ClassLoader loader, Instances instances) {
        this.blueprint = blueprint;
        this.loader = loader;
        this.instances = instances;
    }

    ObjectName name() {
        return blueprint.spec().name();
    }

    ClassLoader loader() {
        return loader;
    }

    @Nullable
    Object object() {
        return object;
    }

    @Override
    public MBeanServer server() {
        return instances.server;
    }

    @Override
    public @Nullable Object instanceOf(ObjectName name) {
        return instances.objectOf(name);
    }

    @Override
    public @Nullable NodeRuntime runtime() {
        return name().getCanonicalName().equals(AddressSpace.NAME) ? instances.runtime : null;
    }

    @Override
    public void own(AutoCloseable resource) {
        synchronized (resources) {
            resources.removeIf(held -> held == resource || (held instanceof MuxChannel channel && channel.isClosed()));
            resources.push(resource);
        }
    }

    boolean ownsResources() {
        synchronized (resources) {
            return !resources.isEmpty();
        }
    }

    /** Marks a step as hung. No further step is begun; if it ever returns, its own thread takes the object down. */
    void abandon() {
        abandoned = true;
    }

    boolean isAbandoned() {
        return abandoned;
    }

    void create() throws Exception {
        step(() -> {
            try {
                Object existing = object;
                if (existing == null) {
                    build();
                } else {
                    blueprint.configure(existing, this, false);
                }
                invoke(LifecycleOperation.CREATE);
                level = LifecycleLevel.CREATED;
            } finally {
                if (level == LifecycleLevel.DOWN) {
                    closeResources();
                }
            }
        });
    }

    void start() throws Exception {
        step(() -> {
            invoke(LifecycleOperation.START);
            level = LifecycleLevel.STARTED;
        });
    }

    void stop() throws Exception {
        step(() -> {
            level = LifecycleLevel.CREATED;
            // The application's stop() and destroy() may clear the state that its channels have yet to save.
            for (AutoCloseable resource : heldResources()) {
                if (resource instanceof MuxChannel channel) {
                    logFailure("saving the state of " + channel.getServiceId(), channel::prepareToClose);
                }
            }
            invoke(LifecycleOperation.STOP);
        });
    }

    void destroy() throws Exception {
        step(() -> {
            level = LifecycleLevel.DOWN;
            try {
                invoke(LifecycleOperation.DESTROY);
            } finally {
                closeResources();
            }
        });
    }

    /** Unregisters the object, and closes what it still holds. */
    void discard() {
        instances.remove(this);
        if (registered.getAndSet(false)) {
            try {
                server().unregisterMBean(name());
            } catch (JMException e) {
                LOG.debugf("%s was already unregistered: %s", name(), e);
            }
        }
        closeResources();
    }

    private void build() throws BeanFailure {
        Object built = blueprint.construct(this);
        object = built;
        instances.add(this);
        if (built instanceof JChannelFactory factory) {
            factory.addResourceListener(instances::adopt);
        }
        // An MBean is shown only when configured, unless it asks to hear of its registration: that comes first.
        boolean registersEarly = built instanceof MBeanRegistration;
        if (registersEarly) {
            register(built);
        }
        blueprint.configure(built, this, true);
        if (!registersEarly) {
            register(built);
        }
    }

    private void register(Object built) throws BeanFailure {
        if (abandoned) {
            throw new IllegalStateException("the kernel has given up on this instance");
        }
        try {
            server().registerMBean(ManagedBean.of(this, built, instances.operations), name());
            registered.set(true);
        } catch (InstanceAlreadyExistsException e) {
            throw new BeanFailure("registration", new IllegalStateException("another MBean has this name; rename one"));
        } catch (JMException | RuntimeException e) {
            throw new BeanFailure("registration", e);
        }
    }

    private void step(LifecycleCall.Task body) throws Exception {
        if (abandoned) {
            return;
        }
        Instances.within(this, () -> {
            try {
                body.run();
                return true;
            } finally {
                if (abandoned) {
                    takeDownLate();
                }
            }
        });
    }

    private void takeDownLate() {
        boolean wasInterrupted = Thread.interrupted();
        LOG.debugf("A hung step of %s has returned (interrupt pending: %s)", name(), wasInterrupted);
        if (level == LifecycleLevel.STARTED) {
            logFailure("stop()", () -> invoke(LifecycleOperation.STOP));
        }
        if (level != LifecycleLevel.DOWN) {
            logFailure("destroy()", () -> invoke(LifecycleOperation.DESTROY));
        }
        discard();
    }

    private void invoke(LifecycleOperation operation) throws Exception {
        Object target = Objects.requireNonNull(object);
        for (Method method : target.getClass().getMethods()) {
            if (method.getName().equals(operation.method())
                    && method.getParameterCount() == 0
                    && !Modifier.isStatic(method.getModifiers())) {
                Reflection.invoke(method, target);
                return;
            }
        }
        if (target instanceof DynamicMBean dynamic
                && Arrays.stream(dynamic.getMBeanInfo().getOperations())
                        .anyMatch(
                                each -> each.getName().equals(operation.method()) && each.getSignature().length == 0)) {
            dynamic.invoke(operation.method(), new Object[0], new String[0]);
        }
    }

    private List<AutoCloseable> heldResources() {
        synchronized (resources) {
            return List.copyOf(resources);
        }
    }

    private void closeResources() {
        // Each stays listed until it is closed, so that a discard still finds the rest if one close() hangs.
        for (AutoCloseable resource : heldResources()) {
            synchronized (resources) {
                resources.remove(resource);
            }
            logFailure("closing " + resource.getClass().getSimpleName(), resource::close);
        }
    }

    private void logFailure(String step, LifecycleCall.Task task) {
        try {
            task.run();
        } catch (Exception | LinkageError e) {
            LOG.warnf("%s: %s failed: %s", name(), step, BeanFailure.describe(e));
        }
    }
}
