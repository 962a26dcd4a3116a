package io.trunkline.cluster.internal.leader;

import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.link.HeapFootprint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Charges the answers that wait on one gateway's connection to the leader's budget. Any thread may call. */
final class AnswerMemory {
    private final MemoryBudget leaders;
    private final Map<Long, Long> bytesByCall = new HashMap<>();
    private boolean closed;

    AnswerMemory(MemoryBudget leaders) {
        this.leaders = leaders;
    }

    /** Returns what is to be sent for the answer, which is charged until it has been {@link #received}. */
    synchronized GatewayFrame.Answer hold(GatewayFrame.Answer answer, Optional<String> obstacle) {
        if (obstacle.isPresent()) {
            return new GatewayFrame.Answer(answer.call(), new byte[0], List.of(), obstacle.get(), false, false);
        }
        if (!closed) {
            List<Message> events = answer.messages();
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
