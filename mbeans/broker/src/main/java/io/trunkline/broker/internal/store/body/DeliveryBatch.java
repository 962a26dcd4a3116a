package io.trunkline.broker.internal.store.body;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Events that leave a store together. Those whose bodies are on disk alone are read back off the lane. */
public final class DeliveryBatch {
    private static final Message ABSENT = Message.parse(new byte[] {0, 0x53, 0x77, 0x40});

    private final List<Delivery> deliveries;
    private long bytes;
    private long lastGoneId;
    private long lowestId = Long.MAX_VALUE;
    private boolean whole = true;
    private @Nullable IdSet paged;
    /** Whether they wait for a commit. */
    public boolean fenced;

    public DeliveryBatch() {
        this(0);
    }

    public DeliveryBatch(int expectedCount) {
        deliveries = new ArrayList<>(expectedCount);
    }

    public void addNotice(long position, Message notice) {
        deliveries.add(new Delivery(position, 0, 0, 0, notice));
        bytes += notice.size();
    }

    public void add(EventSlot event, int deliveryCount, long nowMillis) {
        add(event, event.body(), deliveryCount, nowMillis);
    }

    /** Without a body, the event's own is read back. */
    public void add(EventSlot event, @Nullable Message body, int deliveryCount, long nowMillis) {
        long ttlMillis = event.expiresAtMillis() == 0 ? 0 : Math.max(1, event.expiresAtMillis() - nowMillis);
        deliveries.add(new Delivery(
                event.id(), event.storedAtMillis(), ttlMillis, deliveryCount, body == null ? ABSENT : body));
        bytes += body == null ? event.size() : body.size();
        whole &= body != null;
        if (body == null && event.isPaged()) {
            paged = paged == null ? new IdSet() : paged;
            paged.add(event.id());
        }
        lowestId = Math.min(lowestId, event.id());
    }

    public List<Delivery> deliveries() {
        return deliveries;
    }

    public int count() {
        return deliveries.size();
    }

    public long bytes() {
        return bytes;
    }

    public long lowestId() {
        return lowestId;
    }

    /** The last event that was left out, or 0. */
    public long lastGoneId() {
        return lastGoneId;
    }

    public boolean isWhole() {
        return whole;
    }

    /** The ids of those whose bodies must be read back: of paged events, or of the others. */
    long[] absentIds(boolean ofPaged) {
        return deliveries.stream()
                .filter(it -> it.message().equals(ABSENT))
                .mapToLong(Delivery::eventId)
                .filter(eventId -> ofPaged == (paged != null && paged.contains(eventId)))
                .toArray();
    }

    /** Puts in the bodies that were read back, and leaves out the events that have none. */
    void fill(LongFunction<@Nullable Message> read) {
        deliveries.replaceAll(it -> it.message().equals(ABSENT)
                ? new Delivery(
                        it.eventId(),
                        it.storedAtMillis(),
                        it.ttlMillis(),
                        it.deliveryCount(),
                        Objects.requireNonNullElse(read.apply(it.eventId()), ABSENT))
                : it);
        lastGoneId = deliveries.stream()
                .filter(it -> it.message().equals(ABSENT))
                .mapToLong(Delivery::eventId)
                .max()
                .orElse(0);
        deliveries.removeIf(it -> it.message().equals(ABSENT));
        bytes = deliveries.stream().mapToLong(it -> it.message().size()).sum();
        whole = true;
    }
}
