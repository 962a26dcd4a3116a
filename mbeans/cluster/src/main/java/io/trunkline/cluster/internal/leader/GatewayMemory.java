package io.trunkline.cluster.internal.leader;

import io.trunkline.cluster.internal.protocol.FramePieces;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.protocol.HeapFootprint;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the leader sends to one gateway, measured against that node's memory budget. Any thread may call. */
final class GatewayMemory {
    /** Counts the events on their way to its subscribers, who get a quarter of its budget as they would from its own stores. */
    final MemoryBudget outgoing;

    private final MemoryBudget leaders;
    private final long largestEventBytes;
    /** The answers that wait on the connection, charged to the leader's budget. */
    private final Map<Long, Long> bytesByCall = new HashMap<>();

    private long staleBytes;
    private boolean closed;

    GatewayMemory(MemoryBudget leaders, long gatewayBytes) {
        this.leaders = leaders;
        outgoing = new MemoryBudget(gatewayBytes / 4);
        // More than its listeners admit, since a store adds to a message.
        largestEventBytes = gatewayBytes / 2;
    }

    /** Why the gateway's node could never hold one of these events, if it could not. */
    Optional<String> obstacleTo(List<Delivery> events) {
        for (Delivery event : events) {
            if (event.message().size() > largestEventBytes) {
                return Optional.of("event " + event.eventId() + " has "
                        + event.message().size() + " bytes, and only " + largestEventBytes
                        + " fit this node's memory; use another node, or give this one a larger heap");
            }
        }
        return Optional.empty();
    }

    /** See {@link GatewayFrame.Unwritten}. */
    synchronized void setStaleBytes(long bytes) {
        outgoing.charge(bytes - staleBytes);
        staleBytes = bytes;
    }

    /** Returns what is to be sent for the answer, which is charged until it has been {@link #received}. */
    synchronized GatewayFrame.Answer hold(GatewayFrame.Answer answer) {
        Optional<String> obstacle = obstacleTo(answer.events());
        if (obstacle.isPresent()) {
            return new GatewayFrame.Answer(answer.call(), new byte[0], List.of(), obstacle.get(), false, false);
        }
        if (!closed) {
            List<Message> events = FramePieces.messagesOf(answer.events());
            long bytes = answer.result().length + HeapFootprint.nominal(events) + HeapFootprint.padding(events);
            bytesByCall.merge(answer.call(), bytes, Long::sum);
            leaders.charge(bytes);
        }
        return answer;
    }

    synchronized void received(long call) {
        Optional.ofNullable(bytesByCall.remove(call)).ifPresent(bytes -> leaders.charge(-bytes));
    }

    synchronized void close() {
        closed = true;
        List.copyOf(bytesByCall.keySet()).forEach(this::received);
    }
}
