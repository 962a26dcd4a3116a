package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.coordination.Candidacy;
import io.trunkline.coordination.Coordination;
import io.trunkline.coordination.Lease;
import io.trunkline.coordination.SingletonService;
import io.trunkline.coordination.spi.CoordinationScope;
import io.trunkline.kernel.internal.wiring.BeanContext;
import io.trunkline.kernel.internal.wiring.Blueprint;
import io.trunkline.kernel.internal.wiring.SingletonSpec;
import io.trunkline.kernel.spi.BeanFailure;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.spi.ordered.VotersNeededException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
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
    private final BeanResources resources;
    private final AtomicReference<VoterNeed> voterNeed = new AtomicReference<>(VoterNeed.NONE);
    private final AtomicReference<LifecycleCall.@Nullable Task> withdrawal = new AtomicReference<>();
    private final AtomicBoolean registered = new AtomicBoolean();
    private volatile @Nullable Object object;
    private volatile LifecycleLevel level = LifecycleLevel.DOWN;
    private volatile boolean abandoned;
    private volatile @Nullable CoordinationScope scope;

    BeanInstance(Blueprint blueprint, ClassLoader loader, Instances instances) {
        this.blueprint = blueprint;
        this.loader = loader;
        this.instances = instances;
        this.resources = new BeanResources(blueprint.spec().name());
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
    public Coordination coordination() {
        CoordinationScope own = scope;
        if (own == null) {
            own = newScope();
            resources.add(own);
            scope = own;
        }
        return own;
    }

    @Override
    public void own(AutoCloseable resource) {
        resources.add(resource);
    }

    boolean ownsResources() {
        return !resources.all().isEmpty();
    }

    VoterNeed voterNeed() {
        return Objects.requireNonNull(voterNeed.get());
    }

    /** Records the need if the instance has an ordered channel. */
    void noteVoterNeed(VoterNeed need) {
        if (resources.channels().stream().anyMatch(MuxChannel::isOrdered)) {
            voterNeed.updateAndGet(known -> known == VoterNeed.REFUSED ? known : need);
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
                noteVoterNeed(VoterNeed.SEEN);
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
            if (!startsOnActivation()) {
                invoke(LifecycleOperation.START);
            }
            level = LifecycleLevel.STARTED;
            if (!abandoned) {
                try {
                    blueprint.singleton().ifPresent(this::enterAsCandidate);
                } catch (RuntimeException e) {
                    resources.logFailure("stop()", this::stopObject);
                    throw e;
                }
            }
        });
    }

    void stop() throws Exception {
        step(this::stopObject);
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
        withdrawAsCandidate();
        closeResources();
    }

    private void build() throws BeanFailure {
        Object built = blueprint.construct(this);
        object = built;
        instances.add(this);
        if (built instanceof JChannelFactory factory) {
            factory.addResourceListener(instances::adopt);
            factory.provideOrderedLogs(instances::orderedLogs);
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

    private void stopObject() throws Exception {
        level = LifecycleLevel.CREATED;
        if (startsOnActivation()) {
            resources.prepareToClose(resources.channels());
            withdrawAsCandidate();
        } else {
            withdrawAsCandidate();
            resources.prepareToClose(resources.channels());
            invoke(LifecycleOperation.STOP);
        }
    }

    private boolean startsOnActivation() {
        return blueprint.singleton().filter(SingletonSpec::startsOnActivation).isPresent();
    }

    /** The candidacy has a scope of its own, which outlives the injected one when the object is created again. */
    private void enterAsCandidate(SingletonSpec singleton) {
        SingletonService service = object instanceof SingletonService itself
                ? itself
                : new StartStopSingleton(
                        resources,
                        () -> invoke(LifecycleOperation.START),
                        () -> invoke(LifecycleOperation.STOP),
                        this::recreate);
        CoordinationScope own = newScope();
        withdrawal.set(own::close);
        Candidacy candidacy = own.singleton(singleton.name(), withinInstance(service));
        withdrawal.set(() -> {
            try (own) {
                candidacy.close();
            }
        });
    }

    private void withdrawAsCandidate() {
        LifecycleCall.Task withdraw = withdrawal.getAndSet(null);
        if (withdraw != null) {
            resources.logFailure("giving up the singleton", withdraw);
        }
    }

    private SingletonService withinInstance(SingletonService service) {
        return new SingletonService() {
            @Override
            public void activate(Lease lease) throws Exception {
                within(() -> service.activate(lease));
            }

            @Override
            public void deactivate() throws Exception {
                within(service::deactivate);
            }
        };
    }

    private void recreate() throws Exception {
        if (!blueprint.isReusable()) {
            throw new IllegalStateException(
                    "its stop() has closed a MuxChannel, and it cannot be given a new one because its"
                            + " constructor takes dependencies; call disconnect() in stop(), or inject fields");
        }
        resources.prepareToClose(resources.channels());
        resources.logFailure("destroy()", () -> invoke(LifecycleOperation.DESTROY));
        closeResources();
        blueprint.configure(Objects.requireNonNull(object), this, false);
        invoke(LifecycleOperation.CREATE);
    }

    private CoordinationScope newScope() {
        return instances
                .coordination()
                .orElseThrow(() -> new VotersNeededException(name().toString()))
                .newScope();
    }

    private void within(LifecycleCall.Task task) throws Exception {
        Instances.within(this, () -> {
            task.run();
            return true;
        });
    }

    private void step(LifecycleCall.Task body) throws Exception {
        if (abandoned) {
            return;
        }
        within(() -> {
            try {
                body.run();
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
            resources.logFailure("stop()", this::stopObject);
        }
        if (level != LifecycleLevel.DOWN) {
            resources.logFailure("destroy()", () -> invoke(LifecycleOperation.DESTROY));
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

    private void closeResources() {
        scope = null;
        resources.close(resources.all());
    }
}
