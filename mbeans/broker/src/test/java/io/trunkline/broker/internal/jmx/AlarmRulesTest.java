package io.trunkline.broker.internal.jmx;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.internal.jmx.AlarmRules.Alarm;
import io.trunkline.broker.spi.admin.StoreSpec;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AlarmRulesTest {
    private final AlarmRules rules = new AlarmRules();
    private StoreSettings store = StoreSpec.ofCapacity(100).applyToDefaults(Kind.QUEUE, "s");
    private long unconsumedMillis;
    private long waiting;
    private long refused;
    private long deadWaiting;
    private Map<Loss, Long> dropped = Map.of();
    private Map<Loss, Long> lost = Map.of();

    private Set<Alarm> at(long nowMillis, long depth) {
        var figures = new StoreFigures(
                depth,
                0,
                0,
                0,
                0,
                0,
                refused,
                0,
                0,
                0,
                0,
                lost,
                0,
                dropped,
                deadWaiting,
                "event 1 is set aside",
                0,
                0,
                0,
                0,
                0,
                waiting,
                List.of());
        return rules.judge(store, figures, new AlarmRules.Limits(80, unconsumedMillis), nowMillis)
                .keySet();
    }

    @Test
    void depthThatHoversAtAMarkKeepsOneAlarm() {
        assertThat(at(0, 79)).isEmpty();
        assertThat(at(0, 80)).containsExactly(Alarm.NEARLY_FULL);
        assertThat(at(0, 100)).containsExactly(Alarm.FULL);
        assertThat(at(0, 95)).containsExactly(Alarm.FULL);
        assertThat(at(0, 75)).containsExactly(Alarm.NEARLY_FULL);
        assertThat(at(0, 71)).isEmpty();
    }

    @Test
    void channelThatTurnsOverIsNoAlarm() {
        store = StoreSpec.ofCapacity(100).applyToDefaults(Kind.CHANNEL, "s");
        lost = Map.of(Loss.CAPACITY, 5L, Loss.EXPIRED, 5L);

        assertThat(at(0, 100)).isEmpty();
    }

    @Test
    void waitingMustLastWithoutABreak() {
        unconsumedMillis = 30_000;
        waiting = 1;
        assertThat(at(0, 1)).isEmpty();
        assertThat(at(AlarmRules.BLOCKED_MILLIS, 0)).containsExactly(Alarm.BLOCKED);
        waiting = 0;
        assertThat(at(30_000, 1)).isEmpty();
        assertThat(at(60_000, 1)).containsExactly(Alarm.UNCONSUMED);
    }

    @Test
    void countsAlarmUntilTheyHaveBeenQuiet() {
        refused = 1;
        lost = Map.of(Loss.DELIVERY_LIMIT, 1L);
        assertThat(at(0, 0)).containsExactly(Alarm.REFUSING, Alarm.LOSING);
        refused = 2;
        assertThat(at(AlarmRules.QUIET_MILLIS, 0)).containsExactly(Alarm.REFUSING);
        assertThat(at(2 * AlarmRules.QUIET_MILLIS, 0)).isEmpty();
    }

    @Test
    void damageAndDeadEventsThatWaitAreAlarms() {
        deadWaiting = 1;
        dropped = Map.of(Loss.DAMAGED, 1L);
        assertThat(at(0, 1)).containsExactly(Alarm.DEAD_EVENTS_WAITING, Alarm.DAMAGED);
        deadWaiting = 0;
        assertThat(at(AlarmRules.DAMAGE_MILLIS - 1, 1)).containsExactly(Alarm.DAMAGED);
        assertThat(at(AlarmRules.DAMAGE_MILLIS, 1)).isEmpty();
    }
}
