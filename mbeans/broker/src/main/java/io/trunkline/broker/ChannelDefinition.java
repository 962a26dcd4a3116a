package io.trunkline.broker;

import io.trunkline.broker.spi.model.StoreSettings.Kind;
import jakarta.inject.Inject;
import jakarta.inject.Named;

/** Defines a channel in a descriptor. */
public final class ChannelDefinition extends StoreDefinition {
    @Inject
    public ChannelDefinition(@Named(Broker.NAME) Broker broker) {
        super(broker, Kind.CHANNEL);
    }
}
