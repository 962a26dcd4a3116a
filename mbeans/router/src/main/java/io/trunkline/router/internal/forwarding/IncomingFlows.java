package io.trunkline.router.internal.forwarding;

import io.trunkline.messaging.spi.link.Settlements;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.BatchedPart;
import io.trunkline.router.internal.batch.FlushQueue;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.neighbour.NeighbourOutput;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The messages that come from one neighbour, which hears when each has left this router's memory, and its outcome. */
final class IncomingFlows extends BatchedPart {
    /** A flow may hold this much even when memory is nearly spent. */
    private static final int ASSURED_BYTES = 64 << 10;

    private final class Flow implements RoutedMessage.Origin {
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
        public BatchMemory memory() {
            return memory;
        }

        @Override
        public DropCounters drops() {
            return drops;
        }

        @Override
        public void freed(int bytes) {
            if (freedBytes == 0) {
                freeing.add(this);
            }
            freedBytes += bytes;
            heldBytes -= bytes;
            memory.charge(-bytes);
            touch();
        }

        @Override
        public void settled(long number, Outcome outcome, @Nullable String reason) {
            outcomes.add(number, 1, outcome, reason);
            touch();
        }
    }

    private final NeighbourOutput output;
    private final BatchMemory memory;
    private final DropCounters drops;
    private final BiConsumer<RoutedMessage, FlowKey> receiver;

    /** Those that hold bytes. */
    private final Map<Long, Flow> holding = new HashMap<>();

    private final List<Flow> freeing = new ArrayList<>();
    private final Settlements outcomes = new Settlements();
    private @Nullable Flow current;
    private long received;

    IncomingFlows(
            NeighbourOutput output,
            FlushQueue flushes,
            BatchMemory memory,
            DropCounters drops,
            BiConsumer<RoutedMessage, FlowKey> receiver) {
        super(flushes);
        this.output = output;
        this.memory = memory;
        this.drops = drops;
        this.receiver = receiver;
    }

    void select(long id, FlowKey key) {
        Flow known = holding.get(id);
        if (known != null && !known.key.equals(key)) {
            throw new RouterProtocolException("flow " + id + " has changed its address");
        }
        current = known == null ? new Flow(id, key) : known;
    }

    /** Without a message, there was no memory for one of this size. */
    void receive(int hops, int size, @Nullable Message message) {
        Flow flow = current;
        if (flow == null || flow.heldBytes >= FlowKey.WINDOW_BYTES) {
            throw new RouterProtocolException("a message has no flow, or is beyond its flow's window");
        }
        boolean fits = fits(flow, size);
        if (flow.heldBytes == 0) {
            holding.put(flow.id, flow);
        }
        int cost = size + BatchMemory.MESSAGE_OVERHEAD_BYTES;
        flow.heldBytes += cost;
        memory.charge(cost);
        long number = received++;
        if (message == null || !fits) {
            drops.add(DropCounters.Reason.NO_MEMORY, flow.address(), 1);
            flow.freed(cost);
            flow.settled(number, Outcome.RELEASED, null);
        } else {
            receiver.accept(new RoutedMessage(flow, number, flow.key.treatment(), hops, message), flow.key);
        }
    }

    private boolean fits(Flow flow, int size) {
        MemoryBudget budget = memory.budget();
        long free = budget.limitBytes() - budget.usedBytes();
        return free > size && (flow.heldBytes < ASSURED_BYTES || free > budget.limitBytes() / 8);
    }

    @Override
    protected void flush() {
        for (Flow flow : freeing) {
            output.control(RecordType.FREED).number(flow.id).number(flow.freedBytes);
            flow.freedBytes = 0;
            if (flow.heldBytes == 0) {
                holding.remove(flow.id, flow);
            }
        }
        freeing.clear();
        outcomes.take().forEach(run -> output.control(RecordType.SETTLED).settlement(run));
    }
}
