package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Attempts;
import io.trunkline.broker.internal.state.Handed;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.SubscriptionState;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One subscription of a running channel: the stock of its consumers. */
final class Feed implements Stock {
    final SubscriptionState state;
    final Consumers consumers;

    private final Store store;
    private final GivenUp givenUp;

    /** A transaction may still settle its events then, and its number may be another's. */
    private boolean ended;

    /** The consumers that were cut off from the leader, and the monotonic time until which they may come back. */
    private int expected;

    private long expectedUntilMillis;

    /** What it has given up. The channel keeps that until the dead event store has a copy, even if the subscription ends. */
    private final class GivenUp implements DeadEvents.Source {
        final HeldEvents held = new HeldEvents(store.state.events, eventId -> store.retention.dropIfUnwanted(eventId));

        @Override
        public @Nullable Slot find(long eventId) {
            return store.state.events.find(eventId);
        }

        @Override
        public void erase(Slot event, Changes changes) {
            if (!ended) {
                store.state.subscriptions.erase(state, event, changes);
            }
        }

        @Override
        public void accept(long eventId) {
            Feed.this.accept(eventId);
            held.letGo(eventId);
        }

        @Override
        public Optional<String> subscription() {
            return Optional.of(name().name());
        }
    }

    Feed(Store store, SubscriptionState state) {
        this.store = store;
        this.state = state;
        consumers = new Consumers(store, this);
        givenUp = new GivenUp();
    }

    Attach.SubscriptionName name() {
        return state.settings().name();
    }

    @Override
    public @Nullable Slot after(long eventId) {
        return find(state.pending.after(eventId));
    }

    @Override
    public @Nullable Slot find(long eventId) {
        return !ended && state.pending.contains(eventId) ? store.state.events.find(eventId) : null;
    }

    @Override
    public long size() {
        return state.pending.size();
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
        return event.isOnDisk() && store.state.subscriptions.isWritten(state);
    }

    @Override
    public void setHeld(Slot event, boolean held) {
        if (held && !store.settings().keepsOnDemand()) {
            store.commits.apply(new StoreRecord.Consume(event.id(), event.id()));
        }
    }

    @Override
    public void accept(long eventId) {
        if (!ended) {
            store.commits.apply(new StoreRecord.Acknowledge(state.number, eventId));
            store.retention.consumedBySubscription(eventId);
        }
    }

    @Override
    public void count(long eventId, Attempts attempts) {
        store.commits.apply(new StoreRecord.CountFor(state.number, eventId, attempts));
    }

    @Override
    public void giveUp(long eventId, Loss loss, @Nullable String detail) {
        if (find(eventId) == null) {
            return;
        }
        if (store.retention.noteLoss(loss, true)) {
            givenUp.held.hold(eventId);
            store.deadEvents.add(givenUp, eventId, loss, detail);
        } else {
            accept(eventId);
        }
    }

    @Override
    public void consumerLeft(boolean mayReturn) {
        if (mayReturn) {
            expected = expectsAny() ? expected + 1 : 1;
            expectedUntilMillis = store.monotonicMillis() + Succession.RETURN_MILLIS;
        }
        if (consumers.isEmpty()) {
            store.feeds.deserted(this, expectsAny() ? expectedUntilMillis : 0);
        }
    }

    void consumerReturned() {
        expected = Math.max(0, expected - 1);
    }

    private boolean expectsAny() {
        return expected > 0 && store.monotonicMillis() < expectedUntilMillis;
    }

    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe() {
        return store.<Optional<LinkError>>change(() -> ended ? Optional.empty() : store.feeds.end(name()))
                .exceptionally(failure -> Optional.of(LinkError.internal(Bodies.textOf(failure))));
    }

    void end() {
        ended = true;
        Loss loss = name().durable() ? Loss.REMOVED : Loss.NO_CONSUMER;
        state.pending.forEach(eventId -> store.drops.add(loss, givenUp.held.contains(eventId) ? 0 : 1));
        store.commits.apply(new StoreRecord.Unsubscribe(state.number));
        state.pending.forEach(store.retention::dropIfUnwanted);
    }
}
