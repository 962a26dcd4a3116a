package io.trunkline.broker.spi.admin;

import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.broker.spi.model.StoreSettings;
import javax.management.ObjectName;

/** The names of the MBeans of channels and queues. */
public final class StoreObjectNames {
    private StoreObjectNames() {}

    public static ObjectName of(StoreSettings settings) {
        return ObjectNames.of("trunkline:type=" + (settings.isQueue() ? "Queue" : "Channel") + ",name="
                + ObjectNames.value(settings.name()));
    }
}
