package io.trunkline.broker.internal.store.subscription;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.state.DeliveryWatermarks;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.state.SubscriptionState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.deadletter.DeadEventMover;
import io.trunkline.broker.internal.store.queue.BacklogSource;
import io.trunkline.broker.internal.store.queue.CompetingConsumers;
import io.trunkline.broker.internal.store.retention.HeldEvents;
import io.trunkline.broker.internal.store.retention.Retention;
import io.trunkline.broker.internal.store.runtime.DropLog;
import io.trunkline.broker.internal.store.runtime.FailoverGrace;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A channel's durable or shared subscription. Its consumers compete for its events as those of a queue do.
 *
 * <p>It begins where a plain subscriber would, or with live events if it has a selector. It takes in the events that
 * are addressed to any user who has consumed from it.
 */
public final class SharedSubscription implements BacklogSource {
    /** Whoever keeps a channel's subscriptions by name. */
    public interface Owner {
        /** Its last consumer has gone. The monotonic time is 0 unless one may come back. */
        void deserted(SharedSubscription subscription, long expectedUntilMillis);

        /** Deletes the subscription, or tells why it stays. */
        Optional<LinkError> end(Attach.SubscriptionName name);
    }

    final SubscriptionState stored;
    public final CompetingConsumers consumers;

    private final Owner owner;
    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final Retention retention;
    private final DeadEventMover deadEvents;
    private final DropLog drops;
    private final GivenUp givenUp;

    /** A transaction may still settle its events then, and its number may be another's. */
    private boolean ended;

    /** The consumers that were cut off from the leader, and the monotonic time until which they may come back. */
    private int expected;

    private long expectedUntilMillis;

    /** What it has given up. The channel keeps that until the dead-letter queue has a copy, even if the subscription ends. */
    private final class GivenUp implements DeadEventMover.Source {
        final HeldEvents held = new HeldEvents(state.events, retention::dropIfUnwanted);

        @Override
        public void erase(EventSlot event, Changes changes) {
            if (!ended) {
                state.subscriptions.erase(stored, event, changes);
            }
        }

        @Override
        public void accept(long eventId) {
            SharedSubscription.this.accept(eventId);
            held.letGo(eventId);
        }

        @Override
        public Optional<String> subscription() {
            return Optional.of(name().name());
        }
    }

    public SharedSubscription(
            Owner owner,
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            Retention retention,
            DeadEventMover deadEvents,
            DropLog drops,
            SubscriptionState stored,
            Function<BacklogSource, CompetingConsumers> consumersOf) {
        this.owner = owner;
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.retention = retention;
        this.deadEvents = deadEvents;
        this.drops = drops;
        this.stored = stored;
        consumers = consumersOf.apply(this);
        givenUp = new GivenUp();
    }

    Attach.SubscriptionName name() {
        return stored.settings().name();
    }

    @Override
    public @Nullable EventSlot after(long eventId) {
        return find(stored.pending.after(eventId));
    }

    @Override
    public @Nullable EventSlot find(long eventId) {
        return !ended && stored.pending.contains(eventId) ? state.events.find(eventId) : null;
    }

    @Override
    public long size() {
        return stored.pending.size();
    }

    @Override
    public DeliveryAttempts attempts(long eventId) {
        return stored.attempts(eventId);
    }

    @Override
    public DeliveryWatermarks watermarks() {
        return stored.watermarks;
    }

    @Override
    public boolean outlastsCrash(EventSlot event) {
        return event.isOnDisk() && state.subscriptions.isWritten(stored);
    }

    @Override
    public void setHeld(EventSlot event, boolean held) {
        if (held && !state.settings().keepsOnDemand()) {
            commits.apply(new StoreRecord.Consume(event.id(), event.id()));
        }
    }

    @Override
    public void accept(long eventId) {
        if (!ended) {
            commits.apply(new StoreRecord.Acknowledge(stored.number, eventId));
            retention.consumedBySubscription(eventId);
        }
    }

    @Override
    public void count(long eventId, DeliveryAttempts attempts) {
        commits.apply(new StoreRecord.CountFor(stored.number, eventId, attempts));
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
            expectedUntilMillis = turns.monotonicMillis() + FailoverGrace.RETURN_MILLIS;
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
        stored.pending.forEach(eventId -> drops.add(loss, givenUp.held.contains(eventId) ? 0 : 1));
        commits.apply(new StoreRecord.Unsubscribe(stored.number));
        stored.pending.forEach(retention::dropIfUnwanted);
    }
}
