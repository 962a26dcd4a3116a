package io.trunkline.broker.internal.store.queue;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.delivery.DeliveryLink;
import io.trunkline.broker.internal.store.delivery.DeliveryLinks;
import io.trunkline.broker.internal.store.delivery.FailedBatch;
import io.trunkline.broker.internal.store.delivery.SuspectIsolation;
import io.trunkline.broker.internal.store.retention.Retention;
import io.trunkline.broker.internal.store.runtime.FailoverGrace;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.broker.spi.model.Loss;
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
public final class CompetingConsumers {
    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final Retention retention;
    private final DeliveryLinks links;
    private final FailoverGrace grace;
    private final BacklogSource source;
    private final Backlog backlog;
    private final WatermarkWriter marks;
    private final List<QueueConsumer> consumers = new ArrayList<>();
    private final Set<QueueConsumer> touched = new LinkedHashSet<>();
    private int turn;

    private final class QueueConsumer implements DeliveryLink.EventSource {
        final DeliveryLink link;
        final Backlog.View view;
        final SuspectIsolation isolation = new SuspectIsolation();
        boolean dry;

        QueueConsumer(Attach request, Subscriber subscriber) {
            link = links.open(request, subscriber, this);
            view = backlog.open(links.filter(link, request, source::attempts));
        }

        @Override
        public void wake() {
            touched.add(this);
        }

        /** Returns whether it took an event. */
        boolean offer() {
            while (link.hasRoom()) {
                EventSlot event = view.peek();
                if (event != null && retention.expireIfDue(event)) {
                    continue;
                }
                DeliveryAttempts attempts = event == null ? DeliveryAttempts.NONE : source.attempts(event.id());
                dry = event == null ? !view.isSearching() : isolation.mustWait(attempts, link, turns.monotonicMillis());
                if (event == null || dry || !take(event, attempts)) {
                    return false;
                }
                source.setHeld(event, true);
                view.taken(event);
                isolation.took(attempts, turns.monotonicMillis());
                return true;
            }
            dry = false;
            return false;
        }

        private boolean take(EventSlot event, DeliveryAttempts attempts) {
            boolean lasting = source.outlastsCrash(event);
            boolean inDoubt = lasting && source.watermarks().byPredecessor(event);
            if ((inDoubt && grace.awaitsClaims(turns.monotonicMillis()))
                    || !link.take(event, null, attempts.deliveries() + (inDoubt ? 1 : 0))) {
                return false;
            }
            if (lasting) {
                marks.add(event);
            }
            return true;
        }

        void reclaim(long eventId) {
            EventSlot event = source.find(eventId);
            boolean claimed = event != null && backlog.claim(event);
            if (claimed) {
                source.setHeld(requireNonNull(event), true);
            }
            link.adopt(claimed ? eventId : DeliveryLink.FORFEITED);
        }

        @Override
        public DeliveryAttempts attempts(long eventId) {
            return source.attempts(eventId);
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
                case ACCEPTED -> source.accept(eventId);
                case REJECTED -> reject(eventId, reason);
                case RELEASED, RELEASED_FOR_OTHERS, INTERRUPTED, FAILED, FAILED_FOR_OTHERS ->
                    putBack(eventId, attempts(eventId).after(outcome), 0);
            }
        }

        @Override
        public void takeBack(long eventId, FailedBatch batch) {
            isolation.rolledBack();
            batch.retry(eventId, attempts(eventId), state.settings(), CompetingConsumers.this::putBack);
        }

        @Override
        public CompletableFuture<Optional<LinkError>> unsubscribe() {
            return source.unsubscribe();
        }

        @Override
        public void ended(long[] delivered, long[] unsent, EndCause cause, boolean mayReturn) {
            int place = consumers.indexOf(this);
            consumers.remove(place);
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
            if (consumers.isEmpty()) {
                marks.pause();
            }
            source.consumerLeft(mayReturn);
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
            return view.hindrance();
        }
    }

    public CompetingConsumers(
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            Retention retention,
            DeliveryLinks links,
            FailoverGrace grace,
            BacklogSource source) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.retention = retention;
        this.links = links;
        this.grace = grace;
        this.source = source;
        backlog = new Backlog(state.events, turns, commits, source);
        marks = new WatermarkWriter(source.watermarks(), commits, state.clustered);
    }

    public void attach(Attach request, Subscriber subscriber) {
        var consumer = new QueueConsumer(request, subscriber);
        consumers.add(consumer);
        for (long eventId : subscriber.holding()) {
            consumer.reclaim(eventId);
        }
        subscriber.attached(consumer.link);
    }

    /** The delivery is counted, since a restart brings back an event that still waits for the dead-letter queue. */
    private void reject(long eventId, @Nullable String reason) {
        if (source.find(eventId) != null) {
            source.count(eventId, source.attempts(eventId).interrupted());
            source.giveUp(eventId, Loss.REJECTED, reason);
        }
    }

    private void putBack(long eventId, DeliveryAttempts after, long extraDelayMillis) {
        EventSlot event = source.find(eventId);
        if (event == null) {
            return;
        }
        source.setHeld(event, false);
        DeliveryAttempts before = source.attempts(eventId);
        if (!after.equals(before)) {
            source.count(eventId, after);
        }
        if (after.exhausts(before, state.settings())) {
            source.giveUp(eventId, Loss.DELIVERY_LIMIT, null);
        } else if (event.isEvicted()) {
            retention.lose(eventId, Loss.CAPACITY, null);
        } else if (!retention.expireIfDue(event)) {
            backlog.giveBack(event, after.delayMillis(before, state.settings()) + extraDelayMillis);
        }
    }

    /** Due before a batch with new events is sealed. */
    public void anticipate() {
        EventSlot newest = consumers.isEmpty() || backlog.waiting() > 0 ? null : source.find(state.lastId());
        if (newest == null || !source.outlastsCrash(newest)) {
            return;
        }
        long uncommitted = newest.id() - commits.committedId();
        for (int i = 0; i < consumers.size() && uncommitted > 0; i++) {
            uncommitted -= consumers.get(i).link.credit();
        }
        if (uncommitted <= 0) {
            marks.anticipate(newest);
        }
    }

    public void dispatch() {
        int next = turn;
        for (int declined = 0; declined < consumers.size() && backlog.mayHaveAny(); ) {
            next %= consumers.size();
            QueueConsumer consumer = consumers.get(next++);
            if (consumer.offer()) {
                touched.add(consumer);
                declined = 0;
                turn = next;
            } else {
                declined++;
            }
        }
        boolean fenced = marks.finishDispatch();
        if (!touched.isEmpty()) {
            List<QueueConsumer> due = List.copyOf(touched);
            touched.clear();
            due.forEach(consumer -> consumer.link.send(consumer.dry || !backlog.mayHaveAny(), fenced));
        }
    }

    public void tick() {
        if (!consumers.isEmpty()) {
            marks.tick();
            backlog.prune();
            touched.addAll(consumers);
        }
    }

    public void clearMarks() {
        marks.clear();
    }

    public boolean isEmpty() {
        return consumers.isEmpty();
    }

    public void closeAll(LinkError error) {
        List.copyOf(consumers).forEach(consumer -> consumer.link.close(error));
    }

    public Stream<LinkFigures> figures() {
        return consumers.stream().map(consumer -> consumer.link.figures(consumer.link.holding(), consumer.hindrance()));
    }
}
