package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Attempts;
import io.trunkline.broker.internal.state.Handed;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.state.SubscriptionState;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One subscription of a running channel: the stock of its consumers. */
final class Feed implements Stock {
    /** Whoever keeps a channel's subscriptions by name. */
    interface Owner {
        /** Its last consumer has gone. The monotonic time is 0 unless one may come back. */
        void deserted(Feed feed, long expectedUntilMillis);

        /** Deletes the subscription, or tells why it stays. */
        Optional<LinkError> end(Attach.SubscriptionName name);
    }

    final SubscriptionState subscription;
    final Consumers consumers;

    private final Owner owner;
    private final StoreState state;
    private final StoreTurns turns;
    private final Commits commits;
    private final Retention retention;
    private final DeadEvents deadEvents;
    private final DropLog drops;
    private final GivenUp givenUp;

    /** A transaction may still settle its events then, and its number may be another's. */
    private boolean ended;

    /** The consumers that were cut off from the leader, and the monotonic time until which they may come back. */
    private int expected;

    private long expectedUntilMillis;

    /** What it has given up. The channel keeps that until the dead event store has a copy, even if the subscription ends. */
    private final class GivenUp implements DeadEvents.Source {
        final HeldEvents held = new HeldEvents(state.events, retention::dropIfUnwanted);

        @Override
        public @Nullable Slot find(long eventId) {
            return state.events.find(eventId);
        }

        @Override
        public void erase(Slot event, Changes changes) {
            if (!ended) {
                state.subscriptions.erase(subscription, event, changes);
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

    Feed(
            Owner owner,
            StoreState state,
            StoreTurns turns,
            Commits commits,
            Retention retention,
            DeadEvents deadEvents,
            DropLog drops,
            SubscriptionState subscription,
            Function<Stock, Consumers> consumersOf) {
        this.owner = owner;
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.retention = retention;
        this.deadEvents = deadEvents;
        this.drops = drops;
        this.subscription = subscription;
        consumers = consumersOf.apply(this);
        givenUp = new GivenUp();
    }

    Attach.SubscriptionName name() {
        return subscription.settings().name();
    }

    @Override
    public @Nullable Slot after(long eventId) {
        return find(subscription.pending.after(eventId));
    }

    @Override
    public @Nullable Slot find(long eventId) {
        return !ended && subscription.pending.contains(eventId) ? state.events.find(eventId) : null;
    }

    @Override
    public long size() {
        return subscription.pending.size();
    }

    @Override
    public Attempts attempts(long eventId) {
        return subscription.attempts(eventId);
    }

    @Override
    public Handed handed() {
        return subscription.handed;
    }

    @Override
    public boolean outlastsCrash(Slot event) {
        return event.isOnDisk() && state.subscriptions.isWritten(subscription);
    }

    @Override
    public void setHeld(Slot event, boolean held) {
        if (held && !state.settings().keepsOnDemand()) {
            commits.apply(new StoreRecord.Consume(event.id(), event.id()));
        }
    }

    @Override
    public void accept(long eventId) {
        if (!ended) {
            commits.apply(new StoreRecord.Acknowledge(subscription.number, eventId));
            retention.consumedBySubscription(eventId);
        }
    }

    @Override
    public void count(long eventId, Attempts attempts) {
        commits.apply(new StoreRecord.CountFor(subscription.number, eventId, attempts));
    }

    @Override
    public void giveUp(long eventId, Loss loss, @Nullable String detail) {
        if (find(eventId) == null) {
            return;
        }
        if (retention.noteLoss(loss, true)) {
            givenUp.held.hold(eventId);
            deadEvents.add(givenUp, eventId, loss, detail);
        } else {
            accept(eventId);
        }
    }

    @Override
    public void consumerLeft(boolean mayReturn) {
        if (mayReturn) {
            expected = expectsAny() ? expected + 1 : 1;
            expectedUntilMillis = turns.monotonicMillis() + Succession.RETURN_MILLIS;
        }
        if (consumers.isEmpty()) {
            owner.deserted(this, expectsAny() ? expectedUntilMillis : 0);
        }
    }

    void consumerReturned() {
        expected = Math.max(0, expected - 1);
    }

    private boolean expectsAny() {
        return expected > 0 && turns.monotonicMillis() < expectedUntilMillis;
    }

    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe() {
        return commits.<Optional<LinkError>>change(() -> ended ? Optional.empty() : owner.end(name()))
                .exceptionally(failure -> Optional.of(LinkError.internal(StoreTurns.textOf(failure))));
    }

    void end() {
        ended = true;
        Loss loss = name().durable() ? Loss.REMOVED : Loss.NO_CONSUMER;
        subscription.pending.forEach(eventId -> drops.add(loss, givenUp.held.contains(eventId) ? 0 : 1));
        commits.apply(new StoreRecord.Unsubscribe(subscription.number));
        subscription.pending.forEach(retention::dropIfUnwanted);
    }
}
