package io.trunkline.broker.internal.store;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.Attempts;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The consumers of a queue or a subscription, served in turn. */
final class Consumers {
    private final StoreState state;
    private final StoreTurns turns;
    private final Commits commits;
    private final Retention retention;
    private final Outflows links;
    private final Succession succession;
    private final Stock stock;
    private final Backlog backlog;
    private final DeliveryMarks marks;
    private final List<Taker> takers = new ArrayList<>();
    private final Set<Taker> touched = new LinkedHashSet<>();
    private int turn;

    private final class Taker implements Outflow.Feeder {
        final Outflow link;
        final Backlog.View view;
        final Isolation isolation = new Isolation();
        boolean dry;

        Taker(Attach request, Subscriber subscriber) {
            link = links.open(request, subscriber, this);
            view = backlog.open(links.filter(link, request, stock::attempts));
        }

        @Override
        public void wake() {
            touched.add(this);
        }

        /** Returns whether it took an event. */
        boolean offer() {
            while (link.hasRoom()) {
                Slot event = view.peek();
                if (event != null && retention.expireIfDue(event)) {
                    continue;
                }
                Attempts attempts = event == null ? Attempts.NONE : stock.attempts(event.id());
                dry = event == null ? !view.isSearching() : isolation.mustWait(attempts, link, turns.monotonicMillis());
                if (event == null || dry || !take(event, attempts)) {
                    return false;
                }
                stock.setHeld(event, true);
                view.taken(event);
                isolation.took(attempts, turns.monotonicMillis());
                return true;
            }
            dry = false;
            return false;
        }

        private boolean take(Slot event, Attempts attempts) {
            boolean lasting = stock.outlastsCrash(event);
            boolean inDoubt = lasting && stock.handed().byPredecessor(event);
            if ((inDoubt && succession.awaitsClaims(turns.monotonicMillis()))
                    || !link.take(event, null, attempts.deliveries() + (inDoubt ? 1 : 0))) {
                return false;
            }
            if (lasting) {
                marks.add(event);
            }
            return true;
        }

        void reclaim(long eventId) {
            Slot event = stock.find(eventId);
            boolean claimed = event != null && backlog.claim(event);
            if (claimed) {
                stock.setHeld(requireNonNull(event), true);
            }
            link.adopt(claimed ? eventId : Outflow.FORFEITED);
        }

        @Override
        public Attempts attempts(long eventId) {
            return stock.attempts(eventId);
        }

        @Override
        public void enlisted(long eventId) {
            isolation.settled(turns.monotonicMillis());
        }

        @Override
        public void settled(long eventId, Outcome outcome, @Nullable String reason) {
            isolation.settled(turns.monotonicMillis());
            if (outcome == Outcome.RELEASED_FOR_OTHERS || outcome == Outcome.FAILED_FOR_OTHERS) {
                view.refuse(eventId);
            }
            switch (outcome) {
                case ACCEPTED -> stock.accept(eventId);
                case REJECTED -> reject(eventId, reason);
                case RELEASED, RELEASED_FOR_OTHERS, INTERRUPTED, FAILED, FAILED_FOR_OTHERS ->
                    putBack(eventId, attempts(eventId).after(outcome), 0);
            }
        }

        @Override
        public void takeBack(long eventId, FailedBatch batch) {
            isolation.rolledBack();
            Attempts before = attempts(eventId);
            putBack(
                    eventId,
                    batch.count(before),
                    batch.extraDelayMillis(before, state.settings().redeliveryDelay()));
        }

        @Override
        public CompletableFuture<Optional<LinkError>> unsubscribe() {
            return stock.unsubscribe();
        }

        @Override
        public void ended(long[] delivered, long[] unsent, EndCause cause, boolean mayReturn) {
            int place = takers.indexOf(this);
            takers.remove(place);
            view.close();
            turn -= place < turn ? 1 : 0;
            if (cause == EndCause.CLIENT_LOST) {
                long suspects = Arrays.stream(delivered)
                        .filter(id -> attempts(id).isSuspect())
                        .count();
                var batch = new FailedBatch(cause, delivered.length, suspects);
                Arrays.stream(delivered).forEach(eventId -> takeBack(eventId, batch));
            } else {
                Arrays.stream(delivered)
                        .forEach(eventId -> putBack(eventId, attempts(eventId).interrupted(), 0));
            }
            Arrays.stream(unsent).forEach(eventId -> putBack(eventId, attempts(eventId), 0));
            if (takers.isEmpty()) {
                marks.pause();
            }
            stock.consumerLeft(mayReturn);
        }

