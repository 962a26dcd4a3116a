package io.trunkline.broker;

import io.trunkline.broker.spi.model.StoreSettings.Kind;
import jakarta.inject.Inject;
import jakarta.inject.Named;

/** Defines a queue in a descriptor. */
public final class QueueDefinition extends StoreDefinition {
    @Inject
    public QueueDefinition(@Named(Broker.NAME) Broker broker) {
        super(broker, Kind.QUEUE);
    }
}
