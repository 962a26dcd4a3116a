package io.trunkline.benchmarks.coordination.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A side that breaks its promises must not get a score. */
class LoadChecksTest {
    @ParameterizedTest
    @ValueSource(strings = {"a0 a2", "a0 a1 a1", "a1 a0"})
    void aLostRepeatedOrReorderedMessageFailsTheRound(String messages) {
        assertThatThrownBy(() -> deliver(messages).awaitAll(2)).hasMessageContaining("was due");
    }

    @Test
    void theDigestShowsAnotherOrderBetweenSenders() {
        assertThat(deliver("a0 b0 a1").awaitAll(3))
                .isEqualTo(deliver("a0 b0 a1").awaitAll(3))
                .isNotEqualTo(deliver("a0 a1 b0").awaitAll(3));
    }

    @Test
    void aFailedIncrementFailsTheRound() {
        var load = new CounterLoad(() -> CompletableFuture.failedFuture(new IOException("no leader")), () -> 0);

        assertThatThrownBy(() -> load.run(1, 30)).hasMessageContaining("no leader");
    }

    @Test
    void aTokenThatDoesNotRiseFailsTheRound(@TempDir Path shared) throws IOException {
        var load = new LockLoad(shared, name -> new LockLoad.TokenLock(() -> 7, () -> {}));

        assertThatThrownBy(() -> load.run(60_000, 0, 1)).hasMessageContaining("gave the token 7 after 7");
    }

    private static Deliveries deliver(String messages) {
        var deliveries = new Deliveries();
        for (String message : messages.split(" ", -1)) {
            deliveries.deliver(Deliveries.payload(message.charAt(0) - 'a', message.charAt(1) - '0', 100), 0, 100);
        }
        return deliveries;
    }
}
