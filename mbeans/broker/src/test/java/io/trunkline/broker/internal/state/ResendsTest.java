package io.trunkline.broker.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.journal.spi.Changes;
import org.junit.jupiter.api.Test;

class ResendsTest {
    private final Resends resends = new Resends(new StoreFormat(1));
    private final Changes changes = new Changes();

    private static MessageToken token(long number) {
        return new MessageToken(7, number * 0x9E3779B97F4A7C15L);
    }

    private void add(long id) {
        resends.add(token(id), new Resends.FirstCopy(id, 0), true, changes);
    }

    @Test
    void theWindowHoldsItsEventsAndMemoryStaysBounded() {
        for (long id = 1; id <= 4L * Resends.WINDOW_EVENTS; id++) {
            add(id);
            long oldest = Math.max(1, id - Resends.WINDOW_EVENTS);
            if (!new Resends.FirstCopy(oldest, 0).equals(resends.find(token(oldest)))) {
                throw new AssertionError(oldest + " is forgotten at " + id);
            }
            resends.finishBatch(new Changes());
        }
        assertThat(resends.find(token(1))).isNull();
        assertThat(resends.heapBytes()).isLessThan(9 << 20);
        assertThat(changes.list()).last().isEqualTo(new Changes.Remove(20, 0, 2L * Resends.WINDOW_EVENTS));
    }

    @Test
    void anIdleStoreForgetsAfterTheWindowAndNotBefore() {
        resends.age(0, changes);
        add(1);
        long late = Resends.WINDOW_MILLIS;
        resends.age(late, changes);
        resends.age(late, changes);
        resends.age(late + Resends.WINDOW_MILLIS - 1, changes);
        assertThat(resends.find(token(1)).eventId()).isEqualTo(1);
        resends.age(late + Resends.WINDOW_MILLIS, changes);
        assertThat(resends.heapBytes()).isZero();
    }
}
