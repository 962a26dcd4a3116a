package io.trunkline.benchmarks.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoadTest {
    @TempDir
    Path data;

    @ParameterizedTest
    @EnumSource
    void everyRowDeliversInOrderAndKeepsOnlyWhatItShould(Work work) throws IOException {
        Plan plan = work.plan(Side.TRUNKLINE);
        try (var broker = new EmbeddedTrunkline(data.toString(), 0);
                var load = new Load(plan, broker.port(), 0)) {
            broker.prepare(work.row());
            load.connect();
            long deliveries = 0;
            while (deliveries < 3L * plan.lead()) {
                deliveries += load.run(10);
            }
            if (!plan.isKeyed()) {
                await().until(broker::messagesSent, Long.valueOf(deliveries)::equals);
            }
            load.finish();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"QUEUE", "CHANNEL", "PREFETCH1"})
    void theRelayDeliversInOrderAndWithinCredit(Work work) throws IOException {
        Plan plan = work.plan(Side.RELAY);
        try (var relay = new Relay();
                var load = new Load(plan, relay.listen(0), 0)) {
            load.connect();
            assertThat(load.run(0)).isPositive();
            load.send(1_500);
            load.finish();
        }
    }

    @Test
    void aTimetableThatCannotBeKeptStillTimesEveryMessage() throws IOException {
        try (var relay = new Relay();
                var load = new Load(Work.PREFETCH1.plan(Side.RELAY), relay.listen(0), 0)) {
            load.connect();
            var latencies = new Histogram(3);
            load.runAt(1_000_000, 1, latencies);
            assertThat(latencies.getTotalCount()).isEqualTo(1_000);
            assertThat(latencies.getMinValue()).isLessThan(latencies.getMaxValue());
        }
    }

    @Test
    void aStaleValueFailsTheReplay() throws IOException {
        var plan = new Plan(Row.MILLIONMERGED.address(), "topic", Payload.merging(200, 10, false), 0, 100);
        try (var broker = new EmbeddedTrunkline(data.toString(), 0);
                var load = new Load(plan, broker.port(), 0);
                var reader = new Load(plan, broker.port(), 0)) {
            broker.prepare(Row.MILLIONMERGED);
            load.connect();
            load.send(15);

            assertThatThrownBy(() -> reader.replay(16)).hasMessageStartingWith("message 5 is not the last of its key");
        }
    }

    @Test
    void deltasAreMeteredInBothDirections() throws Exception {
        try (var broker = new EmbeddedTrunkline(data.toString(), 0)) {
            broker.prepare(Row.DELTA);
            var bytes = new DeltaBytes(broker.port(), 400);
            DeltaBytes.Cost whole = bytes.whole();
            DeltaBytes.Cost deltas = bytes.deltas();

            assertThat(deltas.inbound()).isBetween(whole.inbound() / 4, whole.inbound() / 2);
            assertThat(deltas.outbound()).isBetween(whole.outbound() / 4, whole.outbound() / 2);
        }
    }

    @Test
    void aMessageOutOfSequenceFailsTheRun() throws IOException {
        try (var broker = new EmbeddedTrunkline(data.toString(), 0);
                var load = new Load(Work.CHANNEL.plan(Side.TRUNKLINE), broker.port(), 0);
                var otherClient = new Load(Work.CHANNEL.plan(Side.TRUNKLINE), broker.port(), 77)) {
            load.connect();
            otherClient.connect();
            otherClient.run(0);
            assertThatThrownBy(() -> load.run(0)).hasMessage("message 77 came in place of 0");
        }
    }
}
