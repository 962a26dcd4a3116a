package io.trunkline.router.internal;

import io.trunkline.messaging.internal.link.Attach;
import io.trunkline.messaging.internal.link.Client;
import io.trunkline.messaging.internal.link.Destination;
import io.trunkline.messaging.internal.link.LinkError;
import io.trunkline.messaging.internal.link.Subscriber;
import org.jspecify.annotations.Nullable;

/** A piece of work for the core thread. It never blocks. */
public interface RouterAction {
    void applyTo(AddressTable addresses);

    /** Passes a new link to what its address stands for. */
    record Resolve(Attach request, Client client) implements RouterAction {
        @Override
        public void applyTo(AddressTable addresses) {
            Attach plain;
            try {
                plain = AddressOptions.apply(request, client instanceof Subscriber);
            } catch (IllegalArgumentException e) {
                client.closed(LinkError.invalid(String.valueOf(e.getMessage())));
                return;
            }
            addresses
                    .resolve(plain.address())
                    .ifPresentOrElse(
                            destination -> destination.attach(plain, client),
                            () -> client.closed(LinkError.notFound(
                                    "nothing has the address '" + plain.address() + "', and no broker is running")));
        }
    }

    /** Gives a store its address. */
    record Bind(String name, Destination store) implements RouterAction {
        @Override
        public void applyTo(AddressTable addresses) {
            addresses.bind(name, store);
        }
    }

    /** Frees an address. */
    record Unbind(String name) implements RouterAction {
        @Override
        public void applyTo(AddressTable addresses) {
            addresses.unbind(name);
        }
    }

    /** Says who gets the addresses that nothing has. */
    record SetFallback(@Nullable Destination fallback) implements RouterAction {
        @Override
        public void applyTo(AddressTable addresses) {
            addresses.setFallback(fallback);
        }
    }
}
