package io.trunkline.broker.internal.store.channel;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.IdOrder;
import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.delivery.DeliveryFilter;
import io.trunkline.broker.internal.store.delivery.DeliveryLink;
import io.trunkline.broker.internal.store.delivery.DeliveryLinks;
import io.trunkline.broker.internal.store.delivery.FailedBatch;
import io.trunkline.broker.internal.store.keys.DeltaCursor;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.security.spi.Caller;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One subscriber of a channel, or browser of a queue: a position in the store, and what it is yet to get out of turn. */
final class ChannelReader implements DeliveryLink.EventSource, DeltaCursor.Position {
    /** Whoever gives a store's readers their turns. */
    interface Owner {
        /** The id after which a subscriber begins. */
        long startOf(StartPosition start);

        void wake(ChannelReader reader);

        /** With {@code mayReturn}, its node was cut off from the leader. */
        void remove(ChannelReader reader, boolean mayReturn);
    }

    final DeliveryLink link;
    final Caller caller;
    final boolean conflates;
    final @Nullable DeltaCursor cursor;
    private long position;

    private final Owner owner;
    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final Subscriber subscriber;
    private final EventLog events;
    private final DeliveryFilter filter;
    private final IdOrder following;

    private final Redeliveries redeliveries;

    /** What its own container has published, if it is not to get that. */
    private final IdSet own = new IdSet();

    /** It gets the events that were replaced later than this. */
    private long attachedAtId;

    private long notedThrough;
    private boolean ended;
    private long neededAtEnd;

