package io.trunkline.broker.internal.cluster;

import io.trunkline.messaging.internal.link.AddressSpace;
import io.trunkline.messaging.internal.link.Attach;
import io.trunkline.messaging.internal.link.Client;
import io.trunkline.messaging.internal.link.Depot;
import io.trunkline.messaging.internal.link.Destination;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The node as the leader's catalog sees it. Its stores get no address here, since every link comes through a gateway. */
final class Backstage implements AddressSpace {
    private final AddressSpace node;
    private volatile @Nullable Depot depot;

    Backstage(AddressSpace node) {
        this.node = node;
    }

    @Override
    public String freshAddress() {
        return node.freshAddress();
    }

    @Override
    public Optional<Depot> depot() {
        return Optional.ofNullable(depot);
    }

    @Override
    public void setDepot(@Nullable Depot current) {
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
