package io.trunkline.mux.internal.connectivity;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.jgroups.Address;
import org.jgroups.View;

/** The views that MERGE3 wants merged, each under the member that reported it, held back until they are checked. */
final class MergeProposal {
    private final View own;
    private final SortedMap<Address, View> views;

    MergeProposal(View own, Map<Address, View> views) {
        this.own = own;
        this.views = new TreeMap<>(views);
    }

    List<Address> candidates() {
        return views.values().stream()
                .flatMap(view -> view.getMembers().stream())
                .distinct()
                .toList();
    }

    void removeViewsIf(BiPredicate<Address, View> outdated) {
        views.entrySet().removeIf(entry -> outdated.test(entry.getKey(), entry.getValue()));
    }

    /** Whether it still has this member's view and another. */
    boolean isOpen() {
        return mergesOwnView(views);
    }

    /**
     * Returns this member's view and as many others as can join it with every member reaching every other; or nothing.
     *
     * @param inPart whether some of the views will do
     */
    Map<Address, View> mergeable(BiPredicate<Address, Address> reaches, boolean inPart) {
        Map<Address, View> chosen = new HashMap<>();
        Set<Address> members = new HashSet<>(own.getMembers());
        for (Map.Entry<Address, View> entry : views.entrySet()) {
            Set<Address> more = new HashSet<>(members);
            more.addAll(entry.getValue().getMembers());
            if (more.stream().allMatch(one -> more.stream().allMatch(other -> reaches.test(one, other)))) {
                chosen.put(entry.getKey(), entry.getValue());
                members = more;
            }
        }
        return mergesOwnView(chosen) && (inPart || chosen.size() == views.size()) ? chosen : Map.of();
    }

    private boolean mergesOwnView(Map<Address, View> some) {
        return some.containsValue(own) && !some.values().stream().allMatch(own::equals);
    }
}