    ChannelReader(
            Owner owner,
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            DeliveryLinks links,
            Function<DeliveryLink, Redeliveries> redeliveriesOf,
            Attach request,
            Subscriber subscriber) {
        this.owner = owner;
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.subscriber = subscriber;
        events = state.events;
        caller = request.caller();
        conflates = request.has(Attach.Option.CONFLATE);
        link = links.open(request, subscriber, this);
        filter = links.filter(link, request, state::attempts);
        following = eventId ->
                Optional.ofNullable(committedAfter(eventId)).map(EventSlot::id).orElse(IdSet.NONE);
        position = owner.startOf(request.start());
        redeliveries = redeliveriesOf.apply(link);
        attachedAtId = commits.committedId();
        boolean follows = request.has(Attach.Option.DELTA) || request.has(Attach.Option.MARKER);
        cursor = follows ? new DeltaCursor(state, commits, link, this, request) : null;
        for (long eventId : subscriber.holding()) {
            link.adopt(eventId);
        }
        if (!state.settings().isQueue()) {
            // One beyond its position comes in its turn.
            Arrays.stream(subscriber.returned())
                    .filter(eventId -> eventId <= position)
                    .forEach(redeliveries::resume);
        }
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public void wake() {
        if (!ended) {
            owner.wake(this);
        }
    }

    @Override
    public DeliveryAttempts attempts(long eventId) {
        return redeliveries.attempts(eventId);
    }

    @Override
    public void enlisted(long eventId) {
        if (eventId > 0) {
            redeliveries.enlisted(eventId);
        }
    }

    @Override
    public void settled(long eventId, Outcome outcome, @Nullable String reason) {
        if (state.settings().isQueue()) {
            redeliveries.forget(eventId);
        } else if (eventId > 0) {
            redeliveries.settled(eventId, outcome, reason);
        } else if (outcome.returnsToSameLink()) {
            requireNonNull(cursor).noticeReturned();
        }
    }

    @Override
    public void takeBack(long eventId, FailedBatch batch) {
        if (eventId < 0 || ended || state.settings().isQueue()) {
            settled(eventId, Outcome.RELEASED, null);
        } else {
            redeliveries.takeBack(eventId, batch);
        }
    }

    @Override
    public void vanished(long lastEventId) {
        if (cursor != null) {
            cursor.missed(lastEventId, state.lastGoneReplacer());
        }
    }

    @Override
    public void ended(long[] delivered, long[] unsent, EndCause cause, boolean mayReturn) {
        ended = true;
        neededAtEnd = LongStream.concat(Arrays.stream(delivered), Arrays.stream(unsent))
                .map(Math::abs)
                .reduce(oldestNeeded(), Math::min);
        owner.remove(this, mayReturn);
    }

    /** It has ended, and is not expected back. */
    void release() {
        redeliveries.close();
    }

    void skipOwn(long eventId) {
        own.add(eventId);
    }

    @Override
    public void moveTo(long eventId) {
        position = eventId;
    }

    @Override
    public void restart() {
        noteConsumed();
        position = 0;
        notedThrough = 0;
        attachedAtId = state.lastId();
        redeliveries.restart();
    }

    /** Returns whether it has had everything that it can have now. */
    boolean dispatch() {
        for (long eventId; link.hasRoom() && (eventId = redeliveries.next()) != IdSet.NONE; ) {
            if (redeliveries.mustWait(eventId)) {
                return true;
            }
            if (!repeat(eventId)) {
                return false;
            }
        }
        if (redeliveries.mustWaitForNew()) {
            return true;
        }
        notedThrough = position;
        boolean dry = dispatchFromPosition();
        noteConsumed();
        return dry;
    }

    /** Returns false if there is no memory for it now. An outdated value would undo a newer one that it has had. */
    private boolean repeat(long eventId) {
        EventSlot event = events.find(eventId);
        long successorId =
                event != null && (conflates || event.isReplaced()) ? state.keys.outdatedBy(event) : IdSet.NONE;
        if (event == null || isGone(event) || (successorId != IdSet.NONE && successorId <= position)) {
            redeliveries.forget(eventId);
        } else if (link.take(event, null, redeliveries.attempts(eventId).deliveries())) {
            redeliveries.taken(eventId);
            commits.apply(new StoreRecord.Consume(eventId, eventId));
        } else {
            return false;
        }
        return true;
    }

    private @Nullable EventSlot committedAfter(long eventId) {
        long through = commits.committedId();
        EventSlot event = eventId < through ? events.after(eventId) : null;
        return event == null || event.id() > through ? null : event;
    }

    private boolean dispatchFromPosition() {
        while (link.hasRoom()) {
            EventSlot event = committedAfter(position);
            DeltaCursor.Step step = cursor == null ? DeltaCursor.Step.NOTHING : cursor.precede(event);
            if (step == DeltaCursor.Step.SOMETHING) {
                continue;
            }
            if (step == DeltaCursor.Step.WAITING || event == null) {
                return step == DeltaCursor.Step.NOTHING;
            }
            if (!offer(event)) {
                return false;
            }
            position = event.id();
        }
        return false;
    }

    /** Takes it, puts it off or passes it over. Returns false if it has to wait. */
    private boolean offer(EventSlot event) {
        long successorId = conflates
                ? state.keys.outdatedBy(event)
                : event.isReplaced() && event.replacedBy() <= attachedAtId ? event.replacedBy() : IdSet.NONE;
        if (successorId != IdSet.NONE || isGone(event)) {
            if (cursor != null) {
                cursor.missed(event.id(), successorId);
            }
            return successorId != IdSet.NONE || leaveUnconsumed(event);
        }
        DeliveryFilter.Verdict verdict = !own.isEmpty() && own.remove(event.id())
                ? DeliveryFilter.Verdict.UNWANTED
                : filter.judge(event, following);
        if (verdict != DeliveryFilter.Verdict.WANTED) {
            return verdict == DeliveryFilter.Verdict.UNWANTED && leaveUnconsumed(event);
        }
        if (event.deliverAtMillis() > turns.nowMillis()) {
            if (!state.settings().isQueue()) {
                redeliveries.postpone(event);
                subscriber.postponed(event.id());
            }
            return leaveUnconsumed(event);
        }
        Message delta = cursor == null ? null : cursor.deltaFor(event);
        return link.take(event, delta, state.attempts(event.id()).deliveries());
    }

    private boolean isGone(EventSlot event) {
        return event.isDeparting() || event.isHeld() || state.hasExpired(event, turns.nowMillis());
    }

    private boolean leaveUnconsumed(EventSlot event) {
        noteConsumed();
        notedThrough = event.id();
        return true;
    }

    private void noteConsumed() {
        if (position > notedThrough && !state.settings().isQueue()) {
            commits.apply(new StoreRecord.Consume(notedThrough + 1, position));
        }
    }

    void tick() {
        redeliveries.prune();
        own.prune(events.size(), eventId -> events.find(eventId) != null);
    }

    /** But for the events that {@link Redeliveries} holds. */
    long oldestNeeded() {
        return neededAtEnd != 0
                ? neededAtEnd
                : Math.min(Math.min(position + 1, link.oldestTaken()), redeliveries.oldestNeeded());
    }

    LinkFigures figures() {
        EventSlot next = committedAfter(position);
        long behind = next == null ? 0 : commits.committedId() - next.id() + 1;
        return link.figures(Math.min(behind, events.size()) + redeliveries.waiting(), link.hindrance());
    }
}
