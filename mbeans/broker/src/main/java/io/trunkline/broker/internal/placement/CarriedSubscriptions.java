package io.trunkline.broker.internal.placement;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.trunkline.broker.internal.catalog.SubscriptionNames;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Right;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Lets a name mean one durable subscription for this node's clients, even if their links are carried to other nodes. It
 * goes by its records and never searches, because two nodes may have separate subscriptions of one name. No method
 * blocks.
 *
 * <p>When a name moves to another channel, the earlier subscription is deleted. If that fails, because it has consumers
 * or its node refuses or is away, it stays and a warning names it. The attach is answered once the name is on disk and
 * the deletion is done, or after 10 s. The name of a subscription that is not durable is unique only on its channel's
 * node.
 */
public record CarriedSubscriptions(CarriedSubscriptionRecords records, SubscriptionNames names, Routing router) {
    private static final System.Logger LOG = System.getLogger(CarriedSubscriptions.class.getName());
    private static final int PATIENCE_SECONDS = 10;

    /**
     * Records where the name now leads, and deletes what it meant before. The new subscription is safe from that in two
     * ways: its consumer is attached meanwhile, and a remembered request replaces nothing.
     *
     * @param here the local or clustered subscription of this name
     */
    CompletableFuture<Void> granted(Attach request, boolean onOtherNode, Optional<Attach> here) {
        SubscriptionSettings settings = SubscriptionSettings.of(request);
        Optional<Attach> carried = records.find(settings.name(), request.caller());
        List<CompletableFuture<?>> steps = new ArrayList<>();
        steps.add(onOtherNode ? records.put(request.address(), settings) : records.remove(settings.name()));
        // A request from the records asks for no other topic.
        if (onOtherNode && here.isPresent() && !request.has(Attach.Option.RESUMED)) {
            steps.add(warnIfItStays(here.get(), names.vacateBothSides(request)));
        }
        carried.filter(earlier -> !earlier.address().equals(request.address()))
                .ifPresent(earlier -> steps.add(warnIfItStays(earlier, delete(earlier))));
        return CompletableFuture.allOf(steps.toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    private CompletableFuture<Optional<LinkError>> delete(Attach earlier) {
        Optional<LinkError> refusal =
                router.runtime().guard().rules().refusal(earlier.caller(), Right.SUBSCRIBE, earlier.address());
        if (refusal.isPresent()) {
            return completedFuture(refusal);
        }
        var deletion = new Deletion(new CompletableFuture<>());
        router.attach(earlier, deletion);
        return deletion.result();
    }

    private static CompletableFuture<?> warnIfItStays(Attach earlier, CompletableFuture<Optional<LinkError>> deletion) {
        return deletion.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                .handle((refusal, failure) ->
                        failure == null ? refusal.map(LinkError::description) : Optional.of(failure.toString()))
                .thenAccept(problem -> problem.ifPresent(reason -> LOG.log(
                        Level.WARNING,
                        () -> SubscriptionSettings.of(earlier).label()
                                + " has moved to another channel, and the one of '"
                                + earlier.address() + "' was not deleted: " + reason + ". It goes on keeping events;"
                                + " delete it with 'trunkline channel unsubscribe' on that channel's node")));
    }

    /** A consumer that gives no credit, and only deletes its subscription. */
    private record Deletion(CompletableFuture<Optional<LinkError>> result) implements Subscriber {
        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // A failure is passed on.
        public void attached(Outlet outlet) {
            outlet.detach(EndCause.CLIENT_REQUEST, 0);
            // After the timeout the client has gone on, and may have come back to this very subscription.
            if (!result.isDone()) {
                outlet.unsubscribe()
                        .exceptionally(failure -> Optional.of(LinkError.internal(failure.toString())))
                        .thenAccept(result::complete);
            }
        }

        @Override
        public void closed(LinkError error) {
            result.complete(error.isDeleted() ? Optional.empty() : Optional.of(error));
        }

        @Override
        public void deliver(List<Delivery> deliveries) {}

        @Override
        public void drained(long limit) {}
    }
}
