package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.RouterTarget;
import io.trunkline.peering.spi.link.LinkHandle;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The links and transactions on one lane. Only the methods that begin a link may be called off that lane. */
final class LaneLinks {
    private static final System.Logger LOG = System.getLogger(LaneLinks.class.getName());
    private static final long COMMIT_PATIENCE_MILLIS = 60_000;

    private final LinkContext context;
    private final Map<Long, OutgoingLink> links = new LinkedHashMap<>();
    private final Map<Long, CarriedTransaction> transactions = new HashMap<>();
    private final PublishQueues publishQueues;
    private boolean resumed;
    private boolean open;
    private @Nullable LinkError closed;

    LaneLinks(LinkContext context) {
        this.context = context;
        publishQueues = new PublishQueues(context.memory);
    }

    void execute(Runnable step) {
        context.execute(step);
    }

    LinkHandle attach(long number, Attach request, @Nullable RouterTarget target, Client client) {
        return begin(
                number,
                request,
                target,
                origin -> client instanceof Publisher publisher
                        ? new CarriedPublisher(origin, publisher, this::partOf, publishQueues.join(request))
                        : new CarriedSubscriber(origin, (Subscriber) client, this::partOf));
    }

    CompletableFuture<Optional<LinkError>> unsubscribe(long number, Attach request, @Nullable RouterTarget target) {
        var refusal = new CompletableFuture<Optional<LinkError>>();
        begin(number, request, target, origin -> new CarriedUnsubscribe(origin, refusal));
        return refusal;
    }

    private LinkHandle begin(
            long number,
            Attach request,
            @Nullable RouterTarget target,
            Function<OutgoingLink.Origin, OutgoingLink> make) {
        var handle = new LinkHandle(
                error -> execute(() -> Optional.ofNullable(links.get(number)).ifPresent(link -> link.abort(error))));
        execute(() -> {
            OutgoingLink link = make.apply(
                    new OutgoingLink.Origin(context, number, request, target, handle, () -> links.remove(number)));
            links.put(number, link);
            if (closed == null) {
                link.begin(open);
            } else {
                link.close(closed);
            }
        });
        return handle;
    }

    /** For the thread that uses the transaction. */
    private CarriedTransaction partOf(Transaction whole) {
        return whole.remoteParts()
                .partFor(
                        this,
                        context.peer.stores(),
                        CarriedTransaction.class,
                        () -> new CarriedTransaction(context, transactions));
    }

    void take(PeerConnection from, LinkFrame.Reply frame) {
        if (!from.equals(context.connection)) {
            return;
        }
        try {
            if (frame instanceof LinkFrame.Ended ended) {
                Optional.ofNullable(transactions.remove(ended.transaction()))
                        .ifPresent(it -> it.ended(ended.outcome()));
            } else if (frame instanceof LinkFrame.OfLink ofLink && links.containsKey(ofLink.link())) {
                links.get(ofLink.link()).take(ofLink);
            }
        } catch (RuntimeException e) {
            LOG.log(
                    Level.WARNING,
                    "Closed the connection to " + context.peer.name() + " after a frame that could not be taken",
                    e);
            context.connection = null;
            from.close();
        }
    }

    void connected(PeerConnection connection) {
        context.connection = connection;
    }

    void resumeTransactions() {
        resumed = true;
        List.copyOf(transactions.values()).forEach(CarriedTransaction::resume);
    }

    void open() {
        open = true;
        List.copyOf(links.values()).forEach(OutgoingLink::open);
    }

    void cut() {
        context.connection = null;
        resumed = false;
        open = false;
        List.copyOf(transactions.values()).forEach(CarriedTransaction::cut);
        List.copyOf(links.values()).forEach(OutgoingLink::cut);
    }

    void expire() {
        LinkPeer.Failover failover = context.failover;
        if (failover != null && !open) {
            if (!resumed && failover.cutOffMillis() > COMMIT_PATIENCE_MILLIS) {
                List.copyOf(transactions.values()).forEach(it -> it.giveUp(failover.unavailable()));
            }
            List.copyOf(links.values()).forEach(link -> link.expire(failover));
        }
    }

    void close(LinkError error) {
        closed = error;
        context.connection = null;
        List.copyOf(transactions.values()).forEach(CarriedTransaction::cut);
        List.copyOf(links.values()).forEach(link -> link.close(error));
        List.copyOf(transactions.values()).forEach(it -> it.giveUp(error.description()));
    }
}
