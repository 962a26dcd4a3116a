package io.trunkline.router.internal.forwarding;

import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.link.CoreLinkContext;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.neighbour.NeighbourConnection;
import io.trunkline.router.internal.neighbour.ProtocolSession;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.topology.Routes;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;

/** The routed messages on one connection. It sends each that comes in onwards, or hands it to its address here. */
public final class ForwardingSession implements ProtocolSession {
    private final String self;
    private final NeighbourConnection connection;
    private final AddressTable addresses;
    private final MessageForwarder forwarder;
    private final LinkState linkState;
    private final OutgoingFlows outgoing;
    private final IncomingFlows incoming;

    public ForwardingSession(
            NeighbourConnection connection,
            AddressTable addresses,
            MessageForwarder forwarder,
            LinkState linkState,
            CoreLinkContext context) {
        this.connection = connection;
        this.addresses = addresses;
        this.forwarder = forwarder;
        this.linkState = linkState;
        outgoing = new OutgoingFlows(connection.output());
        incoming = new IncomingFlows(
                connection.output(), context.flushes(), context.memory(), context.drops(), this::route);
        forwarder.add(connection, outgoing);
        self = context.routerId();
    }

    @Override
    public void read(RecordType type, RecordDecoder in) {
        switch (type) {
            case FLOW -> select(in.number(), FlowKey.read(in));
            case MESSAGE -> {
                int hops = in.upTo(Routes.MOST_HOPS, "the hop count");
                connection.bodyReader().read(in, (size, message) -> incoming.receive(hops, size, message));
            }
            case FREED -> outgoing.freed(in.number(), in.number());
            case SETTLED -> outgoing.settled(in.settlement());
            default -> throw new RouterProtocolException(type + " is no record of a routed message");
        }
    }

    private void select(long flow, FlowKey key) {
        // An update just before may be what makes these messages' way known.
        linkState.flush();
        incoming.select(flow, key);
    }

    private void route(RoutedMessage routed, FlowKey key) {
        boolean multicast = key.treatment() == Treatment.MULTICAST;
        if (!multicast && forwarder.anycast(routed, key.anchor())) {
            return;
        }
        RoutedAddress address = addresses.find(key.address());
        if (address == null || (multicast && !linkState.routes().comesBy(key.anchor(), connection.router()))) {
            routed.drop(address == null ? DropCounters.Reason.NO_CONSUMER : DropCounters.Reason.NO_ROUTE);
        } else if (multicast) {
            address.multicast(routed, key.anchor());
        } else {
            address.anycast(routed, key.anchor().equals(self));
        }
    }

    @Override
    public void lost(String reason) {
        forwarder.remove(connection);
        addresses.takeBack(outgoing.lose(), DropCounters.Reason.CONNECTION_LOST);
    }
}
