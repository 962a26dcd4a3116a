package io.trunkline.cluster.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.trunkline.broker.Event;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.Stores;
import io.trunkline.cluster.internal.gateway.LocalBroker;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.RatisSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.retry.RetryPolicies;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class VotersTest extends LocalVoters {
    @Test
    void everyVoterIsExchangedAndAllComeBackAtOtherAddresses() throws IOException {
        for (String name : FIRST) {
            start(name, FIRST);
        }
        Node d = start("D", List.of());
        awaitServing();
        byte[] large = new byte[3 * RatisSettings.ENTRY_BYTES];
        new Random(1).nextBytes(large);
        assertThat(publish(d, large)).isEqualTo(1);
        assertThatThrownBy(() -> d.admin().change("", "A")).hasMessageContaining("'A' is a voter already");
        assertThatThrownBy(() -> d.admin().change("", "X")).hasMessageContaining("no node named 'X'");

        d.admin().handOver("A");
        d.admin().change("A", "D");
        Node a = nodes.get("A");
        await().atMost(Duration.ofSeconds(30))
                .until(() -> voters(a).equals("B, C, D") && a.admin().appliedIndex() < 0);
        assertThat(publish(a, "through a former voter")).isEqualTo(2);
        d.admin().change("B", "A");
        d.admin().change("C", "");
        await().atMost(Duration.ofSeconds(30))
                .until(() -> nodes.values().stream().allMatch(it -> voters(it).equals("A, D")));

        stopAll();
        Node again = start("A", FIRST);
        start("D", List.of());
        awaitServing();
        try (EventQueue queue = Stores.queue(again.broker(), "q")) {
            assertThat(queue.peek(0, 10).stream().map(Event::body)).containsExactly(large, "through a former voter");
        }
    }

    @Test
    void aRemovedVoterIsAddedAgainAtOnceUnderANewId() throws IOException {
        Node a = start("A", FIRST);
        start("B", FIRST);
        Node c = start("C", FIRST);
        awaitServing();
        a.admin().handOver("A");
        String formerId = c.raft().announcement().peer().id();

        a.admin().change("C", "");
        a.admin().change("", "C");

        assertThat(a.admin().replica().orElseThrow().voters())
                .extracting(GroupPeer::id)
                .contains(c.raft().announcement().peer().id())
                .doesNotContain(formerId);
    }

    @Test
    void aSingleVoterGrowsToTwoAndCannotBeLeftWithoutAMajority() throws IOException {
        Node a = start("A", List.of("A"));
        start("B", List.of("A"));
        awaitServing();
        publish(a, "kept");
        RaftPeer peer = AddressBook.raftPeer(a.raft().announcement().peer().id());
        RaftGroup group = RaftGroup.valueOf(
                RaftGroupId.valueOf(
                        UUID.fromString(a.raft().group().orElseThrow().id())),
                peer);
        try (RaftClient client = RaftClient.newBuilder()
                .setProperties(new RaftProperties())
                .setRaftGroup(group)
                .setRetryPolicy(RetryPolicies.noRetry())
                .build()) {
            assertThatThrownBy(() -> client.io().send(Message.valueOf("stray")))
                    .hasStackTraceContaining("serves only Trunkline's nodes");
        }
        assertThatThrownBy(() -> a.admin().change("A", "")).hasMessageContaining("only voter");
        a.admin().change("", "B");
        a.admin().handOver("B");
        assertThat(publish(a, "next")).isEqualTo(2);

        stop("B");
        await().atMost(Duration.ofSeconds(30))
                .until(() ->
                        LocalBroker.of(a.broker()).gateway().problem().contains("a majority of 2 of the voters A, B"));
    }
}
