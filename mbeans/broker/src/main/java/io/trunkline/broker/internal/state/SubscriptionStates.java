package io.trunkline.broker.internal.state;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.message.Message;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A channel's subscriptions. A durable one has an entry in the journal for each event on disk that it waits for. */
public final class SubscriptionStates {
    public static final int MOST = 10_000;

    /** Mostly the journal's index of its entry. */
    private static final int REFERENCE_BYTES = 20;

    private final EventLog events;
    private final StoreFormat format;
    private final boolean clustered;
    private final Map<Integer, SubscriptionState> byNumber = new LinkedHashMap<>();
    private final BitSet numbers = new BitSet();
    private long references;
    private int durables;

    SubscriptionStates(EventLog events, StoreFormat format, boolean clustered) {
        this.clustered = clustered;
        this.events = events;
        this.format = format;
    }

    public Collection<SubscriptionState> all() {
        return byNumber.values();
    }

    public SubscriptionState get(int number) {
        return requireNonNull(byNumber.get(number));
    }

    public int freeNumber() {
        return numbers.nextClearBit(0);
    }

    /** One that is not durable must still outlast a change of leader, as its consumers do. */
    public boolean isWritten(SubscriptionState subscription) {
        return clustered || subscription.isDurable();
    }

    boolean anyIsDurable() {
        return durables > 0;
    }

    /** Returns a new one, or the one of this number with other settings. */
    SubscriptionState define(int number, SubscriptionSettings settings) {
        durables += !numbers.get(number) && settings.name().durable() ? 1 : 0;
        numbers.set(number);
        SubscriptionState subscription = byNumber.computeIfAbsent(
                number, it -> new SubscriptionState(it, settings, new DeliveryWatermarks(format, it)));
        subscription.settings = settings;
        return subscription;
    }

    void delete(int number, Changes changes) {
        SubscriptionState subscription = requireNonNull(byNumber.remove(number));
        numbers.clear(number);
        subscription.pending.forEach(
                eventId -> requireNonNull(events.find(eventId)).addHolders(-1));
        references -= subscription.pending.size();
        durables -= subscription.isDurable() ? 1 : 0;
        if (isWritten(subscription)) {
            format.removeSubscription(number, changes);
            subscription.watermarks.erase(changes);
        }
    }

    List<SubscriptionState> wanting(Message message, String origin, Set<String> subjects) {
        if (byNumber.isEmpty()) {
            return List.of();
        }
        List<SubscriptionState> wanting = new ArrayList<>(all());
        wanting.removeIf(it -> !it.settings.wants(message, origin, subjects));
        return wanting;
    }

    void refer(SubscriptionState subscription, EventSlot event, Changes changes) {
        restore(subscription, event, DeliveryAttempts.NONE);
        write(subscription, event, changes);
    }

    void restore(SubscriptionState subscription, EventSlot event, DeliveryAttempts attempts) {
        subscription.pending.add(event.id());
        event.addHolders(1);
        references++;
        if (!attempts.equals(DeliveryAttempts.NONE)) {
            subscription.attempts.put(event.id(), attempts);
        }
    }

    void count(int number, long eventId, DeliveryAttempts attempts, Changes changes) {
        SubscriptionState subscription = get(number);
        if (subscription.pending.contains(eventId)) {
            subscription.attempts.put(eventId, attempts);
            write(subscription, requireNonNull(events.find(eventId)), changes);
        }
    }

    private void write(SubscriptionState subscription, EventSlot event, Changes changes) {
        if (isWritten(subscription) && event.isOnDisk()) {
            format.putReference(subscription.number, event.id(), subscription.attempts(event.id()), changes);
        }
    }

    void acknowledge(int number, long eventId, Changes changes) {
        Optional.ofNullable(events.find(eventId)).ifPresent(event -> release(get(number), event, changes));
    }

    /** The event is going. */
    void releaseAll(EventSlot event, Changes changes) {
        if (event.isWanted()) {
            all().forEach(subscription -> release(subscription, event, changes));
        }
    }

    private void release(SubscriptionState subscription, EventSlot event, Changes changes) {
        if (subscription.pending.remove(event.id())) {
            event.addHolders(-1);
            references--;
            if (!subscription.attempts.isEmpty()) {
                subscription.attempts.remove(event.id());
            }
            erase(subscription, event, changes);
        }
    }

    /** Adds the journal's part of an acknowledgement, for a batch of another store too. */
    public void erase(SubscriptionState subscription, EventSlot event, Changes changes) {
        if (isWritten(subscription) && event.isOnDisk()) {
            format.removeReference(subscription.number, event.id(), changes);
        }
    }

    long heapBytes() {
        return references * REFERENCE_BYTES;
    }
}
