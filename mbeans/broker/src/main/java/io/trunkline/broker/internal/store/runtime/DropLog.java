package io.trunkline.broker.internal.store.runtime;

import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.broker.spi.model.StoreSettings;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** Counts what a store drops for good, by reason, and logs each reason once a minute at most. */
public final class DropLog {
    private static final System.Logger LOG = System.getLogger(DropLog.class.getName());

    private static final class Count {
        long dropped;
        long logged;
    }

    private final Map<Loss, Count> counts = new EnumMap<>(Loss.class);
    private final LogThrottle throttle = new LogThrottle(Duration.ofMinutes(1));
    private String lastDamage = "";

    public void add(Loss reason, long events) {
        if (events > 0) {
            counts.computeIfAbsent(reason, unused -> new Count()).dropped += events;
        }
    }

    public void addDamaged(String label, long eventId, String damage) {
        add(Loss.DAMAGED, 1);
        lastDamage = "event " + eventId + " is set aside, because " + damage;
        LOG.log(Level.ERROR, () -> label + ": " + lastDamage);
    }

    /** Empty if there was none. */
    public String lastDamage() {
        return lastDamage;
    }

    public Map<Loss, Long> counts() {
        Map<Loss, Long> byReason = new EnumMap<>(Loss.class);
        counts.forEach((reason, count) -> byReason.put(reason, count.dropped));
        return byReason;
    }

    /** With {@link Long#MAX_VALUE} as the time, it logs all that is still untold. */
    public void log(StoreSettings store, long monotonicMillis) {
        counts.forEach((reason, count) -> {
            long events = count.dropped - count.logged;
            if (events > 0
                    && reason != Loss.DAMAGED
                    && (monotonicMillis == Long.MAX_VALUE || throttle.admits(reason, monotonicMillis))) {
                count.logged = count.dropped;
                boolean givenUp = reason == Loss.REJECTED || reason == Loss.DELIVERY_LIMIT;
                LOG.log(
                        givenUp ? Level.WARNING : Level.INFO,
                        () -> store.label() + " has dropped " + events + (events == 1 ? " event (" : " events (")
                                + StoreSettings.word(reason) + ")"
                                + (givenUp && !store.isTemporary()
                                        ? "; give it a dead-letter queue to keep such events"
                                        : ""));
            }
        });
    }
}
