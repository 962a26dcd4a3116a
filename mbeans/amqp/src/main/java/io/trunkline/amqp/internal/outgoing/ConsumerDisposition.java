package io.trunkline.amqp.internal.outgoing;

import io.trunkline.amqp.internal.transaction.OpenTransaction;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What a client has said of deliveries.
 *
 * @param outcome null for the default of each one's link
 * @param reason for a rejection
 */
record ConsumerDisposition(
        @Nullable Outcome outcome,
        @Nullable String reason,
        @Nullable OpenTransaction transaction) {
    static final ConsumerDisposition ACCEPTED = new ConsumerDisposition(Outcome.ACCEPTED, null, null);
}
