package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Attempts;
import io.trunkline.broker.internal.state.Handed;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The events that one group of consumers shares: a queue's, or a subscription's part of a channel's. */
interface Stock {
    /** Its first event with a higher id. */
    @Nullable
    Slot after(long eventId);

    @Nullable
    Slot find(long eventId);

    long size();

    Attempts attempts(long eventId);

    Handed handed();

    /** Whether the event would still be in it after a crash. */
    boolean outlastsCrash(Slot event);

    /** A consumer has taken it, or has given it back. */
    void setHeld(Slot event, boolean held);

    void accept(long eventId);

    void count(long eventId, Attempts attempts);

    void giveUp(long eventId, Loss loss, @Nullable String detail);

    /** With {@code mayReturn}, its node was cut off from the leader. */
    default void consumerLeft(boolean mayReturn) {}

    /** For a consumer that has detached. */
    default CompletableFuture<Optional<LinkError>> unsubscribe() {
        return CompletableFuture.completedFuture(Optional.empty());
    }

    /** All the events of a queue. */
    record OfQueue(StoreState state, Commits commits, Retention retention) implements Stock {
        @Override
        public @Nullable Slot after(long eventId) {
            return state.events.after(eventId);
        }

        @Override
        public @Nullable Slot find(long eventId) {
            return state.events.find(eventId);
        }

        @Override
        public long size() {
            return state.events.size();
        }

        @Override
        public Attempts attempts(long eventId) {
            return state.attempts(eventId);
        }

        @Override
        public Handed handed() {
            return state.handed;
        }

        @Override
        public boolean outlastsCrash(Slot event) {
            return event.isOnDisk();
        }

        @Override
        public void setHeld(Slot event, boolean held) {
            event.setHeld(held);
        }

        @Override
        public void accept(long eventId) {
            commits.apply(new StoreRecord.Remove(eventId));
        }

        @Override
        public void count(long eventId, Attempts attempts) {
            commits.apply(new StoreRecord.Count(eventId, attempts));
        }

        @Override
        public void giveUp(long eventId, Loss loss, @Nullable String detail) {
            retention.lose(eventId, loss, detail);
        }
    }
}
