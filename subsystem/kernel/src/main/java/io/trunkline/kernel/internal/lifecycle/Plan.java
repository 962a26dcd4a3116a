package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.kernel.internal.descriptor.DependencyOrder;
import java.util.ArrayList;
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
public final class Plan {
    private final Map<ObjectName, Bean> byName = new LinkedHashMap<>();
    private final List<Bean> order;
    private final Map<Bean, Level> wanted = new HashMap<>();
    private final Map<Bean, String> cycles = new HashMap<>();
    private final Map<Bean, List<String>> waits = new HashMap<>();

    /**
     * Plans for the beans, which keep their order where no dependency says otherwise.
     *
     * @param isRegistered tells whether an MBean that is not among them exists
     */
    public Plan(List<Bean> beans, Predicate<ObjectName> isRegistered) {
        beans.forEach(bean -> byName.put(bean.name(), bean));
        DependencyOrder<Bean> sorting = new DependencyOrder<>(beans, this::deployedDependencies);
        order = sorting.sorted();
        for (List<Bean> cycle : sorting.cycles()) {
            String text =
                    DependencyOrder.describe(cycle.stream().map(Bean::name).toList());
            cycle.forEach(member -> cycles.putIfAbsent(member, text));
        }
        for (Bean bean : order) {
            List<String> reasons = new ArrayList<>();
            for (ObjectName name : bean.dependencies()) {
                Bean dependency = byName.get(name);
                if (dependency == null ? !isRegistered.test(name) : wanted(dependency) != Level.STARTED) {
                    reasons.add(bean.name() + " waits for " + name + ", which " + condition(dependency));
                }
            }
            waits.put(bean, reasons);
            Level ceiling = bean.ceiling();
            wanted.put(bean, reasons.isEmpty() && !cycles.containsKey(bean) ? ceiling : Level.DOWN);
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
        return waits.getOrDefault(bean, List.of());
    }

    public boolean isSettled(Bean bean) {
        return bean.restsAt(wanted(bean));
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

    Level wanted(Bean bean) {
        return wanted.getOrDefault(bean, Level.DOWN);
    }

    List<Bean> deployedDependencies(Bean bean) {
        return bean.dependencies().stream().flatMap(name -> bean(name).stream()).toList();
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
        return dependency.limit() == Level.STARTED ? "is waiting itself" : "is stopped";
    }
}
