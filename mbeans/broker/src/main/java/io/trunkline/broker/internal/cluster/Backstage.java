package io.trunkline.broker.internal.cluster;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The node as the leader's catalog sees it. Its stores get no address here, since every link comes through a gateway. */
final class Backstage implements AddressSpace {
    private final AddressSpace node;
    private volatile @Nullable BrokerServices depot;

    Backstage(AddressSpace node) {
        this.node = node;
    }

    @Override
    public String freshAddress() {
        return node.freshAddress();
    }

    @Override
    public Optional<BrokerServices> depot() {
        return Optional.ofNullable(depot);
    }

    @Override
    public void setDepot(@Nullable BrokerServices current) {
        depot = current;
    }

    @Override
    public void attach(Attach request, Client client) {
        node.attach(request, client);
    }

    @Override
    public void bind(String name, Destination store) {}

    @Override
    public void unbind(String name) {}

    @Override
    public void setFallback(@Nullable Destination fallback) {}
}
