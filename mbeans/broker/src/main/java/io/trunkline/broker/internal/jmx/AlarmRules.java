package io.trunkline.broker.internal.jmx;

import io.trunkline.broker.spi.model.Loss;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import java.util.EnumMap;
import java.util.Map;

/** Decides, from one reading after another, which alarms one store has. It reads no clock. */
final class AlarmRules {
    /** How long an alarm about a count stays raised after the count has last risen. */
    static final long QUIET_MILLIS = 60_000;
    /** Damage is rare and grave, so its alarm stays for a day. */
    static final long DAMAGE_MILLIS = 86_400_000;

    /** Publishers wait for a moment whenever they outrun the consumers. */
    static final long BLOCKED_MILLIS = 10_000;
    /** How far a nearly full store must empty, so that one which hovers at the mark raises one alarm. */
    private static final double RELIEF = 0.9;

    private static final long NEVER = Long.MIN_VALUE;

    enum Alarm {
        FULL,
        NEARLY_FULL,
        BLOCKED,
        UNCONSUMED,
        REFUSING,
        LOSING,
        DEAD_EVENTS_WAITING,
        DAMAGED,
        JOURNAL
    }

    record Limits(int nearlyFullPercent, long unconsumedMillis) {}

    private final Spell unconsumed = new Spell();
    private final Spell blocked = new Spell();
    private final Rise refused = new Rise(QUIET_MILLIS);
    private final Rise lost = new Rise(QUIET_MILLIS);
    private final Rise damaged = new Rise(DAMAGE_MILLIS);
    private boolean full;
    private boolean nearlyFull;

    /** Returns each alarm that holds now, with its text. */
    Map<Alarm, String> judge(StoreSettings store, StoreFigures figures, Limits limits, long nowMillis) {
        Map<Alarm, String> alarms = new EnumMap<>(Alarm.class);
        // A channel that drops its oldest event is meant to be full.
        boolean bounded = store.isQueue() || store.whenFull() != WhenFull.DROP_OLDEST;
        double ofCapacity = bounded && store.capacity() > 0 ? 100.0 * figures.depth() / store.capacity() : 0;
        double ofBytes = bounded && store.maxBytes() > 0 ? 100.0 * figures.contentBytes() / store.maxBytes() : 0;
        double percent = Math.max(ofCapacity, ofBytes);
        full = percent >= (full ? 100 * RELIEF : 100);
        nearlyFull = percent >= limits.nearlyFullPercent() * (nearlyFull ? RELIEF : 1);
        if (full || nearlyFull) {
            alarms.put(
                    full ? Alarm.FULL : Alarm.NEARLY_FULL,
                    ofBytes > ofCapacity
                            ? "holds " + figures.contentBytes() + " bytes, and its max-bytes is " + store.maxBytes()
                            : "holds " + figures.depth() + " events, and its capacity is " + store.capacity());
        }
        boolean idle =
                store.isQueue() && figures.depth() > 0 && figures.consumers().isEmpty();
        if (unconsumed.lasts(idle && limits.unconsumedMillis() > 0, limits.unconsumedMillis(), nowMillis)) {
            alarms.put(Alarm.UNCONSUMED, "holds " + figures.depth() + " events, and has no consumer");
        }
        if (blocked.lasts(figures.waiting() > 0, BLOCKED_MILLIS, nowMillis)) {
            alarms.put(Alarm.BLOCKED, "has no room for " + figures.waiting() + " messages that wait");
        }
        if (refused.isRecent(figures.refused(), nowMillis)) {
            alarms.put(Alarm.REFUSING, "is rejecting messages, " + figures.refused() + " so far");
        }
        if (lost.isRecent(losses(store, figures), nowMillis)) {
            alarms.put(
                    Alarm.LOSING,
                    "has given up messages or subscribers; its diagnosis, which the show command prints, says why and where they went");
        }
        if (figures.deadWaiting() > 0) {
            alarms.put(
                    Alarm.DEAD_EVENTS_WAITING,
                    "cannot move " + figures.deadWaiting() + " events to its dead-letter queue; see diagnose()");
        }
        if (damaged.isRecent(figures.dropped().getOrDefault(Loss.DAMAGED, 0L), nowMillis)) {
            alarms.put(Alarm.DAMAGED, "is damaged on disk: " + figures.damage());
        }
        return alarms;
    }

    /** Expiry, and a channel's turnover, are what their settings ask for. */
    private static long losses(StoreSettings store, StoreFigures figures) {
        return figures.deadDropped()
                + figures.overflows()
                + figures.lost().getOrDefault(Loss.DELIVERY_LIMIT, 0L)
                + (store.isQueue() ? figures.lost().getOrDefault(Loss.CAPACITY, 0L) : 0);
    }

    /** How long a condition has held at every reading. */
    private static final class Spell {
        private long sinceMillis = NEVER;

        boolean lasts(boolean holds, long leastMillis, long nowMillis) {
            if (!holds) {
                sinceMillis = NEVER;
            } else if (sinceMillis == NEVER) {
                sinceMillis = nowMillis;
            }
            return holds && nowMillis - sinceMillis >= leastMillis;
        }
    }

    /** When a count last rose. */
    private static final class Rise {
        private final long quietMillis;
        private long count;
        private long atMillis = NEVER;

        Rise(long quietMillis) {
            this.quietMillis = quietMillis;
        }

        boolean isRecent(long newCount, long nowMillis) {
            if (newCount > count) {
                atMillis = nowMillis;
            }
            count = newCount;
            return atMillis != NEVER && nowMillis - atMillis < quietMillis;
        }
    }
}
