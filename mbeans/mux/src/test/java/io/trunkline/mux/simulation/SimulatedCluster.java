package io.trunkline.mux.simulation;

import io.trunkline.mux.internal.protocol.context.MuxLimits;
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
    final List<SimulatedNode> nodes = new ArrayList<>();
    private final MuxLimits limits;
    final int worstDelayMillis;
    double loss;
    private final Map<Address, SimulatedMember> everyone = new LinkedHashMap<>();
    private final List<Group> groups = new ArrayList<>();
    private int sides;

    SimulatedCluster(Timeline time, MuxLimits limits, int worstDelayMillis) {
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

    /** Starts a new node, in the contact's group or in one of its own. */
    SimulatedMember join(SimulatedMember contact) {
        nodes.add(new SimulatedNode("m" + nodes.size()));
        return start(nodes.get(nodes.size() - 1), contact);
    }

    /** The first member's states are old from the start, so that spools are dropped as in a cluster that has run long. */
    SimulatedMember start(SimulatedNode node, SimulatedMember contact) {
        var joiner = new SimulatedMember(
                this,
                node,
                everyone.isEmpty()
                        ? new MuxLimits(
                                limits.windowBytes(),
                                limits.retentionBytes(),
                                limits.spoolBytes(),
                                0,
                                limits.transferTimeoutMillis())
                        : limits);
        time.trace(() -> joiner + " starts beside " + contact);
        everyone.put(joiner.address, joiner);
        if (contact == null) {
            groups.add(new Group());
        }
        joiner.side = contact == null ? ++sides : contact.side;
        Group group = contact == null ? groups.get(groups.size() - 1) : groupOf(contact);
        group.members.add(joiner);
        group.announce();
        noteWhoIsApart();
        return joiner;
    }

    private void noteWhoIsApart() {
        for (Group group : groups) {
            groups.stream()
                    .filter(other -> other != group)
                    .flatMap(other -> other.members.stream())
                    .forEach(stranger -> group.members.forEach(member -> ledger.part(member, stranger)));
        }
    }

    void started(SimulatedMember member) {
        SERVICES.stream()
                .filter(id -> time.chance(0.8)
                        || member == everyone.values().iterator().next())
                .forEach(member::open);
        member.core.expectMoreServices(false);
    }

    void crash(SimulatedMember victim, long noticedAfterMillis) {
        time.trace(() -> victim + " dies");
        victim.dead = true;
        ledger.crashed(victim, nodes);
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

            var apart = new Group();
            apart.viewNumber = group.viewNumber;
            drop(victim);
            apart.members.add(victim);
            victim.side = time.chance(0.5) ? ++sides : victim.side;
            groups.add(apart);
            noteWhoIsApart();
        }
    }

    void partition(SimulatedMember around) {
        partition(groupOf(around).members.stream()
                .filter(member -> member == around || time.chance(0.3))
                .toList());
    }

    /** Cuts these members off from the rest of their group. */
    void partition(List<SimulatedMember> members) {
        Group group = groupOf(members.get(0));
        if (members.size() < group.members.size()) {
            time.trace(() -> members + " are cut off");
            var apart = new Group();
            apart.members.addAll(members);
            int side = ++sides;
            members.forEach(member -> member.side = side);
            group.members.removeAll(members);
            apart.viewNumber = group.viewNumber;
            groups.add(apart);
            group.announce();
            apart.announce();
            noteWhoIsApart();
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
