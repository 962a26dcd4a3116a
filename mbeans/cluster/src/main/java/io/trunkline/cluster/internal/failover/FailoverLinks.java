package io.trunkline.cluster.internal.failover;

import io.trunkline.cluster.internal.protocol.ClusterRuntime;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;

/** A gateway's links and transactions, which it carries from one leader to the next. They belong to the gateway's lane. */
public final class FailoverLinks {

    private final LinkContext context;
    private final BiFunction<String, Attach.SubscriptionName, CompletableFuture<Optional<LinkError>>> unsubscribe;
    private final Map<Long, FailoverLink> links = new LinkedHashMap<>();
    private final Map<Long, FailoverTransaction> transactions = new HashMap<>();
    private final PublishQueues publishQueues = new PublishQueues();
    private long lastLink;

    /** {@code unsubscribe} asks the leader to end a subscription of a channel, and completes with why it stays. */
    public FailoverLinks(
            Uplink uplink,
            ClusterRuntime runtime,
            BooleanSupplier autoCreate,
            BiFunction<String, Attach.SubscriptionName, CompletableFuture<Optional<LinkError>>> unsubscribe) {
        context = new LinkContext(uplink, runtime, autoCreate);
        this.unsubscribe = unsubscribe;
    }

    public void attach(Attach request, Client client) {
        long number = ++lastLink;
        FailoverLink link = client instanceof Publisher publisher
                ? new FailoverPublisher(
                        context, number, request, publisher, links, this::partOf, publishQueues.join(request))
                : new FailoverSubscriber(
                        context, number, request, (Subscriber) client, links, this::partOf, unsubscribe);
        links.put(number, link);
        link.begin(context.uplink.isReady());
    }

    /** For the thread that uses the transaction. */
    private FailoverTransaction partOf(Transaction whole) {
        return whole.remoteParts()
                .partFor(
                        this,
                        "clustered stores",
                        FailoverTransaction.class,
                        () -> new FailoverTransaction(context, transactions));
    }

    public void take(GatewayFrame.OfLink frame) {
        Optional.ofNullable(links.get(frame.link())).ifPresent(link -> link.take(frame));
    }

    public void take(GatewayFrame.Ended ended) {
        Optional.ofNullable(transactions.remove(ended.transaction())).ifPresent(it -> it.ended(ended.outcome()));
    }

    public void take(GatewayFrame.SendLimits limits) {
        publishQueues.limit(limits);
    }

    /** Tells a new leader what the subscribers still hold. */
    public void connected() {
        context.addStaleBytes(0);
    }

    /** Asks a new leader what became of the commits that are in doubt. */
    public void resumeTransactions() {
        List.copyOf(transactions.values()).forEach(FailoverTransaction::resume);
    }

    public void open() {
        List.copyOf(links.values()).forEach(FailoverLink::open);
    }

    /** The connection to the leader has ended. */
    public void cut() {
        List.copyOf(transactions.values()).forEach(FailoverTransaction::cut);
        List.copyOf(links.values()).forEach(FailoverLink::cut);
    }

    /** Gives up what has waited too long for a leader. */
    public void expire() {
        List.copyOf(transactions.values()).forEach(FailoverTransaction::expire);
        List.copyOf(links.values()).forEach(FailoverLink::expire);
    }

    public void close(LinkError error) {
        List.copyOf(links.values()).forEach(link -> link.close(error));
    }
}
