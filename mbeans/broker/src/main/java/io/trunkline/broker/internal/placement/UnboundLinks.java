package io.trunkline.broker.internal.placement;

import io.trunkline.broker.internal.catalog.FirstUse;
import io.trunkline.broker.internal.placement.StoreLocator.Elsewhere;
import io.trunkline.broker.internal.placement.StoreLocator.Here;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.outcome.LinkError;

/** Gets the links whose address no store of this node has, and passes each to another node, the voters or first use. */
public record UnboundLinks(AllStores stores, FirstUse firstUse) implements Destination {
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The client hears how it has ended.
    public void attach(Attach request, Client client) {
        new StoreLocator(stores)
                .locate(request.address(), firstUse.refusal(request).isEmpty())
                .whenComplete((location, failure) -> {
                    if (failure != null) {
                        client.closed(LinkError.stopped("the broker is stopping"));
                    } else if (location instanceof Here here) {
                        firstUse.attach(request, client, here.done());
                    } else if (location instanceof Elsewhere elsewhere) {
                        stores.ownership().directory().carry(elsewhere.owner(), request, client);
                    } else {
                        stores.cluster().attach(request, client);
                    }
                });
    }
}
