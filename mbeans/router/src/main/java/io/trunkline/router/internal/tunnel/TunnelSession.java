package io.trunkline.router.internal.tunnel;

import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.link.CoreLink;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.neighbour.NeighbourConnection;
import io.trunkline.router.internal.neighbour.ProtocolSession;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The whole links that cross one connection. At its near end a link is a destination to its client; at its far end it
 * is a client itself, of a store, an outside broker or the next hop's near end.
 */
final class TunnelSession implements ProtocolSession {
    private static final int MOST_LINKS = 100_000;

    private final NeighbourConnection connection;
    private final CoreLinkContext context;
    private final TunnelCounts loads;
    private final BiConsumer<TunnelRequest, Client> arrivals;
    private final Runnable onLost;
    private final Map<Long, NearEnd> near = new LinkedHashMap<>();
    private final Map<Long, FarEnd> far = new LinkedHashMap<>();

    TunnelSession(
            NeighbourConnection connection,
            CoreLinkContext context,
            TunnelCounts loads,
            BiConsumer<TunnelRequest, Client> arrivals,
            Runnable onLost) {
        this.connection = connection;
        this.context = context;
        this.loads = loads;
        this.arrivals = arrivals;
        this.onLost = onLost;
    }

    void open(TunnelRequest request, Client client) {
        var tunnel = new Tunnel(connection, context.serials().getAsLong(), ended -> forget(near, ended));
        tunnel.send(RecordType.ATTACH, request::write);
        CoreLink end = client instanceof Subscriber subscriber
                ? new NearSubscriber(context, tunnel, request, subscriber)
                : new NearPublisher(context, tunnel, request, (Publisher) client);
        near.put(tunnel.id, (NearEnd) end);
        end.enlist();
        loads.add(tunnel, request.target());
    }

    private void forget(Map<Long, ?> ends, Tunnel tunnel) {
        ends.remove(tunnel.id);
        loads.remove(tunnel);
    }

    /** A record for a link that has just ended at this end is read and dropped. */
    @Override
    public void read(RecordType type, RecordDecoder in) {
        long id = in.number();
        switch (type) {
            case ATTACH -> accept(new Tunnel(connection, id, ended -> forget(far, ended)), TunnelRequest.read(in));
            case SEND -> connection.bodyReader().read(in, (size, message) -> send(id, message));
            case LINK_FLOW -> {
                long limit = in.number();
                boolean drain = in.flag();
                with(far, id, FarSubscriber.class, end -> end.flow(limit, drain));
            }
            case WRITTEN -> with(far, id, FarSubscriber.class, in.number(), FarSubscriber::written);
            case CONSUMED -> with(far, id, FarSubscriber.class, in.settlement(), FarSubscriber::consumed);
            case DETACH -> {
                EndCause cause = in.endCause();
                long firstUnsent = in.number();
                with(far, id, FarEnd.class, end -> end.leave(cause, firstUnsent));
            }
            case SYNC -> with(far, id, FarSubscriber.class, FarSubscriber::sync);
            case ATTACHED -> with(near, id, NearEnd.class, NearEnd::attached);
            case CREDIT -> with(near, id, NearPublisher.class, in.count(), NearPublisher::credit);
            case OUTCOME -> with(near, id, NearPublisher.class, in.settlement(), NearPublisher::outcome);
            case RECEIPT -> with(near, id, NearPublisher.class, in.receipt(), NearPublisher::receipt);
            case SYNCED -> with(near, id, NearSubscriber.class, in.writeOutcome(), NearSubscriber::synced);
            case DELIVER -> deliver(id, in);
            case DRAINED -> with(near, id, NearSubscriber.class, in.number(), NearSubscriber::drained);
            case CLOSED -> with(near, id, NearEnd.class, in.error(), NearEnd::close);
            default -> throw new RouterProtocolException(type + " is no record of a link");
        }
    }

    private void send(long id, @Nullable Message message) {
        if (!far.containsKey(id)) {
            context.drops().add(DropCounters.Reason.LINK_ENDED, "a link from " + connection.router(), 1);
        }
        with(far, id, FarPublisher.class, end -> end.send(message));
    }

    private void deliver(long id, RecordDecoder in) {
        long eventId = in.number() - 1;
        long storedAtMillis = in.number();
        long ttlMillis = in.number();
        int count = in.count();
        connection
                .bodyReader()
                .read(
                        in,
                        (size, message) -> with(
                                near,
                                id,
                                NearSubscriber.class,
                                end -> end.deliver(
                                        message == null
                                                ? null
                                                : new Delivery(eventId, storedAtMillis, ttlMillis, count, message))));
    }

    private static <T, V> void with(Map<Long, ?> ends, long id, Class<T> kind, V value, BiConsumer<T, V> action) {
        with(ends, id, kind, end -> action.accept(end, value));
    }

    private static <T> void with(Map<Long, ?> ends, long id, Class<T> kind, Consumer<T> action) {
        Object end = ends.get(id);
        if (kind.isInstance(end)) {
            action.accept(kind.cast(end));
        } else if (end != null) {
            throw new RouterProtocolException("link " + id + " got a record that is for links of the other direction");
        }
    }

    private void accept(Tunnel tunnel, TunnelRequest request) {
        if (far.containsKey(tunnel.id)) {
            throw new RouterProtocolException("link " + tunnel.id + " is attached twice");
        }
        if (far.size() >= MOST_LINKS || context.memory().budget().isSpent()) {
            LinkError full =
                    LinkError.overLimit("router " + context.routerId() + " has no room for another routed link");
            connection.output().control(RecordType.CLOSED).number(tunnel.id).error(full);
            return;
        }
        FarEnd end = request.subscriber()
                ? new FarSubscriber(context, tunnel, request)
                : new FarPublisher(context, tunnel, request);
        far.put(tunnel.id, end);
        end.enlist();
        if (!end.isPassing()) {
            loads.add(tunnel, context.routerId());
        }
        arrivals.accept(request, end.client());
    }

    @Override
    public void lost(String reason) {
        onLost.run();
        LinkError error = LinkError.stopped("the link's way led through router " + connection.router()
                + ", which router " + context.routerId() + " has lost: " + reason);
        List.copyOf(near.values()).forEach(end -> end.close(error));
        List.copyOf(far.values()).forEach(end -> end.close(error));
    }
}
