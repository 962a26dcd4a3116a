package io.trunkline.kernel.internal.lifecycle;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Moves the beans towards a plan: stops before destroys, and a batch's creates before its starts.
 *
 * <p>Moves are handed to MSC one at a time, so the order is the same on every run. When one is slow, those of other
 * deployments go ahead, and MSC holds back the ones that depend on it.
 */
public final class Sequencer {
    private static final Duration PATIENCE = Duration.ofMillis(500);
    private static final Duration SHUTDOWN_PATIENCE = Duration.ofSeconds(5);

    private final EventLoop loop;
    private Duration patience = PATIENCE;
    private long lastBatch;

    public Sequencer(EventLoop loop) {
        this.loop = loop;
    }

    /** From now on, keeping the order matters more than keeping a slow deployment from delaying others. */
    public void beginShutdown() {
        patience = SHUTDOWN_PATIENCE;
    }

    public void advance(LifecyclePlan plan) {
        lastBatch++;
        for (Bean bean : plan.order()) {
            if (plan.wanted(bean) == LifecycleLevel.DOWN) {
                bean.goDown();
                bean.discardIfNeeded();
            } else if (bean.batch == 0) {
                bean.batch = lastBatch;
            }
        }
        if (leave(plan, LifecycleLevel.STARTED)) {
            leave(plan, LifecycleLevel.CREATED);
        }
        List<Bean> uncreated = toEnter(plan, LifecycleLevel.CREATED);
        enter(plan, uncreated, LifecycleLevel.CREATED);
        Set<Long> unfinished = uncreated.stream().map(bean -> bean.batch).collect(Collectors.toSet());
        enter(
                plan,
                toEnter(plan, LifecycleLevel.STARTED).stream()
                        .filter(bean -> !unfinished.contains(bean.batch))
                        .toList(),
                LifecycleLevel.STARTED);
    }

    private static List<Bean> toEnter(LifecyclePlan plan, LifecycleLevel level) {
        return plan.order().stream()
                .filter(bean -> plan.wanted(bean).compareTo(level) >= 0
                        && !bean.phase(level).isUp())
                .toList();
    }

    private void enter(LifecyclePlan plan, List<Bean> beans, LifecycleLevel level) {
        inTurn(beans, level, Phase::isAbsent, bean -> bean.install(level, plan.deployedDependencies(bean)));
    }

    private boolean leave(LifecyclePlan plan, LifecycleLevel level) {
        List<Bean> beans = new ArrayList<>(plan.mayLeave());
        beans.removeIf(bean ->
                plan.wanted(bean).compareTo(level) >= 0 || bean.phase(level).isAbsent());
        Collections.reverse(beans);
        return inTurn(beans, level, phase -> !phase.isRemoving(), bean -> bean.phase(level)
                .remove());
    }

    /** Makes the moves whose turn it is, and returns whether what follows them may go ahead. */
    private boolean inTurn(List<Bean> pending, LifecycleLevel level, Predicate<Phase> isDue, Consumer<Bean> move) {
        Set<BeanGroup> busy = new HashSet<>();
        for (Bean bean : pending) {
            if (!busy.add(bean.group())) {
                continue;
            }
            if (isDue.test(bean.phase(level))) {
                move.accept(bean);
                loop.postAfter(patience, loop::wake);
            }
            boolean isFirst = busy.size() == 1;
            if (isFirst && bean.phase(level).sinceRequest().compareTo(patience) < 0) {
                return false;
            }
        }
        return true;
    }
}
