package io.trunkline.broker.internal.store.channel;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.deadletter.DeadEventMover;
import io.trunkline.broker.internal.store.delivery.DelayedEvents;
import io.trunkline.broker.internal.store.delivery.DeliveryLink;
import io.trunkline.broker.internal.store.delivery.FailedBatch;
import io.trunkline.broker.internal.store.delivery.SuspectIsolation;
import io.trunkline.broker.internal.store.retention.HeldEvents;
import io.trunkline.broker.internal.store.retention.Retention;
import io.trunkline.broker.internal.store.runtime.DropLog;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The events that a plain subscriber of a channel is to get out of turn: those that it gave back, and those with a delay. */
public final class Redeliveries implements DeadEventMover.Source {
    private final StoreState state;
    private final StoreTurns turns;
    private final Retention retention;
    private final DeadEventMover deadEvents;
    private final DropLog drops;
    private final DeliveryLink link;
    private final SuspectIsolation isolation = new SuspectIsolation();
    private final NavigableSet<Long> due = new TreeSet<>();

    /** Those that are with the subscriber again, or that it has settled in an open transaction. */
    private final NavigableSet<Long> out = new TreeSet<>();

    private final Map<Long, DeliveryAttempts> attempts = new HashMap<>();

    /** By the wall clock. */
    private final DelayedEvents postponed = new DelayedEvents();

    /** By the monotonic clock. */
    private final DelayedEvents backingOff = new DelayedEvents();

    /** Those that the channel keeps for the subscriber, although it has read past them. */
    private final HeldEvents held;

    /** Those that are held until the dead-letter queue has a copy. */
    private final HeldEvents dying;

    private boolean closed;

    public Redeliveries(
            StoreState state,
            StoreTurns turns,
            Retention retention,
            DeadEventMover deadEvents,
            DropLog drops,
            DeliveryLink link) {
        this.state = state;
        this.turns = turns;
        this.retention = retention;
        this.deadEvents = deadEvents;
        this.drops = drops;
        this.link = link;
        held = new HeldEvents(state.events, retention::dropIfUnwanted);
        dying = new HeldEvents(state.events, retention::dropIfUnwanted);
    }

    DeliveryAttempts attempts(long eventId) {
        return attempts.isEmpty() ? DeliveryAttempts.NONE : attempts.getOrDefault(eventId, DeliveryAttempts.NONE);
    }

    /** The subscriber gave it back, or waited for it, under an earlier leader. */
    void resume(long eventId) {
        EventSlot event = state.events.find(eventId);
        if (event != null && event.deliverAtMillis() > turns.nowMillis()) {
            postpone(event);
            return;
        }
        held.hold(eventId);
        attempts.put(eventId, DeliveryAttempts.NONE.interrupted());
        due.add(eventId);
    }

    void postpone(EventSlot event) {
        postponed.add(event.id(), event.deliverAtMillis());
        held.hold(event.id());
    }

    void enlisted(long eventId) {
        isolation.settled(turns.monotonicMillis());
        out.add(eventId);
    }

    void settled(long eventId, Outcome outcome, @Nullable String reason) {
        isolation.settled(turns.monotonicMillis());
        switch (outcome) {
            case ACCEPTED, RELEASED_FOR_OTHERS, FAILED_FOR_OTHERS -> forget(eventId);
            case REJECTED -> giveUp(eventId, Loss.REJECTED, reason);
            case RELEASED, INTERRUPTED, FAILED ->
                putBack(eventId, attempts(eventId).after(outcome), 0);
        }
    }

    void takeBack(long eventId, FailedBatch batch) {
        isolation.rolledBack();
        batch.retry(eventId, attempts(eventId), state.settings(), this::putBack);
    }

    private void putBack(long eventId, DeliveryAttempts after, long extraDelayMillis) {
        DeliveryAttempts before = attempts(eventId);
        if (after.exhausts(before, state.settings())) {
            giveUp(eventId, Loss.DELIVERY_LIMIT, null);
            return;
        }
        if (closed) {
            return;
        }
        out.remove(eventId);
        attempts.put(eventId, after);
        long delayMillis = after.delayMillis(before, state.settings()) + extraDelayMillis;
        if (delayMillis == 0) {
            due.add(eventId);
        } else {
            backingOff.add(eventId, turns.monotonicMillis() + delayMillis);
            held.hold(eventId);
        }
    }

    private void giveUp(long eventId, Loss loss, @Nullable String detail) {
        if (state.events.find(eventId) != null && retention.noteLoss(loss, true)) {
            dying.hold(eventId);
            deadEvents.add(this, eventId, loss, detail);
        }
        forget(eventId);
    }

    /** The subscriber is done with it. */
    void forget(long eventId) {
        if (!attempts.isEmpty() || !out.isEmpty() || !due.isEmpty()) {
            attempts.remove(eventId);
            out.remove(eventId);
            due.remove(eventId);
        }
        held.letGo(eventId);
    }

    /** The oldest whose time has come, or {@link IdSet#NONE}. */
    long next() {
        for (long eventId; (eventId = postponed.pollDue(turns.nowMillis())) != IdSet.NONE; ) {
            due.add(eventId);
        }
        for (long eventId; (eventId = backingOff.pollDue(turns.monotonicMillis())) != IdSet.NONE; ) {
            due.add(eventId);
        }
        return due.isEmpty() ? IdSet.NONE : due.first();
    }

    boolean mustWait(long eventId) {
        return isolation.mustWait(attempts(eventId), link, turns.monotonicMillis());
    }

    /** Whether events in turn must wait, since the subscriber holds a suspect. */
    boolean mustWaitForNew() {
        return !out.isEmpty() && attempts(out.first()).isSuspect() && mustWait(IdSet.NONE);
    }

    void taken(long eventId) {
        due.remove(eventId);
        out.add(eventId);
        isolation.took(attempts(eventId), turns.monotonicMillis());
    }

    /** The subscriber begins again from the first stored event. */
    void restart() {
        List.copyOf(due).forEach(this::forget);
    }

    /** Forgets what has been removed from the store. */
    void prune() {
        postponed.prune(state.events);
        held.prune();
    }

    long oldestNeeded() {
        return Math.min(due.isEmpty() ? Long.MAX_VALUE : due.first(), out.isEmpty() ? Long.MAX_VALUE : out.first());
    }

    int waiting() {
        return due.size() + postponed.size() + backingOff.size();
    }

    void close() {
        closed = true;
        held.forEach(this::abandon);
    }

    private void abandon(long eventId) {
        boolean unconsumed = state.events.find(eventId) != null && !state.wasConsumed(eventId);
        held.letGo(eventId);
        drops.add(Loss.NO_CONSUMER, unconsumed && state.events.find(eventId) == null ? 1 : 0);
    }

    @Override
    public void accept(long eventId) {
        dying.letGo(eventId);
    }
}
