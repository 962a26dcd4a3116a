package io.trunkline.mux.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jgroups.Address;
import org.jgroups.View;
import org.jgroups.ViewId;

/** Checks every service view of a run: an id stands for one list of members, and ids rise on each member. */
final class ViewHistory {
    /** Far more than the faults of one run can explain. */
    private static final long HIGHEST_NUMBER = 1_000;

    private final Map<List<Object>, List<Address>> membersById = new HashMap<>();
    private final Map<List<Object>, Long> lastNumbers = new HashMap<>();
    private final Map<SimulatedService, Map<Address, Address>> addresses = new HashMap<>();
    private long count;

    void check(SimulatedService host, View view, Map<Address, Address> generated) {
        count++;
        ViewId id = view.getViewId();
        List<Address> members = view.getMembers();
        assertThat(members)
                .as("view %s at %s", id, host)
                .isEqualTo(membersById.computeIfAbsent(List.of(host.id, id), unused -> members));
        Long last = lastNumbers.put(List.of(host.id, host.member), id.getId());
        assertThat(id.getId())
                .as("the view number at %s", host)
                .isStrictlyBetween(last == null ? 0 : last, HIGHEST_NUMBER);
        addresses.put(host, generated);
    }

    long count() {
        return count;
    }

    void checkAddresses(SimulatedService host, List<SimulatedService> hosts) {
        for (SimulatedService other : hosts) {
            assertThat(addresses.get(host).get(other.member.address))
                    .as("the address of %s at %s", other, host)
                    .isEqualTo(other.generatedAddress());
        }
    }
}
