package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.kernel.internal.wiring.Blueprint;
import io.trunkline.kernel.internal.wiring.VoterDependencies;
import io.trunkline.kernel.spi.BeanFailure;
import io.trunkline.mux.spi.ordered.VotersNeededException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import javax.management.ObjectName;
import org.jboss.logging.Logger;
import org.jboss.msc.service.ServiceName;
import org.jspecify.annotations.Nullable;

/** One deployed MBean: where it stands, and the moves that it can make. Owned by the loop. */
public final class Bean {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    /** How much longer a create() or start() may take once its deployment is being removed. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    final Phase creation;
    final Phase running;

    /** The beans that share a number are all created before any of them starts; 0 while the bean is down. */
    long batch;

    private final LifecycleContext engine;
    private final BeanGroup group;
    private final Blueprint blueprint;
    private final ClassLoader loader;
    private Set<ObjectName> dependencies;
    private LifecycleLevel limit = LifecycleLevel.STARTED;
    private @Nullable BeanInstance instance;
    private @Nullable LifecycleCall entering;
    private boolean hasStarted;
    private boolean goingDown;
    private boolean instanceIsStale;
    private boolean discarding;
    /** Whether the bean was known to need voters when it last began to come up, so that it has waited for them. */
    private boolean waitedForVoters;

    Bean(LifecycleContext engine, BeanGroup group, Blueprint blueprint, ClassLoader loader) {
        this.engine = engine;
        this.group = group;
        this.blueprint = blueprint;
        this.loader = loader;
        this.dependencies = blueprint.dependencies();
        this.creation = new Phase(engine, serviceName(name(), LifecycleLevel.CREATED), this::create, this::destroy);
        this.running = new Phase(engine, serviceName(name(), LifecycleLevel.STARTED), this::start, this::stop);
    }

    public ObjectName name() {
        return blueprint.spec().name();
    }

    public BeanGroup group() {
        return group;
    }

    /** Those of the blueprint, and those that an ordered channel has added. */
    public Set<ObjectName> dependencies() {
        return dependencies;
    }

    /** The highest level that the operator allows. */
    public LifecycleLevel limit() {
        return limit;
    }

    public LifecycleLevel level() {
        if (running.isUp()) {
            return LifecycleLevel.STARTED;
        }
        return creation.isUp() ? LifecycleLevel.CREATED : LifecycleLevel.DOWN;
    }

    /** Records an operator's wish, which the next plan follows. */
    public void request(LifecycleOperation operation) {
        // An MBean with channels is destroyed when stopped: that takes it out of its service views, whatever its own
        // stop() does, and it starts again with fresh ones.
        boolean staysCreated = limit != LifecycleLevel.DOWN && instance != null && !instance.ownsResources();
        limit = switch (operation) {
            case CREATE -> limit == LifecycleLevel.DOWN ? LifecycleLevel.CREATED : limit;
            case START -> LifecycleLevel.STARTED;
            case STOP -> staysCreated ? LifecycleLevel.CREATED : LifecycleLevel.DOWN;
            case DESTROY -> LifecycleLevel.DOWN;
        };
    }

    /** Gives up the instance if it may hold objects of an MBean that is being undeployed. */
    public void release(ObjectName undeployed) {
        instanceIsStale |= instance != null && blueprint.pins(undeployed);
    }

    /** Whether the bean is down, and nothing is left to do for that. */
    public boolean isAtRest() {
        return creation.isAbsent() && running.isAbsent() && !discarding && !needsDiscard();
    }

    /** Whether the bean has reached a level, and is not moving. */
    boolean restsAt(LifecycleLevel wanted) {
        return switch (wanted) {
            case DOWN -> isAtRest();
            case CREATED -> creation.isUp() && running.isAbsent();
            case STARTED -> running.isUp();
        };
    }

    boolean needsVoters() {
        return dependencies.contains(VoterDependencies.COORDINATION);
    }

    /** Adds the dependencies that the instance has shown. One that was refused starts afresh, even if it has swallowed the failure. */
    void updateDependencies() {
        VoterNeed need = instance == null ? VoterNeed.NONE : instance.voterNeed();
        if (need != VoterNeed.NONE && !needsVoters()) {
            dependencies = VoterDependencies.addedTo(dependencies);
            goingDown |= need == VoterNeed.REFUSED;
        }
    }

