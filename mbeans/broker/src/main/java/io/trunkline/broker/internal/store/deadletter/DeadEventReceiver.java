package io.trunkline.broker.internal.store.deadletter;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.publish.StoreCapacity;
import io.trunkline.broker.internal.store.runtime.StoreCounters;
import io.trunkline.broker.internal.store.runtime.StoreMemory;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.message.Message;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Stores another store's dead events, in one batch with their removal there. */
public record DeadEventReceiver(
        StoreState state,
        StoreTurns turns,
        CommitBatcher commits,
        StoreCapacity capacity,
        StoreMemory memory,
        StoreCounters counters,
        Consumer<Message> onPublished) {
    record DeadEvent(Message message, boolean wasOnDisk, Changes removal) {}

    /**
     * How far a batch came.
     *
     * @param obstacle why the events after those that are stored found no room, or nothing
     */
    record Result(int stored, String obstacle) {}

    /** Completes once they are synced. Any thread may call. */
    CompletableFuture<Result> take(List<DeadEvent> events) {
        return turns.ask(answer -> {
            Result result = store(events);
            commits.afterSync(() -> answer.complete(result));
        });
    }

    private Result store(List<DeadEvent> events) {
        int stored = 0;
        for (DeadEvent event : events) {
            boolean durable = event.wasOnDisk() || event.message().isDurable();
            String obstacle = obstacle(event, state.mayWrite(durable));
            if (!obstacle.isEmpty()) {
                return new Result(stored, state.label() + " " + obstacle);
            }
            commits.apply(new StoreRecord.Publish(event.message(), turns.nowMillis(), 0, durable, "", null));
            commits.changes().addAll(event.removal());
            onPublished.accept(event.message());
            counters.published++;
            stored++;
        }
        return new Result(stored, "");
    }

    private String obstacle(DeadEvent event, boolean toDisk) {
        if (capacity.room() == 0 || event.message().size() > capacity.roomBytes()) {
            return "is full at " + capacity.bounds() + "; consume or purge its events, or raise that";
        }
        if (state.settings().keying().isKeyed()) {
            return "has a key, and so cannot keep every event; choose another dead-letter queue";
        }
        if (!toDisk) {
            return memory.isShort() ? "has no memory for them; consume or purge events" : "";
        }
        // One that was on disk frees as much there as it takes.
        if (event.wasOnDisk()) {
            return "";
        }
        return commits.diskProblem()
                .map(problem -> "cannot store them: " + problem)
                .orElse("");
    }
}
