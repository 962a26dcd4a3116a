package io.trunkline.mux.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.internal.protocol.context.MuxLimits;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ViewNumberingTest {
    private static final String ID = "numbered";

    private final Timeline time = new Timeline(1);
    private final SimulatedCluster cluster =
            new SimulatedCluster(time, new MuxLimits(100_000, 1 << 30, 1 << 30, 1 << 30, 2_000), 10);
    private List<SimulatedMember> members;

    @BeforeEach
    void threeOfFourMembersAreHosts() {
        cluster.join(null);
        for (int i = 0; i < 3; i++) {
            cluster.join(cluster.alive().get(0));
        }
        time.run(2_000);
        members = cluster.alive();
        for (SimulatedMember member : members.subList(0, 3)) {
            member.open(ID);
            time.run(1_000);
        }
    }

    private SimulatedService host(int index) {
        return members.get(index).services.get(ID);
    }

    @Test
    void withoutAFaultEachChangeIsOneViewThatTheFirstHostNumbers() {
        long before = host(0).viewId.getId();
        members.get(3).open(ID);
        time.run(1_000);

        assertThat(List.of(host(0), host(1), host(2), host(3))).allSatisfy(host -> {
            assertThat(host.viewId.getId()).isEqualTo(before + 1);
            assertThat(host.viewId.getCreator()).isEqualTo(members.get(0).address);
        });
    }

    @Test
    void aSilentFirstHostHoldsUpNeitherAConnectNorTheOthersViews() {
        members.get(0).freeze(20_000);
        members.get(3).open(ID);
        time.run(5_100);

        assertThat(host(3).connected).isTrue();
        assertThat(host(3).hosts).hasSize(3);
        assertThat(host(1).hosts).hasSize(4);
        assertThat(host(1).viewId).isEqualTo(host(2).viewId).isNotEqualTo(host(3).viewId);

        time.run(20_000);
        assertThat(List.of(host(0), host(1), host(2))).allMatch(it -> it.viewId.equals(host(3).viewId));
        assertThat(host(3).hosts).hasSize(4);
    }
}
