package io.trunkline.broker.internal.store.delivery;

import io.trunkline.broker.internal.format.DeliveryAttempts;

/**
 * Gives a link a suspect only while it holds nothing else, and nothing else while it holds that, so that its next failure
 * shows which event is to blame. Its times are the monotonic clock's.
 */
public final class SuspectIsolation {
    /**
     * A consumer that settles only after several events would wait for ever beside a suspect. After this long without a
     * settlement it is taken for such a one. The time doubles with each loss, which outlasts a slow crash in the end.
     */
    private static final long PATIENCE_MILLIS = 2_000;

    private static final int MOST_DOUBLINGS = 8;

    /** The losses of the suspect that the link holds alone, or 0. */
    private int isolating;

    private long activeAtMillis;
    private boolean settlesInBatches;

    /** Whether the link must wait before it takes an event with these attempts. */
    public boolean mustWait(DeliveryAttempts next, DeliveryLink link, long nowMillis) {
        int losses = Math.max(isolating, next.losses());
        if (losses == 0 || settlesInBatches || !link.isOccupied()) {
            return false;
        }
        settlesInBatches = nowMillis - activeAtMillis > PATIENCE_MILLIS << Math.min(losses - 1, MOST_DOUBLINGS);
        return !settlesInBatches;
    }

    public void took(DeliveryAttempts attempts, long nowMillis) {
        isolating = attempts.losses();
        activeAtMillis = nowMillis;
    }

    public void settled(long nowMillis) {
        activeAtMillis = nowMillis;
    }

    /** A batch of the link's has failed, so it is tried with single events again. */
    public void rolledBack() {
        settlesInBatches = false;
    }
}
