package io.trunkline.broker.internal.state;

/**
 * What has happened to a queue's event that came back.
 *
 * @param deliveries those that a consumer may have acted on
 * @param failures those that count towards the delivery limit
 * @param losses those whose consumer was lost
 */
public record Attempts(int deliveries, int failures, int losses) {
    public static final Attempts NONE = new Attempts(0, 0, 0);

    public Attempts failed() {
        return new Attempts(deliveries + 1, failures + 1, losses);
    }

    /** Only an event that its consumer held {@code alone} is to blame. */
    public Attempts lost(boolean alone) {
        return new Attempts(deliveries + 1, alone ? failures + 1 : failures, losses + 1);
    }
}
