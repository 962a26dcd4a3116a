package io.trunkline.amqp.internal;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What a client has said of deliveries.
 *
 * @param outcome null for the default of each one's link
 * @param reason for a rejection
 */
record Verdict(
        @Nullable Outcome outcome,
        @Nullable String reason,
        @Nullable OpenTransaction transaction) {
    static final Verdict ACCEPTED = new Verdict(Outcome.ACCEPTED, null, null);
}
