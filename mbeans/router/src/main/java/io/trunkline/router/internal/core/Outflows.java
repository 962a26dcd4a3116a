package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.router.internal.wire.Op;
import io.trunkline.router.internal.wire.Violation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The parcels that go to one neighbour. Each flow has a window of its own, so one that is stalled stops no other. */
final class Outflows {
    private static final int TURN_PARCELS = 128;

    private final class Flow extends Outbox.Writer {
        final long id = ++lastId;
        final FlowKey key;
        final ArrayDeque<Parcel> queued = new ArrayDeque<>();
        long queuedBytes;
        long unfreedBytes;

        Flow(FlowKey key) {
            this.key = key;
            byId.put(id, this);
        }

        @Override
        boolean hasWork() {
            return !queued.isEmpty() && unfreedBytes < FlowKey.WINDOW_BYTES;
        }

        @Override
        void write() {
            key.write(outbox.data(Op.FLOW).number(id));
            for (int turn = 0; turn < TURN_PARCELS && hasWork() && outbox.hasRoom(); turn++) {
                Parcel parcel = queued.remove();
                outbox.message(Op.PARCEL, parcel.message()).number(parcel.hops + 1L);
                outbox.body(parcel.message());
                queuedBytes -= parcel.cost();
                unfreedBytes += parcel.cost();
                unsettled.add(parcel);
                parcel.left();
            }
        }
    }

    private final Outbox outbox;
    private final Map<FlowKey, Flow> byKey = new LinkedHashMap<>();
    private final Map<Long, Flow> byId = new HashMap<>();
    private final Unsettled<Parcel> unsettled = new Unsettled<>();
    private long lastId;

    Outflows(Outbox outbox) {
        this.outbox = outbox;
    }

    void add(FlowKey key, Parcel parcel) {
        Flow flow = byKey.computeIfAbsent(key, Flow::new);
        flow.queued.add(parcel);
        flow.queuedBytes += parcel.cost();
        outbox.schedule(flow);
    }

    /** Whether one more parcel would go without waiting for the neighbour. */
    boolean hasWindow(FlowKey key) {
        Flow flow = byKey.get(key);
        return flow == null || flow.queuedBytes + flow.unfreedBytes < FlowKey.WINDOW_BYTES;
    }

    void freed(long id, long bytes) {
        Flow flow = byId.get(id);
        if (flow == null || bytes > flow.unfreedBytes) {
            throw new Violation("more bytes are freed than flow " + id + " has sent");
        }
        flow.unfreedBytes -= bytes;
        outbox.schedule(flow);
        if (flow.unfreedBytes == 0 && flow.queued.isEmpty()) {
            byId.remove(id);
            byKey.remove(flow.key);
        }
    }

    void settled(Settlement run) {
        unsettled.take(run, (number, parcel) -> parcel.settle(run.outcome(), run.reason()));
    }

    int unsettled() {
        return unsettled.size();
    }

    /** What was sent is in doubt. Returns what was not. */
    List<Parcel> lose() {
        unsettled.takeAll((number, parcel) -> parcel.loseSight(Drops.Reason.CONNECTION_LOST, Outcome.INTERRUPTED));
        List<Parcel> unsent = new ArrayList<>();
        for (Flow flow : byKey.values()) {
            unsent.addAll(flow.queued);
            flow.queued.clear();
        }
        return unsent;
    }
}
