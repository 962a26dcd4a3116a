package io.trunkline.broker.internal.store.deadletter;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.body.BodyLoader;
import io.trunkline.broker.internal.store.body.DeliveryBatch;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.runtime.StoreCounters;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Moves a store's lost events to its dead-letter queue, a batch at a time. One journal batch publishes them there and
 * removes them here, so a crash leaves each in exactly one place. What cannot be moved stays, and is tried again.
 */
public final class DeadEventMover {
    private static final System.Logger LOG = System.getLogger(DeadEventMover.class.getName());
    private static final int BATCH_BYTES = 4 << 20;
    private static final int BATCH_EVENTS = 8_192;
    private static final int LONGEST_DETAIL = 1_000;
    private static final long RETRY_MILLIS = 1_000;

    /** Who has given an event up: the whole store, a subscription, or a plain subscriber. */
    public interface Source {
        /** Adds the journal's part of {@link #accept}, for the dead-letter queue's batch. */
        default void erase(EventSlot event, Changes changes) {}

        /** The event is in the dead-letter queue, or has gone. */
        void accept(long eventId);

        default Optional<String> subscription() {
            return Optional.empty();
        }
    }

    private record WholeStore(StoreState state, CommitBatcher commits) implements Source {
        @Override
        public void erase(EventSlot event, Changes changes) {
            state.erase(event, changes);
        }

        @Override
        public void accept(long eventId) {
            commits.apply(new StoreRecord.Remove(eventId));
        }
    }

    private record Fate(Source source, Loss loss, @Nullable String detail) {}

    /** Consecutive events with the same fate. */
    private record Run(long firstId, long lastId, Fate fate) {}

    private record Waiter(long afterEvents, Runnable step) {}

    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final BodyLoader loader;
    private final StoreCounters counters;
    private final Function<StoreSettings, CompletableFuture<DeadEventReceiver>> deadStoreOf;
    private final Deque<Run> waiting = new ArrayDeque<>(0);
    private final Deque<Waiter> waiters = new ArrayDeque<>(0);
    private CompletableFuture<?> handOver = CompletableFuture.completedFuture(null);
    private boolean moving;
    private long added;
    private long finished;
    private String obstacle = "";
    private long retryAtMillis;
    private final LogThrottle warnings = new LogThrottle(Duration.ofMinutes(1));

