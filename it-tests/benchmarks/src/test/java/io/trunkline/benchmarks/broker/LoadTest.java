package io.trunkline.benchmarks.broker;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoadTest {
    @TempDir
    Path data;

    @ParameterizedTest
    @EnumSource
    void everyRowDeliversInOrderAndLeavesNothingBehind(Work work) throws IOException {
        try (var broker = new EmbeddedTrunkline(data.toString(), 0);
                var load = new Load(work, broker.port(), 0)) {
            load.connect();
            long deliveries = 0;
            while (deliveries < 3L * work.lead()) {
                deliveries += load.run(10);
            }
            await().until(broker::messagesSent, Long.valueOf(deliveries)::equals);
            load.finish();
        }
    }

    @Test
    void aMessageOutOfSequenceFailsTheRun() throws IOException {
        try (var broker = new EmbeddedTrunkline(data.toString(), 0);
                var load = new Load(Work.CHANNEL, broker.port(), 0);
                var stranger = new Load(Work.CHANNEL, broker.port(), 77)) {
            load.connect();
            stranger.connect();
            stranger.run(0);
            assertThatThrownBy(() -> load.run(0)).hasMessage("message 77 came in place of 0");
        }
    }
}
