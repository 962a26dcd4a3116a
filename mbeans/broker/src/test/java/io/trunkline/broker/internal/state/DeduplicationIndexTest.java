package io.trunkline.broker.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.journal.spi.Changes;
import org.junit.jupiter.api.Test;

class DeduplicationIndexTest {
    private final DeduplicationIndex index = new DeduplicationIndex(new StoreFormat(1));
    private final Changes changes = new Changes();

    private static MessageToken token(long number) {
        return new MessageToken(7, number * 0x9E3779B97F4A7C15L);
    }

    private void add(long id) {
        index.add(token(id), new DeduplicationIndex.FirstCopy(id, 0), true, changes);
    }

    @Test
    void theWindowHoldsItsEventsAndMemoryStaysBounded() {
        for (long id = 1; id <= 4L * DeduplicationIndex.WINDOW_EVENTS; id++) {
            add(id);
            long oldest = Math.max(1, id - DeduplicationIndex.WINDOW_EVENTS);
            if (!new DeduplicationIndex.FirstCopy(oldest, 0).equals(index.find(token(oldest)))) {
                throw new AssertionError(oldest + " is forgotten at " + id);
            }
            index.finishBatch(new Changes());
        }
        assertThat(index.find(token(1))).isNull();
        assertThat(index.heapBytes()).isLessThan(9 << 20);
        assertThat(changes.list()).last().isEqualTo(new Changes.Remove(20, 0, 2L * DeduplicationIndex.WINDOW_EVENTS));
    }

    @Test
    void anIdleStoreForgetsAfterTheWindowAndNotBefore() {
        index.age(0, changes);
        add(1);
        long late = DeduplicationIndex.WINDOW_MILLIS;
        index.age(late, changes);
        index.age(late, changes);
        index.age(late + DeduplicationIndex.WINDOW_MILLIS - 1, changes);
        assertThat(index.find(token(1)).eventId()).isEqualTo(1);
        index.age(late + DeduplicationIndex.WINDOW_MILLIS, changes);
        assertThat(index.heapBytes()).isZero();
    }
}