    public DeadEventMover(
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            BodyLoader loader,
            StoreCounters counters,
            Function<StoreSettings, CompletableFuture<DeadEventReceiver>> deadStoreOf) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.loader = loader;
        this.counters = counters;
        this.deadStoreOf = deadStoreOf;
    }

    /** The event leaves the whole store. */
    public void add(long eventId, Loss loss, @Nullable String detail) {
        commits.apply(new StoreRecord.Move(eventId));
        add(new WholeStore(state, commits), eventId, loss, detail);
    }

    public void add(Source source, long eventId, Loss loss, @Nullable String detail) {
        var fate = new Fate(
                source, loss, detail == null ? null : detail.substring(0, Math.min(detail.length(), LONGEST_DETAIL)));
        Run last = waiting.peekLast();
        boolean extend =
                last != null && last.lastId() == eventId - 1 && last.fate().equals(fate);
        waiting.add(new Run(extend ? waiting.removeLast().firstId() : eventId, eventId, fate));
        added++;
    }

    public boolean isStuck() {
        return !obstacle.isEmpty();
    }

    /** Why events cannot be moved, or nothing. */
    public String obstacle() {
        return obstacle;
    }

    public long waitingEvents() {
        return added - finished;
    }

    /** Completes when no batch of this store's events can still enter the dead-letter queue. */
    public CompletableFuture<?> handOver() {
        return handOver;
    }

    /** Runs the step once the events that are waiting now have been moved, or have turned out to be stuck. */
    public void afterMoves(Runnable step) {
        waiters.add(new Waiter(added, step));
        wakeWaiters();
    }

    private void wakeWaiters() {
        while (!waiters.isEmpty() && (isStuck() || waiters.element().afterEvents() <= finished)) {
            waiters.remove().step().run();
        }
    }

    /** Due after the turn's batch is sealed, since the journal must have an event before its removal. */
    public void move() {
        if (moving || waiting.isEmpty() || !commits.isAllSubmitted() || turns.monotonicMillis() < retryAtMillis) {
            return;
        }
        moving = true;
        var bodies = new DeliveryBatch();
        Map<Long, Fate> fates = new LinkedHashMap<>();
        int most = isStuck() ? 1 : BATCH_EVENTS;
        while (!waiting.isEmpty()
                && !fates.containsKey(waiting.element().firstId())
                && bodies.bytes() < BATCH_BYTES
                && bodies.count() < most) {
            Run run = waiting.remove();
            if (run.firstId() < run.lastId()) {
                waiting.addFirst(new Run(run.firstId() + 1, run.lastId(), run.fate()));
            }
            EventSlot event = state.events.find(run.firstId());
            if (event == null) {
                run.fate().source().accept(run.firstId());
                finished++;
            } else {
                bodies.add(event, 0, turns.nowMillis());
                fates.put(event.id(), run.fate());
            }
        }
        Consumer<String> failed = problem -> end(fates, Set.copyOf(fates.keySet()), problem);
        if (fates.isEmpty() || state.settings().effectiveDeadStore().isEmpty()) {
            turns.execute(() -> {
                fates.values().forEach(fate -> counters.drops.add(fate.loss(), 1));
                end(fates, Set.of(), "");
            });
            return;
        }
        loader.load(
                bodies,
                () -> turns.whenDone(
                        deadStoreOf.apply(state.settings()),
                        target -> handOver(target, bodies.deliveries(), fates, failed),
                        failed),
                failed);
    }

    private void handOver(
            DeadEventReceiver target, List<Delivery> bodies, Map<Long, Fate> fates, Consumer<String> failed) {
        List<DeadEventReceiver.DeadEvent> dead = new ArrayList<>();
        List<Long> ids = new ArrayList<>();
        for (Delivery body : bodies) {
            Fate fate = requireNonNull(fates.get(body.eventId()));
            EventSlot event = state.events.find(body.eventId());
            if (event != null) {
                var removal = new Changes();
                fate.source().erase(event, removal);
                Message message = body.message().deadLettered(reason(event.id(), fate), event.expiresAtMillis());
                dead.add(new DeadEventReceiver.DeadEvent(message, event.isOnDisk(), removal));
                ids.add(event.id());
            }
        }
        CompletableFuture<DeadEventReceiver.Result> taken = target.take(dead);
        handOver = taken;
        turns.whenDone(
                taken,
                result -> {
                    counters.deadStored += result.stored();
                    end(fates, Set.copyOf(ids.subList(result.stored(), ids.size())), result.obstacle());
                },
                failed);
    }

    private void end(Map<Long, Fate> fates, Set<Long> unmoved, String problem) {
        moving = false;
        Deque<Run> again = new ArrayDeque<>();
        fates.forEach((eventId, fate) -> {
            if (unmoved.contains(eventId)) {
                again.addFirst(new Run(eventId, eventId, fate));
            } else {
                fate.source().accept(eventId);
                finished++;
            }
        });
        again.forEach(waiting::addFirst);
        obstacle = problem;
        if (isStuck()) {
            retryAtMillis = turns.monotonicMillis() + RETRY_MILLIS;
            warn();
        }
        wakeWaiters();
    }

    private void warn() {
        if (warnings.admits(this, turns.monotonicMillis())) {
            LOG.log(
                    Level.WARNING,
                    () -> state.label() + " keeps " + waitingEvents() + " dead letters until it can move them: "
                            + obstacle);
        }
    }

    private Map<String, String> reason(long eventId, Fate fate) {
        Map<String, String> annotations = new LinkedHashMap<>();
        annotations.put("x-opt-dead-reason", StoreSettings.word(fate.loss()));
        annotations.put("x-opt-dead-source", state.settings().name());
        annotations.put(Conventions.DEAD_EVENT_ID, Long.toString(eventId));
        if (fate.detail() != null) {
            annotations.put("x-opt-dead-detail", fate.detail());
        }
        fate.source().subscription().ifPresent(name -> annotations.put("x-opt-dead-subscription", name));
        return annotations;
    }
}
