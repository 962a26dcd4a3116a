package io.trunkline.broker.internal.format;

import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;

/**
 * What has happened to an event that came back.
 *
 * @param deliveries those that a consumer may have acted on
 * @param failures those that count towards the delivery limit
 * @param losses those that failed with a lost consumer or a rolled-back batch, which makes the event a suspect
 * @param retries those that lengthen the redelivery delay
 */
public record DeliveryAttempts(int deliveries, int failures, int losses, int retries) {
    public static final DeliveryAttempts NONE = new DeliveryAttempts(0, 0, 0, 0);

    /** After a consumer has settled the event with an outcome that gives it back. */
    public DeliveryAttempts after(Outcome outcome) {
        return switch (outcome) {
            case FAILED, FAILED_FOR_OTHERS -> failed();
            case INTERRUPTED -> interrupted();
            case ACCEPTED, REJECTED, RELEASED, RELEASED_FOR_OTHERS -> this;
        };
    }

    /** Its consumer's own failure. */
    public DeliveryAttempts failed() {
        return new DeliveryAttempts(deliveries + 1, failures + 1, losses, retries + 1);
    }

    /** The link ended, or the node cut the delivery short, through nobody's failure. */
    public DeliveryAttempts interrupted() {
        return new DeliveryAttempts(deliveries + 1, failures, losses, retries);
    }

    /** Its transaction was rolled back, and it is not to blame for that. */
    public DeliveryAttempts rolledBack() {
        return new DeliveryAttempts(deliveries + 1, failures, losses, retries + 1);
    }

    public DeliveryAttempts suspected() {
        return new DeliveryAttempts(deliveries, failures, losses + 1, retries);
    }

    public boolean isSuspect() {
        return losses > 0;
    }

    /** Whether the last delivery was a failure that has reached the store's delivery limit. */
    public boolean exhausts(DeliveryAttempts before, StoreSettings store) {
        return failures > before.failures && store.deliveryLimit() != 0 && failures >= store.deliveryLimit();
    }

    /** How long the event waits after the last delivery. */
    public long delayMillis(DeliveryAttempts before, StoreSettings store) {
        return retries > before.retries ? store.redeliveryDelay().millisBefore(retries) : 0;
    }
}
