package io.trunkline.broker.internal.store.queue;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.delivery.DelayedEvents;
import io.trunkline.broker.internal.store.delivery.DeliveryFilter;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.messaging.spi.runtime.Lanes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The events that wait for a group of consumers, as ids: by priority, then oldest first. Each consumer has a view that
 * remembers how far it has looked, so that it judges an event once, however many it passes over.
 */
final class Backlog {
    private final EventLog events;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final BacklogSource source;
    private final List<@Nullable IdSet> ready = new ArrayList<>(Collections.nCopies(EventTraits.PRIORITIES, null));
    private final DelayedEvents postponed = new DelayedEvents();

    /** Those that wait out a redelivery delay, by the monotonic clock. */
    private final DelayedEvents backingOff = new DelayedEvents();

    private final List<View> views = new ArrayList<>(0);
    private long admittedThrough;
    private int highest;
    private int lowest = EventTraits.PRIORITIES;

    /** The ids in {@link #ready}, of which some may stand for events that have been removed. */
    private long waiting;

    /** One consumer's place among the events of one priority. */
    private static final class Place {
        long passed;

        /** Those up to {@link #passed} that have come back, or come due, since. */
        final IdSet again = new IdSet();
    }

    /** What one consumer sees of it. */
    final class View {
        private final DeliveryFilter filter;
        private final List<@Nullable Place> places = new ArrayList<>(Collections.nCopies(EventTraits.PRIORITIES, null));
        private final IdSet refused = new IdSet();

        private View(DeliveryFilter filter) {
            this.filter = filter;
        }

        /** The next that it wants. It stays until it is {@link #taken}. */
        @Nullable
        EventSlot peek() {
            admit();
            for (int priority = highest; priority >= lowest && !filter.isPending(); priority--) {
                IdSet ids = ready.get(priority);
                EventSlot event = ids == null || ids.isEmpty() ? null : peek(ids, place(priority));
                if (event != null) {
                    return event;
                }
            }
            return null;
        }

        private Place place(int priority) {
            Place place = places.get(priority);
            if (place == null) {
                place = new Place();
                places.set(priority, place);
            }
            return place;
        }

        private @Nullable EventSlot peek(IdSet ids, Place place) {
            while (true) {
                boolean inTurn = place.again.isEmpty();
                IdSet order = inTurn ? ids : place.again;
                long eventId = order.after(inTurn ? place.passed : 0);
                if (eventId == IdSet.NONE) {
                    return null;
                }
                EventSlot event = inTurn || ids.contains(eventId) ? source.find(eventId) : null;
                if (event == null || event.isDeparting()) {
                    waiting -= ids.remove(eventId) ? 1 : 0;
                } else if (!refused.contains(eventId)) {
                    DeliveryFilter.Verdict verdict = filter.judge(event, order);
                    if (verdict != DeliveryFilter.Verdict.UNWANTED) {
                        return verdict == DeliveryFilter.Verdict.WANTED ? event : null;
                    }
                }
                pass(place, eventId);
            }
        }

        private void pass(Place place, long eventId) {
            if (eventId > place.passed) {
                place.passed = eventId;
            } else {
                place.again.remove(eventId);
            }
        }

        void taken(EventSlot event) {
            requireNonNull(ready.get(event.priority())).remove(event.id());
            waiting--;
            pass(place(event.priority()), event.id());
        }

        void refuse(long eventId) {
            refused.add(eventId);
        }

        /** Whether {@link #peek} has yet to look at some events. */
        boolean isSearching() {
            return filter.isPending();
        }

        /** Why {@link #peek} has found no event, or nothing. */
        String hindrance() {
            if (waiting > 0 && !isSearching()) {
                return "has refused the events that are waiting, or they are not for its user or selector";
            }
            if (backingOff.size() > 0) {
                return "waits for the redelivery delay of " + backingOff.size()
                        + (backingOff.size() == 1 ? " failed event" : " failed events");
            }
            return postponed.size() > 0
                    ? "waits for the delivery time of " + postponed.size()
                            + (postponed.size() == 1 ? " event" : " events")
                    : "";
        }

        void close() {
            views.remove(this);
        }
    }

    Backlog(EventLog events, StoreTurns turns, CommitBatcher commits, BacklogSource source) {
        this.events = events;
        this.turns = turns;
        this.commits = commits;
        this.source = source;
    }

    View open(DeliveryFilter filter) {
        var view = new View(filter);
        views.add(view);
        return view;
    }

    boolean mayHaveAny() {
        return waiting > 0 || admittedThrough < commits.committedId() || postponed.size() + backingOff.size() > 0;
    }

    long waiting() {
        return waiting;
    }

    private void admit() {
        long through = commits.committedId();
        while (admittedThrough < through) {
            Lanes.countStep(turns.lane());
            EventSlot event = source.after(admittedThrough);
            if (event == null || event.id() > through) {
                admittedThrough = through;
            } else if (event.deliverAtMillis() > turns.nowMillis()) {
                admittedThrough = event.id();
                postponed.add(event.id(), event.deliverAtMillis());
            } else {
                admittedThrough = event.id();
                add(event);
            }
        }
        takeDue(postponed, turns.nowMillis());
        takeDue(backingOff, turns.monotonicMillis());
    }

    private void takeDue(DelayedEvents delayed, long nowMillis) {
        for (long due; (due = delayed.pollDue(nowMillis)) != IdSet.NONE; ) {
            Optional.ofNullable(source.find(due)).ifPresent(this::giveBack);
        }
    }

    private void add(EventSlot event) {
        int priority = event.priority();
        IdSet ids = ready.get(priority);
        if (ids == null) {
            ids = new IdSet();
            ready.set(priority, ids);
            highest = Math.max(highest, priority);
            lowest = Math.min(lowest, priority);
        }
        ids.add(event.id());
        waiting++;
    }

    /** Takes an event out of turn. Returns false if it is not waiting. */
    boolean claim(EventSlot event) {
        admit();
        IdSet ids = ready.get(event.priority());
        boolean claimed = !event.isDeparting() && ids != null && ids.remove(event.id());
        waiting -= claimed ? 1 : 0;
        return claimed;
    }

    void giveBack(EventSlot event, long delayMillis) {
        if (delayMillis == 0) {
            giveBack(event);
        } else {
            backingOff.add(event.id(), turns.monotonicMillis() + delayMillis);
        }
    }

    private void giveBack(EventSlot event) {
        add(event);
        for (View view : views) {
            Place place = view.places.get(event.priority());
            view.filter.forget(event.id());
            if (place != null && event.id() <= place.passed) {
                place.again.add(event.id());
            }
        }
    }

    /** Forgets removed events that no consumer will look at again. */
    void prune() {
        long most = source.size();
        LongPredicate stored = eventId -> source.find(eventId) != null;
        postponed.prune(events);
        backingOff.prune(events);
        waiting = 0;
        for (IdSet ids : ready) {
            if (ids != null) {
                ids.prune(most, stored);
                waiting += ids.size();
            }
        }
        for (View view : views) {
            view.refused.prune(most, stored);
            view.places.stream().filter(Objects::nonNull).forEach(place -> place.again.prune(most, stored));
        }
    }
}
