package io.trunkline.mux.simulation;

import io.trunkline.mux.internal.protocol.Limits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jgroups.Address;
import org.jgroups.MergeView;
import org.jgroups.View;
import org.jgroups.ViewId;

/** Stands in for JGroups' membership: who is in which group, and the views that say so. */
final class SimulatedCluster {
    static final List<String> SERVICES = List.of("state-1", "state-2", "plain");

    /** The members that follow one coordinator. One that was excluded is a group, but has not been told. */
    private static final class Group {
        final List<SimulatedMember> members = new ArrayList<>();
        long viewNumber;

        View view() {
            List<Address> addresses = members.stream().map(it -> it.address).toList();
            return new View(new ViewId(addresses.get(0), viewNumber), addresses);
        }

        void announce() {
            viewNumber++;
            members.forEach(member -> member.install(view()));
        }
    }

    final Timeline time;
    final Ledger ledger = new Ledger();
    final Limits limits;
    final int worstDelayMillis;
    double loss;
    private final Map<Address, SimulatedMember> everyone = new LinkedHashMap<>();
    private final List<Group> groups = new ArrayList<>();
    private int sides;

    SimulatedCluster(Timeline time, Limits limits, int worstDelayMillis) {
        this.time = time;
        this.limits = limits;
        this.worstDelayMillis = worstDelayMillis;
    }

    SimulatedMember member(Address address) {
        return everyone.get(address);
    }

    List<SimulatedMember> alive() {
        return everyone.values().stream().filter(member -> !member.dead).toList();
    }

    private Group groupOf(SimulatedMember member) {
        return groups.stream()
                .filter(group -> group.members.contains(member))
                .findFirst()
                .orElse(null);
    }

    void join(SimulatedMember contact) {
        var joiner = new SimulatedMember(this, "m" + everyone.size());
        everyone.put(joiner.address, joiner);
        if (contact == null) {
            groups.add(new Group());
        } else {
            joiner.side = contact.side;
        }
        Group group = contact == null ? groups.get(groups.size() - 1) : groupOf(contact);
        group.members.add(joiner);
        group.announce();
    }

    void started(SimulatedMember member) {
        SERVICES.stream().filter(id -> time.chance(0.8)).forEach(member::open);
        member.core.expectMoreServices(false);
    }

    void crash(SimulatedMember victim, long noticedAfterMillis) {
        time.trace(() -> victim + " dies");
        victim.dead = true;
        time.after(noticedAfterMillis, () -> drop(victim));
    }

    private void drop(SimulatedMember member) {
        Group group = groupOf(member);
        if (group != null) {
            group.members.remove(member);
            if (group.members.isEmpty()) {
                groups.remove(group);
            } else {
                group.announce();
            }
        }
    }

    /** The others go on without a member that still counts on them. */
    void exclude(SimulatedMember by, SimulatedMember victim) {
        Group group = groupOf(victim);
        if (group != null && group == groupOf(by) && victim.view != null) {
            time.trace(() -> victim + " is excluded");
            ledger.split = true;
            var apart = new Group();
            apart.viewNumber = group.viewNumber;
            drop(victim);
            apart.members.add(victim);
            victim.side = ++sides;
            groups.add(apart);
        }
    }

    void partition(SimulatedMember around) {
        Group group = groupOf(around);
        var apart = new Group();
        group.members.stream()
                .filter(member -> member == around || time.chance(0.3))
                .forEach(apart.members::add);
        if (apart.members.size() < group.members.size()) {
            time.trace(() -> apart.members + " are cut off");
            ledger.split = true;
            int side = ++sides;
            apart.members.forEach(member -> member.side = side);
            group.members.removeAll(apart.members);
            apart.viewNumber = group.viewNumber;
            groups.add(apart);
            group.announce();
            apart.announce();
        }
    }

    /** Returns false if there was nothing to merge. */
    boolean mergeTwo() {
        if (groups.size() < 2) {
            return false;
        }
        Collections.shuffle(groups, time.random);
        Group into = groups.get(0);
        Group other = groups.remove(1);
        List<View> subgroups = List.of(into.view(), other.view());
        other.members.forEach(member -> member.side = into.members.get(0).side);
        into.members.addAll(other.members);
        Collections.shuffle(into.members, time.random);
        into.viewNumber = Math.max(into.viewNumber, other.viewNumber) + 1;
        View merged = new MergeView(into.view().getViewId(), into.view().getMembers(), subgroups);
        into.members.forEach(member -> member.install(merged));
        return true;
    }
}
