package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.kernel.internal.wiring.Blueprint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The MBeans of one version of a deployment, which fail together and retire together. Owned by the loop. */
public final class BeanGroup {
    /** The first thing that went wrong. */
    public record Failure(String problem, Throwable cause) {}

    private final List<Bean> beans = new ArrayList<>();
    private @Nullable Failure failure;
    private boolean retiring;

    public BeanGroup(LifecycleContext engine, ClassLoader loader, List<Blueprint> blueprints) {
        for (Blueprint blueprint : blueprints) {
            beans.add(new Bean(engine, this, blueprint, loader));
        }
    }

    public List<Bean> beans() {
        return beans;
    }

    public @Nullable Failure failure() {
        return failure;
    }

    /** Lets a failed group try again. */
    public void forgive() {
        failure = null;
    }

    /** Takes the group down for good. */
    public void retire() {
        retiring = true;
        beans.forEach(Bean::hurry);
    }

    public boolean isRetiring() {
        return retiring;
    }

    void fail(Failure first) {
        if (failure == null) {
            failure = first;
        }
    }
}
