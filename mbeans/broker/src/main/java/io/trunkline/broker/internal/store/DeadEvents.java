package io.trunkline.broker.internal.store;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.journal.internal.Changes;
import io.trunkline.messaging.internal.link.Subscriber.Delivery;
import io.trunkline.messaging.internal.message.Message;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Moves a store's lost events to its dead event store, a batch at a time. One journal batch publishes them there and
 * removes them here, so a crash leaves each in exactly one place.
 */
final class DeadEvents {
    private static final System.Logger LOG = System.getLogger(DeadEvents.class.getName());
    private static final int BATCH_BYTES = 4 << 20;
    private static final int BATCH_EVENTS = 8_192;
    private static final int LONGEST_DETAIL = 1_000;

    /** An event as its dead event store gets it. */
    record Dead(Message message, boolean wasOnDisk) {}

    /** Consecutive events with the same fate. */
    private record Run(
            long firstId, long lastId, Loss loss, @Nullable String detail) {}

    private final Store store;
    private final Deque<Run> waiting = new ArrayDeque<>();
    private boolean moving;

    DeadEvents(Store store) {
        this.store = store;
    }

    void add(long eventId, Loss loss, @Nullable String detail) {
        store.commits.apply(new StoreRecord.Move(eventId));
        Run last = waiting.peekLast();
        boolean extend = last != null
                && last.lastId() == eventId - 1
                && last.loss() == loss
                && Objects.equals(last.detail(), detail);
        waiting.add(new Run(
                extend ? waiting.removeLast().firstId() : eventId,
                eventId,
                loss,
                detail == null ? null : detail.substring(0, Math.min(detail.length(), LONGEST_DETAIL))));
    }

    /** Due after the turn's batch is sealed, since the journal must have an event before its removal. */
    void move() {
        if (moving || waiting.isEmpty()) {
            return;
        }
        moving = true;
        var bodies = new Bodies();
        Map<Long, Run> fates = new LinkedHashMap<>();
        while (!waiting.isEmpty() && bodies.bytes() < BATCH_BYTES && bodies.count() < BATCH_EVENTS) {
            Run run = waiting.remove();
            if (run.firstId() < run.lastId()) {
                waiting.addFirst(new Run(run.firstId() + 1, run.lastId(), run.loss(), run.detail()));
            }
            Slot event = store.state.events.find(run.firstId());
            if (event != null) {
                bodies.add(event, 0, store.nowMillis());
                fates.put(event.id(), run);
            }
        }
        bodies.load(store, () -> handOver(bodies.deliveries(), fates), this::failed);
    }

    private void handOver(List<Delivery> bodies, Map<Long, Run> fates) {
        List<Dead> dead = new ArrayList<>();
        var removals = new Changes();
        for (Delivery body : bodies) {
            Slot event = store.state.events.find(body.eventId());
            if (event != null) {
                dead.add(new Dead(
                        body.message().annotated(reason(event.id(), requireNonNull(fates.get(event.id())))),
                        event.isOnDisk()));
                store.state.erase(event, removals);
            }
        }
        CompletableFuture<Integer> stored = store.surroundings
                .stores()
                .apply(store.settings().deadStore())
                .map(target -> target.takeDead(dead, removals))
                .orElseGet(() -> CompletableFuture.completedFuture(0));
        Bodies.whenDone(
                stored,
                store,
                count -> {
                    moving = false;
                    store.tally.deadStored += count;
                    store.tally.deadDropped += dead.size() - count;
                    fates.keySet().forEach(eventId -> store.commits.apply(new StoreRecord.Remove(eventId)));
                },
                this::failed);
    }

    private Map<String, String> reason(long eventId, Run fate) {
        Map<String, String> annotations = new LinkedHashMap<>();
        annotations.put("x-opt-dead-reason", StoreSettings.word(fate.loss()));
        annotations.put("x-opt-dead-source", store.settings().name());
        annotations.put("x-opt-dead-event-id", Long.toString(eventId));
        if (fate.detail() != null) {
            annotations.put("x-opt-dead-detail", fate.detail());
        }
        return annotations;
    }

    /** Those on disk are lost again, and moved, after the next start. */
    private void failed(String problem) {
        moving = false;
        LOG.log(Level.WARNING, () -> store.label() + " cannot move events to its dead event store: " + problem);
    }
}
