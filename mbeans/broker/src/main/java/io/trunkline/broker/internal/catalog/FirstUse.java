package io.trunkline.broker.internal.catalog;

import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.BlockingWorker;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Gets the links to unknown addresses from the router's core, and creates their stores off that thread. */
public final class FirstUse implements Destination, AutoCloseable {
    private final StoreCatalog catalog;
    private final BooleanSupplier enabled;
    private final BlockingWorker creator = new BlockingWorker("first-use");

    public FirstUse(StoreCatalog catalog, BooleanSupplier enabled) {
        this.catalog = catalog;
        this.enabled = enabled;
    }

    @Override
    public void attach(Attach request, Client client) {
        attach(request, client, () -> {});
    }

    /** Runs {@code done} once the store exists, or the client is refused. */
    public void attach(Attach request, Client client, Runnable done) {
        Optional<LinkError> refusal = refusal(request);
        boolean taken = refusal.isEmpty()
                && creator.offer(() -> {
                    try {
                        create(request, client);
                    } finally {
                        done.run();
                    }
                });
        if (!taken) {
            done.run();
            client.closed(refusal.orElseGet(() -> LinkError.stopped("the broker is stopping")));
        }
    }

    /** Why this link can create no store. */
    public Optional<LinkError> refusal(Attach request) {
        String name = request.address();
        if (name.startsWith(AddressSpace.DYNAMIC_PREFIX)) {
            return Optional.of(LinkError.notFound("the temporary address '" + name + "' is gone, or never existed"));
        }
        if (request.subscription() != null && request.has(Attach.Option.RESUMED)) {
            return Optional.of(LinkError.deleted("channel '" + name + "' was deleted, with its subscriptions"));
        }
        if (request.has(Attach.Option.DELTA)
                || request.has(Attach.Option.CONFLATE)
                || request.has(Attach.Option.KEYED)) {
            return Optional.of(LinkError.notFound(
                    "no channel is named '" + name + "', and the link's options need one with a key; create it first"));
        }
        if (!enabled.getAsBoolean()) {
            return Optional.of(LinkError.notFound(
                    "no channel or queue is named '" + name + "'; create it, or turn on the broker's AutoCreate"));
        }
        try {
            StoreSettings.defaults(name, Kind.QUEUE, true);
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of(LinkError.invalid(String.valueOf(e.getMessage())));
        }
    }

    private void create(Attach request, Client client) {
        // These make sense only on a channel.
        boolean reads = request.start().kind() != StartPosition.Kind.UNSTATED || request.has(Attach.Option.MARKER);
        boolean implied = request.subscription() != null || (reads && !request.has(Attach.Option.BROWSE));
        boolean channel = request.wants() == Attach.Wants.CHANNEL || (request.wants() == Attach.Wants.ANY && implied);
        try {
            catalog.findOrCreate(StoreSettings.defaults(request.address(), channel ? Kind.CHANNEL : Kind.QUEUE, true))
                    .attach(request, client);
        } catch (IllegalArgumentException e) {
            client.closed(LinkError.invalid(String.valueOf(e.getMessage())));
        } catch (IllegalStateException e) {
            client.closed(LinkError.overLimit(String.valueOf(e.getMessage())));
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void close() {
        creator.close();
    }
}
