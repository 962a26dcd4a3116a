package io.trunkline.broker.internal.state;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import java.util.HashMap;
import java.util.Map;

/** The events of a channel that one subscription has yet to consume, as references. */
public final class SubscriptionState {
    /** Its place among the channel's subscriptions, in records and in the journal. */
    public final int number;

    public final IdSet pending = new IdSet();
    public final DeliveryWatermarks watermarks;

    final Map<Long, DeliveryAttempts> attempts = new HashMap<>();

    SubscriptionSettings settings;

    SubscriptionState(int number, SubscriptionSettings settings, DeliveryWatermarks watermarks) {
        this.watermarks = watermarks;
        this.number = number;
        this.settings = settings;
    }

    public SubscriptionSettings settings() {
        return settings;
    }

    public DeliveryAttempts attempts(long eventId) {
        return attempts.isEmpty() ? DeliveryAttempts.NONE : attempts.getOrDefault(eventId, DeliveryAttempts.NONE);
    }

    boolean isDurable() {
        return settings.name().durable();
    }
}
