package io.trunkline.cluster.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.broker.Event;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.Stores;
import io.trunkline.broker.spi.cluster.ClusterFiles;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Three brokers on a real Raft group. It is quick, so that every build runs it. */
class LeaderFailoverTest extends LocalVoters {
    @BeforeAll
    static void electSooner() {
        System.setProperty(ELECTION_TIMEOUT, "1000");
    }

    @Test
    void theOtherVotersKeepTheEventsAndTakeMoreWhenTheLeaderStops() throws IOException {
        start("A", FIRST);
        assertThat(ClusterFiles.expectsGroup(List.of(), homes.resolve("A"))).isFalse();
        start("B", FIRST);
        start("C", FIRST);
        awaitServing();
        assertThat(ClusterFiles.expectsGroup(List.of(), homes.resolve("A"))).isTrue();
        String leader = await().until(nodes.get("A")::leader, it -> !it.isEmpty());
        Node follower = nodes.get(leader.equals("A") ? "B" : "A");
        assertThat(publish(follower, "before")).isEqualTo(1);

        stop(leader);

        assertThat(publish(follower, "after")).isEqualTo(2);
        assertThat(follower.leader()).isIn(nodes.keySet());
        try (EventQueue queue = Stores.queue(follower.broker(), "q")) {
            assertThat(queue.peek(0, 10).stream().map(Event::body)).containsExactly("before", "after");
        }
    }
}
