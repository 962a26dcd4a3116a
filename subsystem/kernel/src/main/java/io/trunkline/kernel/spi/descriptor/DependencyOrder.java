package io.trunkline.kernel.spi.descriptor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Sorts things so that each follows what it depends on, otherwise keeping their order, and finds the cycles. */
public final class DependencyOrder<T> {
    private final Set<T> unvisited;
    private final Function<T, ? extends Collection<T>> dependencies;
    private final List<T> path = new ArrayList<>();
    private final List<T> sorted = new ArrayList<>();
    private final List<List<T>> cycles = new ArrayList<>();

    /** Sorts the items. Dependencies that are not among them are ignored. */
    public DependencyOrder(Collection<T> items, Function<T, ? extends Collection<T>> dependencies) {
        this.unvisited = new HashSet<>(items);
        this.dependencies = dependencies;
        items.forEach(this::visit);
    }

    /** Prints a cycle for an operator. */
    public static String describe(List<?> cycle) {
        return cycle.stream()
                .map(String::valueOf)
                .collect(Collectors.joining(
                        " -> ", "dependency cycle: ", " -> " + cycle.get(0) + "; remove one of these dependencies"));
    }

    public List<T> sorted() {
        return sorted;
    }

    /** Each cycle's members, of which each depends on the next and the last on the first. */
    public List<List<T>> cycles() {
        return cycles;
    }

    private void visit(T item) {
        if (unvisited.remove(item)) {
            path.add(item);
            dependencies.apply(item).forEach(this::visit);
            path.remove(path.size() - 1);
            sorted.add(item);
        } else if (path.contains(item)) {
            cycles.add(List.copyOf(path.subList(path.indexOf(item), path.size())));
        }
    }
}
