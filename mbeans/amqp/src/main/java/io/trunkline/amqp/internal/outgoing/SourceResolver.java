package io.trunkline.amqp.internal.outgoing;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.link.AmqpLink;
import io.trunkline.amqp.internal.link.DynamicNodes;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Right;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.jspecify.annotations.Nullable;

/** Finds the destination of a consumer's link, and deletes its subscription when the client closes the link. */
public final class SourceResolver {
    /**
     * The same for all of a connection.
     *
     * @param releaseDetachedConsumers ends the connection's detached links that still hold a subscription's deliveries
     */
    public record Context(
            SourceReader sources,
            DynamicNodes dynamicNodes,
            Consumer<Attach.SubscriptionName> releaseDetachedConsumers) {}

    final Source answer = new Source();

    private final Context context;
    private final AmqpLink link;
    private final Subscriber subscriber;
    private final Deque<Attach> untried = new ArrayDeque<>(2);

    private TerminusDurability durability = TerminusDurability.UNSETTLED_STATE;
    private @Nullable Attach asked;

    /** The client's attach, if it has no source. */
    private org.apache.qpid.protonj2.types.transport.@Nullable Attach sourceless;

    /** What to say if no request is granted. A lack of rights comes before a store of the other kind. */
    private @Nullable LinkError refusal;

    private @Nullable CompletableFuture<Optional<LinkError>> unsubscribed;

    /** The link and the subscriber are the two sides of one consumer, towards the client and towards the destination. */
    SourceResolver(Context context, AmqpLink link, Subscriber subscriber) {
        this.context = context;
        this.link = link;
        this.subscriber = subscriber;
    }

    /** Returns the step that connects the link. */
    Runnable prepare(org.apache.qpid.protonj2.types.transport.Attach request) throws RefusalException {
        Source source = request.getSource();
        if (source == null) {
            sourceless = request;
            Optional<String> dynamic = context.dynamicNodes().addressOf(link.name);
            untried.add(
                    dynamic.isPresent()
                            ? Attach.to(dynamic.get(), Attach.Wants.ANY, link.client.caller())
                            : context.sources().resume(request.getName(), request.getDesiredCapabilities(), answer));
            return this::tryNext;
        }
        durability = source.getDurable();
        List<Attach> requests = context.sources().read(source, request.getName(), answer);
        if (!source.isDynamic()) {
            untried.addAll(requests);
            return this::tryNext;
        }
        var lifetime = DynamicNodes.Lifetime.of(source.getDynamicNodeProperties());
        answer.setDynamic(true).setDynamicNodeProperties(lifetime.properties());
        Attach first = requests.get(0);
        return () -> link.createNode(first.wants(), lifetime, address -> {
            untried.add(first.withAddress(address));
            tryNext();
        });
    }

    private void tryNext() {
        while (!untried.isEmpty()) {
            Attach request = untried.remove();
            Right needed = request.has(Attach.Option.BROWSE) ? Right.PEEK : Right.SUBSCRIBE;
            Optional<LinkError> denied = link.resolve(request, needed, subscriber);
            if (denied.isEmpty()) {
                asked = request;
                return;
            }
            refusal = denied.get();
        }
        link.close(requireNonNull(refusal));
    }

    /** Tells the broker where a durable subscription is. {@link #granted} is due when this has ended, however it has. */
    CompletableFuture<Void> recordName(Subscriber.Outlet outlet) {
        Attach request = requireNonNull(asked);
        Attach.SubscriptionName name = subscription();
        return context.sources()
                .broker()
                .get()
                .filter(broker -> name != null && name.durable())
                .map(broker -> broker.subscribed(
                        request.withAddress(Termini.withoutOptions(request.address())), outlet.isOnOtherNode()))
                .orElse(CompletableFuture.completedFuture(null));
    }

    private void forgetName(Attach.SubscriptionName name) {
        context.sources().broker().get().ifPresent(broker -> broker.unsubscribed(name));
    }

    /** The address space has said yes. */
    void granted(Subscriber.Outlet outlet) {
        SourceReader.describe(requireNonNull(asked), durability, answer);
        if (link.isEnded()) {
            outlet.detach(link.endCause(), 0);
            if (unsubscribed != null) {
                link.writeAttach();
                relay(outlet.unsubscribe(), unsubscribed);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure is passed on.
    private static <T> void relay(CompletableFuture<T> from, CompletableFuture<T> to) {
        from.whenComplete((value, failure) -> {
            if (failure == null) {
                to.complete(value);
            } else {
                to.completeExceptionally(failure);
            }
        });
    }

    /** The address space has said no. */
    void refused(LinkError error) {
        // The broker remembered a subscription on another node, which has been deleted there.
        boolean outdated = asked != null && asked.has(Attach.Option.RESUMED) && error.isDeleted();
        if (outdated) {
            forgetName(requireNonNull(subscription()));
        }
        asked = null;
        if (unsubscribed != null) {
            unsubscribed.complete(Optional.of(error));
        } else if (!link.isEnded() && outdated) {
            try {
                prepare(requireNonNull(sourceless)).run();
            } catch (RefusalException e) {
                link.close(e.error());
            }
        } else if (!link.isEnded() && error.condition().equals("amqp:not-found")) {
            refusal = refusal == null ? error : refusal;
            tryNext();
        } else {
            link.close(error);
        }
    }

    Attach.@Nullable SubscriptionName subscription() {
        Attach.Membership membership = asked == null ? null : asked.subscription();
        return membership == null ? null : membership.name();
    }

    /** After the detach. Null if there is no durable subscription. The outlet is null while the attach is on its way. */
    @Nullable
    CompletableFuture<Optional<LinkError>> unsubscribe(Subscriber.@Nullable Outlet outlet) {
        Attach.SubscriptionName name = subscription();
        if (name == null || !name.durable()) {
            return null;
        }
        context.releaseDetachedConsumers().accept(name);
        unsubscribed = outlet == null ? new CompletableFuture<>() : outlet.unsubscribe();
        return unsubscribed.thenApply(refusal -> {
            if (refusal.isEmpty()) {
                forgetName(name);
            }
            return refusal;
        });
    }
}
