package io.trunkline.router.internal.forwarding;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.link.UnsettledRing;
import io.trunkline.router.internal.neighbour.NeighbourOutput;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The messages that go to one neighbour. Each flow has a window of its own, so one that is stalled stops no other. */
final class OutgoingFlows {
    private static final int TURN_MESSAGES = 128;

    private final class Flow extends NeighbourOutput.Writer {
        final long id = ++lastId;
        final FlowKey key;
        final ArrayDeque<RoutedMessage> queued = new ArrayDeque<>();
        long queuedBytes;
        long unfreedBytes;

        Flow(FlowKey key) {
            this.key = key;
            byId.put(id, this);
        }

        @Override
        protected boolean hasWork() {
            return !queued.isEmpty() && unfreedBytes < FlowKey.WINDOW_BYTES;
        }

        @Override
        protected void write() {
            key.write(output.data(RecordType.FLOW).number(id));
            for (int turn = 0; turn < TURN_MESSAGES && hasWork() && output.hasRoom(); turn++) {
                RoutedMessage routed = queued.remove();
                output.message(RecordType.MESSAGE, routed.message()).number(routed.hops + 1L);
                output.body(routed.message());
                queuedBytes -= routed.cost();
                unfreedBytes += routed.cost();
                unsettled.add(routed);
                routed.left();
            }
        }
    }

    private final NeighbourOutput output;
    private final Map<FlowKey, Flow> byKey = new LinkedHashMap<>();
    private final Map<Long, Flow> byId = new HashMap<>();
    private final UnsettledRing<RoutedMessage> unsettled = new UnsettledRing<>();
    private long lastId;

    OutgoingFlows(NeighbourOutput output) {
        this.output = output;
    }

    void add(FlowKey key, RoutedMessage routed) {
        Flow flow = byKey.computeIfAbsent(key, Flow::new);
        flow.queued.add(routed);
        flow.queuedBytes += routed.cost();
        output.schedule(flow);
    }

    /** Whether one more message would go without waiting for the neighbour. */
    boolean hasWindow(FlowKey key) {
        Flow flow = byKey.get(key);
        return flow == null || flow.queuedBytes + flow.unfreedBytes < FlowKey.WINDOW_BYTES;
    }

    void freed(long id, long bytes) {
        Flow flow = byId.get(id);
        if (flow == null || bytes > flow.unfreedBytes) {
            throw new RouterProtocolException("more bytes are freed than flow " + id + " has sent");
        }
        flow.unfreedBytes -= bytes;
        output.schedule(flow);
        if (flow.unfreedBytes == 0 && flow.queued.isEmpty()) {
            byId.remove(id);
            byKey.remove(flow.key);
        }
    }

    void settled(Settlement run) {
        unsettled.take(run, (number, routed) -> routed.settle(run.outcome(), run.reason()));
    }

    int unsettled() {
        return unsettled.size();
    }

    /** What was sent is in doubt. Returns what was not. */
    List<RoutedMessage> lose() {
        unsettled.takeAll(
                (number, routed) -> routed.loseSight(DropCounters.Reason.CONNECTION_LOST, Outcome.INTERRUPTED));
        List<RoutedMessage> unsent = new ArrayList<>();
        for (Flow flow : byKey.values()) {
            unsent.addAll(flow.queued);
            flow.queued.clear();
        }
        return unsent;
    }
}
