package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.wire.Decoder;
import io.trunkline.router.internal.wire.LinkRequest;
import io.trunkline.router.internal.wire.Op;
import io.trunkline.router.internal.wire.Violation;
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
final class Tunnels {
    /** What a near end hears from the far one. */
    interface Near {
        void attached();

        void close(LinkError error);
    }

    private static final int MOST_LINKS = 100_000;

    private final Peer peer;
    private final Map<Long, Near> near = new LinkedHashMap<>();
    private final Map<Long, FarEnd> far = new LinkedHashMap<>();

    Tunnels(Peer peer) {
        this.peer = peer;
    }

    void open(LinkRequest request, Client client) {
        var tunnel = new Tunnel(peer, peer.core.nextSerial());
        tunnel.send(Op.ATTACH, request::write);
        CoreLink end = client instanceof Subscriber subscriber
                ? new NearSubscriber(tunnel, request, subscriber)
                : new NearPublisher(tunnel, request, (Publisher) client);
        near.put(tunnel.id, (Near) end);
        end.enlist();
        peer.core.linkRoutes.loads().add(end, request.target());
    }

    void forgetNear(Tunnel tunnel) {
        near.remove(tunnel.id);
    }

    void forgetFar(Tunnel tunnel) {
        far.remove(tunnel.id);
    }

    /** A record for a link that has just ended at this end is read and dropped. */
    void read(Op op, long id, Decoder in) {
        switch (op) {
            case ATTACH -> accept(new Tunnel(peer, id), LinkRequest.read(in));
            case SEND -> peer.bodies.read(in, (size, message) -> send(id, message));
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
            case ATTACHED -> with(near, id, Near.class, Near::attached);
            case CREDIT -> with(near, id, NearPublisher.class, in.count(), NearPublisher::credit);
            case OUTCOME -> with(near, id, NearPublisher.class, in.settlement(), NearPublisher::outcome);
            case RECEIPT -> with(near, id, NearPublisher.class, in.receipt(), NearPublisher::receipt);
            case SYNCED -> with(near, id, NearSubscriber.class, in.writeOutcome(), NearSubscriber::synced);
            case DELIVER -> deliver(id, in);
            case DRAINED -> with(near, id, NearSubscriber.class, in.number(), NearSubscriber::drained);
            case CLOSED -> with(near, id, Near.class, in.error(), Near::close);
            default -> throw new Violation(op + " is no record of a link");
        }
    }

    private void send(long id, @Nullable Message message) {
        if (!far.containsKey(id)) {
            peer.core.drops.add(Drops.Reason.LINK_ENDED, "a link from " + peer.router(), 1);
        }
        with(far, id, FarPublisher.class, end -> end.send(message));
    }

    private void deliver(long id, Decoder in) {
        long eventId = in.number() - 1;
        long storedAtMillis = in.number();
        long ttlMillis = in.number();
        int count = in.count();
        peer.bodies.read(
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
            throw new Violation("link " + id + " got a record that is for links of the other direction");
        }
    }

    private void accept(Tunnel tunnel, LinkRequest request) {
        if (far.containsKey(tunnel.id)) {
            throw new Violation("link " + tunnel.id + " is attached twice");
        }
        Core core = peer.core;
        if (far.size() >= MOST_LINKS || core.memory.isSpent()) {
            LinkError full = LinkError.overLimit("router " + core.id + " has no room for another routed link");
            peer.outbox.control(Op.CLOSED).number(tunnel.id).error(full);
            return;
        }
        FarEnd end = request.subscriber() ? new FarSubscriber(tunnel, request) : new FarPublisher(tunnel, request);
        far.put(tunnel.id, end);
        end.enlist();
        if (!end.isPassing()) {
            core.linkRoutes.loads().add(end, core.id);
        }
        core.linkState.flush();
        core.resolver.arrived(request, end.client());
    }

    void lose(String reason) {
        LinkError error = LinkError.stopped("the link's way led through router " + peer.router() + ", which router "
                + peer.core.id + " has lost: " + reason);
        List.copyOf(near.values()).forEach(end -> end.close(error));
        List.copyOf(far.values()).forEach(end -> end.close(error));
    }

    static LinkError noMemory(Core core) {
        return LinkError.overLimit("router " + core.id + " has no memory for a message of this link");
    }
}
