package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.wire.Op;
import io.trunkline.router.internal.wire.Violation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parcels that come from one neighbour, which hears when each has left this router's memory, and its outcome. */
final class Inflows extends Batched {
    /** A flow may hold this much even when memory is nearly spent. */
    private static final int ASSURED_BYTES = 64 << 10;

    private final class Flow implements Parcel.Origin {
        final long id;
        final FlowKey key;
        long heldBytes;
        long freedBytes;

        Flow(long id, FlowKey key) {
            this.id = id;
            this.key = key;
        }

        @Override
        public String address() {
            return key.address();
        }

        @Override
        public Core core() {
            return core;
        }

        @Override
        public void freed(int bytes) {
            if (freedBytes == 0) {
                freeing.add(this);
            }
            freedBytes += bytes;
            heldBytes -= bytes;
            core.charge(-bytes);
            touch();
        }

        @Override
        public void settled(long number, Outcome outcome, @Nullable String reason) {
            outcomes.add(number, 1, outcome, reason);
            touch();
        }
    }

    private final Peer peer;

    /** Those that hold bytes. */
    private final Map<Long, Flow> holding = new HashMap<>();

    private final List<Flow> freeing = new ArrayList<>();
    private final Settlements outcomes = new Settlements();
    private @Nullable Flow current;
    private long received;

    Inflows(Peer peer) {
        super(peer.core);
        this.peer = peer;
    }

    void select(long id, FlowKey key) {
        Flow known = holding.get(id);
        if (known != null && !known.key.equals(key)) {
            throw new Violation("flow " + id + " has changed its address");
        }
        current = known == null ? new Flow(id, key) : known;
    }

    /** Without a message, there was no memory for one of this size. */
    void receive(int hops, int size, @Nullable Message message) {
        Flow flow = current;
        if (flow == null || flow.heldBytes >= FlowKey.WINDOW_BYTES) {
            throw new Violation("a parcel has no flow, or is beyond its flow's window");
        }
        boolean fits = fits(flow, size);
        if (flow.heldBytes == 0) {
            holding.put(flow.id, flow);
        }
        int cost = size + Parcel.OVERHEAD_BYTES;
        flow.heldBytes += cost;
        core.charge(cost);
        long number = received++;
        if (message == null || !fits) {
            core.drops.add(Drops.Reason.NO_MEMORY, flow.address(), 1);
            flow.freed(cost);
            flow.settled(number, Outcome.RELEASED, null);
        } else {
            route(new Parcel(flow, number, flow.key.treatment(), hops, message), flow.key);
        }
    }

    private boolean fits(Flow flow, int size) {
        long free = core.memory.limitBytes() - core.memory.usedBytes();
        return free > size && (flow.heldBytes < ASSURED_BYTES || free > core.memory.limitBytes() / 8);
    }

    private void route(Parcel parcel, FlowKey key) {
        boolean multicast = key.treatment() == Treatment.MULTICAST;
        if (!multicast && core.peers.forward(parcel, core.routes().nextHop(key.anchor()), key.anchor())) {
            return;
        }
        Address address = core.addresses.find(key.address());
        if (address == null || (multicast && !core.routes().comesBy(key.anchor(), peer.router()))) {
            parcel.drop(address == null ? Drops.Reason.NO_CONSUMER : Drops.Reason.NO_ROUTE);
        } else if (multicast) {
            address.multicast(parcel, key.anchor());
        } else {
            address.anycast(parcel, key.anchor().equals(core.id));
        }
    }

    @Override
    void flush() {
        for (Flow flow : freeing) {
            peer.outbox.control(Op.FREED).number(flow.id).number(flow.freedBytes);
            flow.freedBytes = 0;
            if (flow.heldBytes == 0) {
                holding.remove(flow.id, flow);
            }
        }
        freeing.clear();
        outcomes.take().forEach(run -> peer.outbox.control(Op.SETTLED).settlement(run));
    }
}
