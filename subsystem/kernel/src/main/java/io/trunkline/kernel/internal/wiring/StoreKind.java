package io.trunkline.kernel.internal.wiring;

import io.trunkline.broker.Broker;
import io.trunkline.broker.EventChannel;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.EventStore;
import io.trunkline.broker.StoreName;
import io.trunkline.broker.Stores;
import io.trunkline.kernel.spi.WiringException;
import io.trunkline.kernel.spi.descriptor.ObjectNameParser;
import javax.management.ObjectName;

/** A handle on one of the broker's channels or queues, which is closed after {@code destroy()}. */
final class StoreKind implements ResourceKind {
    @Override
    public Class<StoreName> qualifier() {
        return StoreName.class;
    }

    @Override
    public String usage() {
        return "@StoreName(\"...\") for an EventChannel or EventQueue";
    }

    @Override
    public Binding bind(InjectionPoint point) {
        String name = point.qualifier(StoreName.class).orElseThrow().value();
        boolean queue = point.type() == EventQueue.class;
        if (!queue && point.type() != EventChannel.class) {
            throw new WiringException("@StoreName gives an EventChannel or an EventQueue, not a "
                    + point.type().getName());
        }
        ObjectName brokerName = ObjectNameParser.parse(Broker.NAME);
        ValueSupplier supply = context -> {
            if (!(context.instanceOf(brokerName) instanceof Broker broker)) {
                throw new WiringException(brokerName + " is not a deployed Broker");
            }
            EventStore store = queue ? Stores.queue(broker, name) : Stores.channel(broker, name);
            context.own(store);
            return store;
        };
        return new Binding(brokerName, supply, false);
    }
}
