package io.trunkline.broker.internal.placement;

import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.cluster.CatalogMirror;
import io.trunkline.broker.spi.cluster.ClusteredStores;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Stands for the clustered stores where no {@link ClusterProvider} is installed, as in WildFly. There are never any. */
public final class NoClusteredStores implements ClusteredStores, CatalogMirror {
    private static final String MISSING =
            "this broker cannot have clustered stores; put trunkline-cluster on its class path, or run it without voters";

    @Override
    public void want() {
        throw new IllegalStateException(MISSING);
    }

    @Override
    public boolean isWanted() {
        return false;
    }

    @Override
    public String leader() {
        return "";
    }

    @Override
    public String problem() {
        return "";
    }

    @Override
    public long cutOffMillis() {
        return 0;
    }

    @Override
    public CatalogMirror mirror() {
        return this;
    }

    @Override
    public StoreAdmin admin() {
        throw new IllegalStateException(MISSING);
    }

    @Override
    public void whenLed(String label, Consumer<StoreAdmin> step) {
        throw new IllegalStateException(MISSING);
    }

    @Override
    public void attach(Attach request, Client client) {
        client.closed(LinkError.notFound(MISSING));
    }

    @Override
    public Optional<StoreSettings> find(String name) {
        return Optional.empty();
    }

    @Override
    public Collection<StoreSettings> all() {
        return List.of();
    }

    @Override
    public Optional<Attach> findSubscription(Attach.SubscriptionName name, Caller caller) {
        return Optional.empty();
    }

    @Override
    public Optional<LinkError> vacate(Attach request) {
        return Optional.empty();
    }

    @Override
    public void uncover(String name) {}

    @Override
    public void close() {}
}
