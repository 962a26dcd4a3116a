package io.trunkline.broker;

import io.trunkline.broker.internal.inprocess.LocalChannel;
import io.trunkline.broker.internal.inprocess.LocalQueue;
import io.trunkline.broker.internal.inprocess.StoreTarget;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;

/**
 * Opens handles where {@link StoreName} cannot, as for a name that is chosen at run time. Inject the broker as
 * {@code @Named(Broker.NAME) Broker}. The caller closes the handles. Their listeners and callbacks run with the context
 * class loader of the thread that opened them.
 */
public final class Stores {
    private Stores() {}

    public static EventChannel channel(Broker broker, String name) {
        return new LocalChannel(target(broker, Kind.CHANNEL, name));
    }

    public static EventQueue queue(Broker broker, String name) {
        return new LocalQueue(target(broker, Kind.QUEUE, name));
    }

    private static StoreTarget target(Broker broker, Kind kind, String name) {
        return new StoreTarget(
                StoreSettings.defaults(name, kind, true),
                broker::declaredStores,
                broker::isAutoCreate,
                broker.addresses());
    }
}
