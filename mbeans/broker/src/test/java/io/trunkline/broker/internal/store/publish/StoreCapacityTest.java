package io.trunkline.broker.internal.store.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.message.Message;
import org.junit.jupiter.api.Test;

class StoreCapacityTest {
    private static final Message EMPTY = Message.parse(new byte[] {0, 0x53, 0x77, 0x40});

    @Test
    void aPreparedTransactionKeepsItsRoomUntilItEnds() {
        var capacity = new StoreCapacity(twoOfFive(WhenFull.BLOCK), () -> false);
        capacity.reserve(2, 0);
        assertThat(capacity.room()).isEqualTo(1);
        capacity.reserve(-2, 0);
        assertThat(capacity.room()).isEqualTo(3);
    }

    @Test
    void anEventOnItsWayToTheDeadEventStoreTakesRoomOnlyWhileItIsStuck() {
        StoreState state = twoOfFive(WhenFull.BLOCK);
        new StoreRecord.Move(1).applyTo(state, new Changes());
        assertThat(new StoreCapacity(state, () -> false).room()).isEqualTo(4);
        assertThat(new StoreCapacity(state, () -> true).room()).isEqualTo(3);
    }

    @Test
    void droppingTheOldestMakesNoRoomWhileTheDeadEventStoreTakesNothing() {
        StoreState state = twoOfFive(WhenFull.DROP_OLDEST);
        assertThat(new StoreCapacity(state, () -> false).room()).isEqualTo(Long.MAX_VALUE);
        assertThat(new StoreCapacity(state, () -> true).room()).isEqualTo(3);
    }

    /** A queue with two events, a capacity of five, and a dead-letter queue that the operator has named. */
    private static StoreState twoOfFive(WhenFull whenFull) {
        StoreSettings usual = StoreSettings.defaults("orders", Kind.QUEUE, false);
        var settings = new StoreSettings(
                usual.name(),
                usual.kind(),
                usual.type(),
                0,
                5,
                0,
                whenFull,
                "failed",
                usual.deliveryLimit(),
                usual.redeliveryDelay(),
                false,
                usual.keying(),
                null);
        var state = new StoreState(1, settings, false);
        for (int i = 0; i < 2; i++) {
            new StoreRecord.Publish(EMPTY, 1, 0, false, "", null).applyTo(state, new Changes());
        }
        return state;
    }
}
