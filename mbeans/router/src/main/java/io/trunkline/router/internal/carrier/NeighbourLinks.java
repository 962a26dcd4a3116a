package io.trunkline.router.internal.carrier;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.RouterTarget;
import io.trunkline.peering.spi.incoming.LinkHost;
import io.trunkline.peering.spi.incoming.LinkServer;
import io.trunkline.peering.spi.incoming.ServedLinks;
import io.trunkline.peering.spi.link.LinkHandle;
import io.trunkline.peering.spi.outgoing.CarriedLinks;
import io.trunkline.peering.spi.outgoing.LinkPeer;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.neighbour.LinkStream;
import io.trunkline.router.internal.neighbour.NeighbourConnection;
import io.trunkline.router.internal.neighbour.ProtocolSession;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The carried links on one connection, in both directions. */
final class NeighbourLinks implements ProtocolSession, LinkPeer, LinkHost {
    private static final int MOST_LINKS = 100_000;

    /** Takes, on the core, a link that the neighbour has carried here. */
    interface Arrivals {
        void arrived(String neighbour, RouterTarget target, Attach request, Client client, LinkHandle handle);
    }

    final CarriedLinks outgoing;

    private final String router;
    private final LinkStream stream;
    private final CoreLinkContext context;
    private final Supplier<Transaction> transactions;
    private final Arrivals arrivals;
    private final Runnable onLost;
    private final ServedLinks incoming;
    private volatile boolean lost;

    NeighbourLinks(
            NeighbourConnection connection,
            CoreLinkContext context,
            LinkServer server,
            Supplier<Transaction> transactions,
            Arrivals arrivals,
            Runnable onLost) {
        this.context = context;
        this.transactions = transactions;
        this.arrivals = arrivals;
        this.onLost = onLost;
        router = connection.router();
        stream = connection.linkStream();
        Executor lane = stream::execute;
        // Without failover, links wait for nothing and so need no clock.
        outgoing = new CarriedLinks(this, List.of(lane), context.memory().budget(), () -> 0, new Random(0));
        incoming = server.serve(stream, lane, this);
        outgoing.connected(stream, () -> {});
        outgoing.open();
        lane.execute(() -> stream.start(this::take));
    }

    private void take(LinkFrame frame) {
        if (frame instanceof LinkFrame.Reply reply) {
            outgoing.take(stream, reply);
        } else {
            incoming.take(frame);
        }
    }

    @Override
    public void attach(LinkFrame.Open open, Client client, LinkHandle handle) {
        RouterTarget target = open.target();
        String address = open.request().address();
        if (target == null || open.numbering() != null || open.holding().length + open.returned().length > 0) {
            throw new IllegalArgumentException("link " + open.link() + " is not one that routers carry");
        }
        if (address.isEmpty() || address.length() > AddressSyntax.LONGEST_ADDRESS + 1) {
            throw new IllegalArgumentException("an address has " + address.length() + " characters");
        }
        if (incoming.size() > MOST_LINKS || context.memory().budget().isSpent()) {
            client.closed(LinkError.overLimit("router " + context.routerId() + " has no room for another routed link"));
        } else {
            context.actions()
                    .submit(
                            CoreActions.Group.LINKS,
                            () -> arrivals.arrived(router, target, open.request(), client, handle));
        }
    }

    @Override
    public Transaction begin() {
        return transactions.get();
    }

    @Override
    public CompletableFuture<WriteOutcome> commit(long number, @Nullable Transaction work) {
        return work != null
                ? work.commit()
                : CompletableFuture.completedFuture(WriteOutcome.refused(
                        LinkError.stopped("router " + context.routerId() + " has none of its work")));
    }

    @Override
    public String transactionMemoryAdvice() {
        return "the memory of node " + context.routerId()
                + " at present; commit more often, or give that node a larger heap";
    }

    @Override
    public void dropped(int messages) {
        dropped("a link from " + router, messages);
    }

    @Override
    public void dropped(String address, int messages) {
        if (messages > 0) {
            context.drops()
                    .add(
                            lost ? DropCounters.Reason.CONNECTION_LOST : DropCounters.Reason.LINK_ENDED,
                            address,
                            messages);
        }
    }

    @Override
    public String name() {
        return "router " + router;
    }

    @Override
    public String stores() {
        return "the stores on or behind node " + router;
    }

    @Override
    public String heapAdvice() {
        return "router " + router + "; give it a larger heap";
    }

    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe(Attach request, @Nullable RouterTarget target) {
        return outgoing.unsubscribe(request, target);
    }

    @Override
    public void read(RecordType type, RecordDecoder in) {
        throw new RouterProtocolException("a link's frame is among other records");
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void lost(String reason) {
        lost = true;
        onLost.run();
        outgoing.close(LinkError.stopped("the link's way led through router " + router + ", which router "
                + context.routerId() + " has lost: " + reason));
        stream.execute(incoming::close);
    }
}
