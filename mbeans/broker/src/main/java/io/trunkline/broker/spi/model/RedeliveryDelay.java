package io.trunkline.broker.spi.model;

import io.trunkline.base.spi.text.Durations;

/** How long an event waits after a delivery that failed. Two retries come at once, and then the wait doubles. */
public record RedeliveryDelay(long minMillis, long maxMillis) {
    public static final RedeliveryDelay DEFAULT = new RedeliveryDelay(500, 30_000);

    private static final int IMMEDIATE_RETRIES = 2;
    private static final long LONGEST_MILLIS = 86_400_000;
    private static final int MOST_DOUBLINGS = 30;

    public RedeliveryDelay {
        if (minMillis < 0 || maxMillis < minMillis || maxMillis > LONGEST_MILLIS) {
            throw new IllegalArgumentException("a redelivery delay from " + minMillis + " to " + maxMillis
                    + " ms is refused; give the shorter time first, and at most a day");
        }
    }

    /** The first retry has the number 1. */
    public long millisBefore(int retry) {
        int doublings = retry - IMMEDIATE_RETRIES - 1;
        return doublings < 0 ? 0 : Math.min(maxMillis, minMillis << Math.min(doublings, MOST_DOUBLINGS));
    }

    /** What to add for the event at this place of a batch, so that the batch's events do not come back together. */
    public long staggerMillis(int place) {
        return minMillis == 0 ? 0 : place * minMillis % (maxMillis + minMillis);
    }

    /** As users write it, such as {@code 500ms:30s}. */
    public String text() {
        return Durations.format(minMillis) + ":" + Durations.format(maxMillis);
    }
}
