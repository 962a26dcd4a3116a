package io.trunkline.mux.internal.protocol.membership;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jgroups.Address;
import org.jgroups.MergeView;
import org.jgroups.View;

/**
 * A merge as one member sees it.
 *
 * @param side the members that it has been with all along, itself included
 * @param sides all members by the side they came from
 * @param excluded whether the others dropped this member while it still counted on them, or while it stood still
 * @param digest the same for all members of a side
 */
public record ViewMerge(Set<Address> side, List<List<Address>> sides, boolean excluded, long digest) {
    /** JGroups' subgroups may overlap or be incomplete, so only what one of them says against a member counts. */
    public static ViewMerge of(View before, MergeView after, Address self, boolean stoodStill) {
        Set<Address> side = new HashSet<>(before.getMembers());
        side.retainAll(after.getMembers());
        int counted = side.size();
        for (View subgroup : after.getSubgroups()) {
            if (!subgroup.containsMember(self)) {
                subgroup.forEach(side::remove);
            }
        }
        Map<Integer, List<Address>> sides = new LinkedHashMap<>();
        long digest = MemberContext.mix(
                after.getViewId().getId(),
                before.getCreator(),
                before.getViewId().getId());
        for (Address member : after) {
            if (side.contains(member)) {
                digest = MemberContext.mix(digest, member, 0);
            }
            int key = side.contains(member) ? -1 : subgroupOf(member, after, self);
            sides.computeIfAbsent(key, unused -> new ArrayList<>()).add(member);
        }
        return new ViewMerge(side, List.copyOf(sides.values()), stoodStill || side.size() < counted, digest);
    }

    private static int subgroupOf(Address member, MergeView view, Address self) {
        List<View> subgroups = view.getSubgroups();
        return IntStream.range(0, subgroups.size())
                .filter(i -> subgroups.get(i).containsMember(member)
                        && !subgroups.get(i).containsMember(self))
                .findFirst()
                .orElse(subgroups.size());
    }

    /** The sides as a service with these hosts sees them. */
    List<List<Address>> among(List<Address> hosts) {
        return sides.stream()
                .map(members -> members.stream().filter(hosts::contains).toList())
                .filter(members -> !members.isEmpty())
                .toList();
    }
}
