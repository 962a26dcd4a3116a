package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.kernel.internal.wiring.VoterDependencies;
import io.trunkline.kernel.spi.descriptor.DependencyOrder;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The level that each bean should have now, and why no higher. Made afresh after every event. */
public final class LifecyclePlan {
    private final Map<ObjectName, Bean> byName = new LinkedHashMap<>();
    private final List<Bean> order;
    private final Map<Bean, LifecycleLevel> wanted = new HashMap<>();
    private final Map<Bean, String> cycles = new HashMap<>();
    private final Map<Bean, Map<ObjectName, String>> unmet = new HashMap<>();
    /** The beans that are down only until replication has started, and has shown whether there are voters. */
    private final Set<Bean> undecided = new HashSet<>();

    /**
     * Plans for the beans, which keep their order where no dependency says otherwise.
     *
     * @param isRegistered tells whether an MBean that is not among them exists
     * @param votersAdvice how to give the node voters, as the end of a sentence
     */
    public LifecyclePlan(List<Bean> beans, Predicate<ObjectName> isRegistered, String votersAdvice) {
        beans.forEach(Bean::updateDependencies);
        beans.forEach(bean -> byName.put(bean.name(), bean));
        DependencyOrder<Bean> sorting = new DependencyOrder<>(beans, this::deployedDependencies);
        order = sorting.sorted();
        for (List<Bean> cycle : sorting.cycles()) {
            String text =
                    DependencyOrder.describe(cycle.stream().map(Bean::name).toList());
            cycle.forEach(member -> cycles.putIfAbsent(member, text));
        }
        for (Bean bean : order) {
            Map<ObjectName, String> reasons = new LinkedHashMap<>();
            for (ObjectName name : bean.dependencies()) {
                Bean dependency = byName.get(name);
                if (dependency == null && name.equals(VoterDependencies.COORDINATION)) {
                    coordinationCondition(isRegistered, votersAdvice)
                            .ifPresent(condition -> reasons.put(name, condition));
                } else if (dependency == null
                        ? !isRegistered.test(name)
                        : wanted(dependency) != LifecycleLevel.STARTED) {
                    reasons.put(name, condition(dependency));
                }
            }
            unmet.put(bean, reasons);
            if ((bean.needsVoters() && isProviderStarting())
                    || deployedDependencies(bean).stream().anyMatch(undecided::contains)) {
                undecided.add(bean);
            }
            LifecycleLevel ceiling = bean.ceiling();
            wanted.put(bean, reasons.isEmpty() && !cycles.containsKey(bean) ? ceiling : LifecycleLevel.DOWN);
        }
    }

    public Optional<Bean> bean(ObjectName name) {
        return Optional.ofNullable(byName.get(name));
    }

    public Optional<String> cycle(Bean bean) {
        return Optional.ofNullable(cycles.get(bean));
    }

    /** One sentence for each dependency that keeps a bean down. */
    public List<String> waits(Bean bean) {
        return unmet(bean).entrySet().stream()
                .map(it -> bean.name() + " waits for " + it.getKey() + ", which " + it.getValue())
                .toList();
    }

    /** The dependencies that keep a bean down, each with its condition, such as {@code is stopped}. */
    public Map<ObjectName, String> unmet(Bean bean) {
        return unmet.getOrDefault(bean, Map.of());
    }

    /** The beans that would come up, in that order, if these were started and none failed. */
    public List<Bean> startable(Collection<Bean> roots) {
        Map<ObjectName, Bean> coming = new LinkedHashMap<>();
        for (Bean bean : withDependents(roots)) {
            boolean allowed = roots.contains(bean) || bean.limit() == LifecycleLevel.STARTED;
            boolean free = !cycles.containsKey(bean)
                    && coming.keySet().containsAll(unmet(bean).keySet());
            if (allowed && free && bean.level() != LifecycleLevel.STARTED) {
                coming.put(bean.name(), bean);
            }
        }
        return List.copyOf(coming.values());
    }

    public boolean isSettled(Bean bean) {
        return bean.restsAt(wanted(bean)) && !undecided.contains(bean);
    }

    /** The given beans and all that depend on them, however indirectly, in starting order. */
    public List<Bean> withDependents(Collection<Bean> roots) {
        Set<Bean> found = new HashSet<>(roots);
        for (Bean bean : order) {
            if (deployedDependencies(bean).stream().anyMatch(found::contains)) {
                found.add(bean);
            }
        }
        return order.stream().filter(found::contains).toList();
    }

    List<Bean> order() {
        return order;
    }

    /**
     * The beans that may move down now, in starting order. Locks and ordered channels are closed only after {@code destroy()}, so
     * their beans are destroyed before replication, or anything that it needs, is stopped.
     */
    List<Bean> mayLeave() {
        Bean provider = byName.get(VoterDependencies.PROVIDER);
        if (provider == null || wanted(provider) == LifecycleLevel.STARTED || provider.running.isAbsent()) {
            return order;
        }
        List<Bean> first = withDependents(order.stream()
                .filter(bean -> bean.needsVoters() && !bean.creation.isAbsent())
                .toList());
        return first.isEmpty() ? order : first;
    }

    LifecycleLevel wanted(Bean bean) {
        return wanted.getOrDefault(bean, LifecycleLevel.DOWN);
    }

    List<Bean> deployedDependencies(Bean bean) {
        return bean.dependencies().stream().flatMap(name -> bean(name).stream()).toList();
    }

    private boolean isProviderStarting() {
        Bean provider = byName.get(VoterDependencies.PROVIDER);
        return provider != null
                && wanted(provider) == LifecycleLevel.STARTED
                && provider.level() != LifecycleLevel.STARTED;
    }

    private Optional<String> coordinationCondition(Predicate<ObjectName> isRegistered, String votersAdvice) {
        if (isProviderStarting()) {
            return Optional.of("is starting");
        }
        // While replication is held down, that is the reason to give: the node may well have voters.
        Bean provider = byName.get(VoterDependencies.PROVIDER);
        boolean providerIsDown = provider != null && wanted(provider) != LifecycleLevel.STARTED;
        return providerIsDown || isRegistered.test(VoterDependencies.COORDINATION)
                ? Optional.empty()
                : Optional.of("needs voters: " + votersAdvice);
    }

    private String condition(@Nullable Bean dependency) {
        if (dependency == null) {
            return "is not deployed";
        }
        if (dependency.group().isRetiring()) {
            return "is being undeployed";
        }
        if (dependency.group().failure() != null || cycles.containsKey(dependency)) {
            return "has failed";
        }
        return dependency.limit() == LifecycleLevel.STARTED ? "is waiting itself" : "is stopped";
    }
}
