package io.trunkline.coordination.spi.node;

import static io.trunkline.coordination.spi.node.TestVoters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.coordination.ClusterCounter;
import io.trunkline.coordination.FencedLock;
import io.trunkline.coordination.LockLostException;
import io.trunkline.mux.WriteRefusedException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is kept when every voter stops, and what a node does while it has no majority. */
class VoterLossTest {
    private static final String TIMEOUT = "trunkline.coordination.timeout.millis";

    @TempDir
    Path homes;

    @AfterEach
    void restoreTheTimeout() {
        System.clearProperty(TIMEOUT);
    }

    @Test
    void statesAndTokensOutlastARestart() throws Exception {
        try (var voters = new TestVoters(homes, "A")) {
            long token;
            try (var scope = voters.scope("A")) {
                scope.counter("n").set(41);
                scope.map("m").put("k", "v");
                FencedLock lock = scope.lock("l");
                lock.lock();
                token = lock.token();
            }
            var before = new NumberList(voters, "A", "s", true, 1L);
            before.call(2);

            voters.stop("A");
            assertThat(before.stopped.get()).contains("replication service has stopped");
            voters.startVoters();

            try (var scope = voters.scope("A")) {
                assertThat(scope.counter("n").incrementAndGet()).isEqualTo(42);
                assertThat(scope.map("m").toMap()).isEqualTo(Map.of("k", "v"));
                FencedLock lock = scope.lock("l");
                assertThat(lock.tryLock()).isTrue();
                assertThat(lock.token()).isGreaterThan(token);
            }
            assertThat(new NumberList(voters, "A", "s", true).read()).containsExactly(1L, 2L);
        }
    }

    @Test
    @Tag("slow")
    void aMinorityLosesItsLocksAndRefusesWritesWithTheReason() throws Exception {
        System.setProperty(TIMEOUT, "3000");
        try (var voters = new TestVoters(homes, "A", "B");
                var scope = voters.scope("A")) {
            ClusterCounter counter = scope.counter("n");
            counter.set(1);
            FencedLock lock = scope.lock("l");
            var lost = new CompletableFuture<Long>();
            lock.onLost(lost::complete);
            lock.lock();

            voters.stop("B");
            assertThat(lost.get()).isEqualTo(lock.token());
            eventually().until(() -> voters.management("A").getLeader().isEmpty());
            assertThatThrownBy(lock::lock).isInstanceOf(LockLostException.class);
            assertThatThrownBy(lock::unlock)
                    .isInstanceOf(LockLostException.class)
                    .hasMessageContaining("could not renew");
            assertThatThrownBy(counter::incrementAndGet)
                    .isInstanceOf(WriteRefusedException.class)
                    .hasMessageContaining("majority");
            assertThat(lock.tryLock(1, TimeUnit.MILLISECONDS)).isFalse();
            assertThat(voters.management("A").getLeasesLost()).isEqualTo(1);

            voters.start("B");
            lock.lock();
            assertThat(lock.token()).isGreaterThan(lost.get());
            assertThat(counter.get()).isEqualTo(1);
        }
    }
}
