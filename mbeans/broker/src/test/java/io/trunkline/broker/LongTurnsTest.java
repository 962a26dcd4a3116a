package io.trunkline.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A turn that goes through a whole backlog shows its progress, or a leader would take its lane for stuck. */
class LongTurnsTest {
    private static final int EVENTS = 5_000;

    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private long stepsBefore;

    @BeforeEach
    void restoreABacklog() throws IOException {
        broker.queue("q", "full=drop-oldest");
        broker.publish("q", IntStream.range(0, EVENTS).boxed().toArray());
        broker.restart();
        stepsBefore = steps();
    }

    private long steps() {
        return broker.router.runtime().lanes().steps().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private void assertAStepForEachEvent() {
        assertThat(steps() - stepsBefore).isGreaterThanOrEqualTo(EVENTS - 1);
    }

    @Test
    void theFirstDeliveryAfterARestore() {
        broker.subscriber("q", 1).await(1);
        assertAStepForEachEvent();
    }

    @Test
    void aPurge() {
        assertThat(broker.store("q").purge()).isEqualTo(EVENTS);
        assertAStepForEachEvent();
    }

    @Test
    void aCutInCapacity() {
        broker.store("q").setCapacity(1);
        assertAStepForEachEvent();
    }
}
