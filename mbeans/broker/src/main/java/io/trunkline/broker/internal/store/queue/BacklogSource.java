package io.trunkline.broker.internal.store.queue;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.state.DeliveryWatermarks;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.retention.Retention;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The events that one group of consumers shares: a queue's, or a subscription's part of a channel's. */
public interface BacklogSource {
    /** Its first event with a higher id. */
    @Nullable
    EventSlot after(long eventId);

    @Nullable
    EventSlot find(long eventId);

    long size();

    DeliveryAttempts attempts(long eventId);

    DeliveryWatermarks watermarks();

    /** Whether the event would still be in it after a crash. */
    boolean outlastsCrash(EventSlot event);

    /** A consumer has taken it, or has given it back. */
    void setHeld(EventSlot event, boolean held);

    void accept(long eventId);

    void count(long eventId, DeliveryAttempts attempts);

    void giveUp(long eventId, Loss loss, @Nullable String detail);

    /** With {@code mayReturn}, its node was cut off from the leader. */
    default void consumerLeft(boolean mayReturn) {}

    /** For a consumer that has detached. */
    default CompletableFuture<Optional<LinkError>> unsubscribe() {
        return CompletableFuture.completedFuture(Optional.empty());
    }

    /** All the events of a queue. */
    record OfQueue(StoreState state, CommitBatcher commits, Retention retention) implements BacklogSource {
        @Override
        public @Nullable EventSlot after(long eventId) {
            return state.events.after(eventId);
        }

        @Override
        public @Nullable EventSlot find(long eventId) {
            return state.events.find(eventId);
        }

        @Override
        public long size() {
            return state.events.size();
        }

        @Override
        public DeliveryAttempts attempts(long eventId) {
            return state.attempts(eventId);
        }

        @Override
        public DeliveryWatermarks watermarks() {
            return state.watermarks;
        }

        @Override
        public boolean outlastsCrash(EventSlot event) {
            return event.isOnDisk();
        }

        @Override
        public void setHeld(EventSlot event, boolean held) {
            event.setHeld(held);
        }

        @Override
        public void accept(long eventId) {
            commits.apply(new StoreRecord.Remove(eventId));
        }

        @Override
        public void count(long eventId, DeliveryAttempts attempts) {
            commits.apply(new StoreRecord.Count(eventId, attempts));
        }

        @Override
        public void giveUp(long eventId, Loss loss, @Nullable String detail) {
            retention.lose(eventId, loss, detail);
        }
    }
}
