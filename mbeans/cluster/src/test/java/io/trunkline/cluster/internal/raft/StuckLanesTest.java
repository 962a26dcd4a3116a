package io.trunkline.cluster.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.raft.spi.RatisSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A leader whose Raft is healthy, and whose lanes are held up. */
@Tag("slow")
class StuckLanesTest extends LocalVoters {
    @BeforeAll
    static void electSooner() {
        System.setProperty(ELECTION_TIMEOUT, "1000");
    }

    @BeforeEach
    void letALead() throws IOException {
        for (String name : FIRST) {
            start(name, FIRST);
        }
        awaitServing();
        nodes.get("A").admin().handOver("A");
        publish(nodes.get("A"), "first");
    }

    @Test
    void aLeaderWithOneStuckLaneHandsOverAndCanLeadAgainOnceItIsFree() {
        Node a = nodes.get("A");
        Node b = nodes.get("B");
        var freed = new CompletableFuture<Boolean>();
        a.router().runtime().lanes().next().execute(freed::join);
        try {
            await().atMost(Duration.ofSeconds(30)).until(() -> b.leader().matches("B|C"));
            assertThat(a.raft().replicaProblem()).contains("lanes has been stuck");
            assertThat(publish(b, "second")).isEqualTo(2);
        } finally {
            freed.complete(true);
        }

        await().atMost(Duration.ofSeconds(30))
                .until(() -> a.raft().replicaProblem().isEmpty());
        b.admin().handOver("A");
        assertThat(publish(a, "third")).isEqualTo(3);
        assertThat(a.leader()).isEqualTo("A");
    }

    @Test
    void aLeaderWhoseLanesHaveLongQueuesStays() {
        Node a = nodes.get("A");
        Duration queued = RatisSettings.patience().multipliedBy(3);
        a.router().runtime().lanes().group().forEach(lane -> {
            for (long millis = 0; millis < queued.toMillis(); millis += 10) {
                lane.execute(() -> LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10)));
            }
        });

        await().during(queued)
                .atMost(queued.multipliedBy(2))
                .failFast(() -> !a.raft().replicaProblem().isEmpty())
                .until(() -> a.admin().replica().orElseThrow().leads());
        assertThat(publish(a, "second")).isEqualTo(2);
    }
}
