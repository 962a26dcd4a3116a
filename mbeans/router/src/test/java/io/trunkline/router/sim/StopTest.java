package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The memory budget is the node's, and outlives a router. */
class StopTest {
    @Test
    void aRouterThatStopsGivesBackWhatItChargedForOtherRouters() {
        var network = new SimNetwork(3).join("A-B");
        SimRouter a = network.router("A");
        network.router("B").consumer("multicast/x");
        network.run();
        assertThat(a.memory.usedBytes()).isPositive();

        a.submit(a.core::stop);
        network.run();

        assertThat(a.memory.usedBytes()).isZero();
    }
}