        String hindrance() {
            if (!link.hindrance().isEmpty()) {
                return link.hindrance();
            }
            if (view.peek() != null) {
                return dry
                        ? "must settle what it holds first, since the events of a lost consumer or a rolled-back batch go out one at a time"
                        : "";
            }
            if (backlog.waiting() > 0 && !view.isSearching()) {
                return "has refused the events that are waiting, or they are not for its user or selector";
            }
            if (backlog.backingOff() > 0) {
                return "waits for the redelivery delay of " + backlog.backingOff() + " events that have failed";
            }
            return backlog.postponed() > 0 ? "waits for the delivery time of " + backlog.postponed() + " events" : "";
        }
    }

    Consumers(
            StoreState state,
            StoreTurns turns,
            Commits commits,
            Retention retention,
            Outflows links,
            Succession succession,
            Stock stock) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.retention = retention;
        this.links = links;
        this.succession = succession;
        this.stock = stock;
        backlog = new Backlog(state.events, turns, commits, stock);
        marks = new DeliveryMarks(stock.handed(), commits, state.clustered);
    }

    void attach(Attach request, Subscriber subscriber) {
        var taker = new Taker(request, subscriber);
        takers.add(taker);
        for (long eventId : subscriber.holding()) {
            taker.reclaim(eventId);
        }
        subscriber.attached(taker.link);
    }

    /** The delivery is counted, since a restart brings back an event that still waits for the dead event store. */
    private void reject(long eventId, @Nullable String reason) {
        if (stock.find(eventId) != null) {
            stock.count(eventId, stock.attempts(eventId).interrupted());
            stock.giveUp(eventId, Loss.REJECTED, reason);
        }
    }

    private void putBack(long eventId, Attempts after, long extraDelayMillis) {
        Slot event = stock.find(eventId);
        if (event == null) {
            return;
        }
        stock.setHeld(event, false);
        Attempts before = stock.attempts(eventId);
        if (!after.equals(before)) {
            stock.count(eventId, after);
        }
        if (after.exhausts(before, state.settings())) {
            stock.giveUp(eventId, Loss.DELIVERY_LIMIT, null);
        } else if (event.isEvicted()) {
            retention.lose(eventId, Loss.CAPACITY, null);
        } else if (!retention.expireIfDue(event)) {
            backlog.giveBack(event, after.delayMillis(before, state.settings()) + extraDelayMillis);
        }
    }

    /** Due before a batch with new events is sealed. */
    void anticipate() {
        Slot newest = takers.isEmpty() || backlog.waiting() > 0 ? null : stock.find(state.lastId());
        if (newest == null || !stock.outlastsCrash(newest)) {
            return;
        }
        long uncommitted = newest.id() - commits.committedId();
        for (int i = 0; i < takers.size() && uncommitted > 0; i++) {
            uncommitted -= takers.get(i).link.credit();
        }
        if (uncommitted <= 0) {
            marks.anticipate(newest);
        }
    }

    void dispatch() {
        int next = turn;
        for (int declined = 0; declined < takers.size() && backlog.mayHaveAny(); ) {
            next %= takers.size();
            Taker taker = takers.get(next++);
            if (taker.offer()) {
                touched.add(taker);
                declined = 0;
                turn = next;
            } else {
                declined++;
            }
        }
        boolean fenced = marks.finishDispatch();
        if (!touched.isEmpty()) {
            List<Taker> due = List.copyOf(touched);
            touched.clear();
            due.forEach(taker -> taker.link.send(taker.dry || !backlog.mayHaveAny(), fenced));
        }
    }

    void tick() {
        if (!takers.isEmpty()) {
            marks.tick();
            backlog.prune();
            touched.addAll(takers);
        }
    }

    void clearMarks() {
        marks.clear();
    }

    boolean isEmpty() {
        return takers.isEmpty();
    }

    void closeAll(LinkError error) {
        List.copyOf(takers).forEach(taker -> taker.link.close(error));
    }

    Stream<LinkFigures> figures() {
        return takers.stream().map(taker -> taker.link.figures(taker.link.holding(), taker.hindrance()));
    }
}