    /** The highest level that the bean may have, whatever its dependencies do. */
    LifecycleLevel ceiling() {
        goingDown &= !isAtRest();
        return goingDown || discarding || needsDiscard() || group.isRetiring() || group.failure() != null
                ? LifecycleLevel.DOWN
                : limit;
    }

    /** A descent once begun is finished, so that a bean never restarts on what it was given before. */
    void goDown() {
        batch = 0;
        goingDown = !isAtRest();
    }

    void hurry() {
        if (entering != null) {
            entering.giveUpAfter(GRACE);
        }
    }

    Phase phase(LifecycleLevel level) {
        return level == LifecycleLevel.STARTED ? running : creation;
    }

    void install(LifecycleLevel level, List<Bean> deployedDependencies) {
        List<ServiceName> required = new ArrayList<>();
        deployedDependencies.forEach(dependency -> required.add(serviceName(dependency.name(), level)));
        if (level == LifecycleLevel.STARTED) {
            required.add(serviceName(name(), LifecycleLevel.CREATED));
        } else {
            waitedForVoters = needsVoters();
        }
        phase(level).install(required);
    }

    /** Unregisters the instance of a bean that is down, if it is of no further use. */
    void discardIfNeeded() {
        if (instance != null && needsDiscard() && creation.isAbsent() && running.isAbsent()) {
            BeanInstance old = instance;
            instance = null;
            instanceIsStale = false;
            hasStarted = false;
            discarding = true;
            leave("unregistration", old, old::discard, () -> discarding = false);
        }
    }

    /** An MBean that fails on a restart stays registered, so that the operator can correct it and start it again. */
    private boolean needsDiscard() {
        return instance != null
                && (instanceIsStale
                        || instance.isAbandoned()
                        || group.isRetiring()
                        || (group.failure() != null && !hasStarted));
    }

    private void enter(String step, BeanInstance target, LifecycleCall.Task task, Consumer<Boolean> whenDone) {
        entering = engine.call(step, name().toString(), task, target::abandon, failure -> {
            entering = null;
            failure.ifPresent(cause -> {
                // Even if the failure is forgiven at once, MSC tries again only for a service installed anew.
                goingDown = true;
                instanceIsStale |= !hasStarted;
                if (!waitedForVoters && lackedVoters(target, cause)) {
                    dependencies = VoterDependencies.addedTo(dependencies);
                } else {
                    group.fail(new BeanGroup.Failure(
                            name() + ": " + cause.getMessage(), Objects.requireNonNull(cause.getCause())));
                }
            });
            whenDone.accept(failure.isEmpty());
        });
    }

    private static boolean lackedVoters(BeanInstance failed, BeanFailure failure) {
        return !failed.isAbandoned()
                && (failed.voterNeed() == VoterNeed.REFUSED || failure.isCausedBy(VotersNeededException.class));
    }

    private void leave(String step, BeanInstance target, LifecycleCall.Task task, Runnable whenDone) {
        engine.call(step, name().toString(), task, target::abandon, failure -> {
            failure.ifPresent(cause -> {
                LOG.warnf("%s: %s", name(), cause.getMessage());
                LOG.debug("The cause was", cause);
            });
            whenDone.run();
        });
    }

    private static ServiceName serviceName(ObjectName bean, LifecycleLevel level) {
        // MSC refuses some characters that an ObjectName may hold.
        return ServiceName.of(
                "mbean", java.net.URLEncoder.encode(bean.getCanonicalName(), StandardCharsets.UTF_8), level.name());
    }

    private void create(Consumer<Boolean> whenDone) {
        BeanInstance replaced = blueprint.isReusable() ? null : instance;
        if (instance == null || replaced != null) {
            instance = new BeanInstance(blueprint, loader, engine.instances);
            hasStarted = false;
        }
        BeanInstance target = instance;
        LifecycleCall.Task task = () -> {
            if (replaced != null) {
                replaced.discard();
            }
            target.create();
        };
        enter("create()", target, task, whenDone);
    }

    private void destroy(Runnable whenDone) {
        BeanInstance target = Objects.requireNonNull(instance);
        leave("destroy()", target, target::destroy, whenDone);
    }

    private void start(Consumer<Boolean> whenDone) {
        BeanInstance target = Objects.requireNonNull(instance);
        enter("start()", target, target::start, succeeded -> {
            hasStarted |= succeeded;
            whenDone.accept(succeeded);
        });
    }

    private void stop(Runnable whenDone) {
        BeanInstance target = Objects.requireNonNull(instance);
        leave("stop()", target, target::stop, whenDone);
    }
}
