package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.peering.spi.frame.LinkFrame;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A link that only deletes its subscription. */
final class CarriedUnsubscribe extends OutgoingLink {
    private final CompletableFuture<Optional<LinkError>> refusal;

    CarriedUnsubscribe(Origin origin, CompletableFuture<Optional<LinkError>> refusal) {
        super(origin, error -> refusal.complete(Optional.of(error)));
        this.refusal = refusal;
    }

    @Override
    void attachClient() {}

    @Override
    LinkFrame.Open opening(boolean mayCreate, long formerStoreKey) {
        return new LinkFrame.Open(
                number, LinkFrame.Role.UNSUBSCRIBE, request, target, false, 0, null, new long[0], new long[0]);
    }

    @Override
    void receive(LinkFrame.OfLink frame) {
        check(frame instanceof LinkFrame.Synced, "it is no consumer's");
        end();
        refusal.complete(Optional.empty());
    }
}
