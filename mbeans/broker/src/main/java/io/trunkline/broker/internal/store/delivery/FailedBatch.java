package io.trunkline.broker.internal.store.delivery;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.messaging.spi.outcome.EndCause;

/**
 * Shares out the blame among events that have come back together, from a rolled-back transaction or a lost consumer. An
 * event is to blame if it was alone, or the only suspect. Otherwise all become suspects, which {@link SuspectIsolation} retries
 * singly. A batch that is rolled back for the first time comes again whole, since most such failures pass.
 */
public final class FailedBatch {
    /** Where an event goes back to. */
    public interface Redelivery {
        void putBack(long eventId, DeliveryAttempts after, long extraDelayMillis);
    }

    private final EndCause cause;
    private final int events;
    private final long suspects;
    private int staggered;

    public FailedBatch(EndCause cause, int events, long suspects) {
        this.cause = cause;
        this.events = events;
        this.suspects = suspects;
    }

    /** Counts this attempt of one of its events, and puts the event back. */
    public void retry(long eventId, DeliveryAttempts before, StoreSettings store, Redelivery redelivery) {
        // Suspects that are rolled back together have a consumer that takes them in batches, so time must part them.
        boolean staggers = cause == EndCause.CLIENT_REQUEST && before.isSuspect();
        redelivery.putBack(
                eventId, count(before), staggers ? store.redeliveryDelay().staggerMillis(staggered++) : 0);
    }

    private DeliveryAttempts count(DeliveryAttempts before) {
        boolean blamed = events == 1 || (suspects == 1 && before.isSuspect());
        return switch (cause) {
            case NODE -> before.rolledBack();
            case CLIENT_REQUEST ->
                blamed
                        ? before.failed()
                        : before.retries() == 0
                                ? before.rolledBack()
                                : before.rolledBack().suspected();
            case CLIENT_LOST -> (blamed ? before.failed() : before.interrupted()).suspected();
        };
    }
}
