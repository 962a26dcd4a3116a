package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.message.Message;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Stores another store's dead events, in one batch with their removal there. */
final class DeadEventIntake {
    record DeadEvent(Message message, boolean wasOnDisk, Changes removal) {}

    /**
     * How far a batch came.
     *
     * @param obstacle why the events after those that are stored found no room, or nothing
     */
    record Result(int stored, String obstacle) {}

    private DeadEventIntake() {}

    /** Completes once they are synced. Any thread may call. */
    static CompletableFuture<Result> take(Store target, List<DeadEvent> events) {
        return target.ask(answer -> {
            Result result = store(target, events);
            target.commits.afterSync(() -> answer.complete(result));
        });
    }

    private static Result store(Store target, List<DeadEvent> events) {
        int stored = 0;
        for (DeadEvent event : events) {
            boolean durable = event.wasOnDisk() || event.message().isDurable();
            String obstacle = obstacle(target, event, target.state.mayWrite(durable));
            if (!obstacle.isEmpty()) {
                return new Result(stored, target.label() + " " + obstacle);
            }
            target.commits.apply(new StoreRecord.Publish(event.message(), target.nowMillis(), 0, durable, "", null));
            target.commits.changes().addAll(event.removal());
            target.showToTap(event.message());
            target.tally.published++;
            stored++;
        }
        return new Result(stored, "");
    }

    private static String obstacle(Store target, DeadEvent event, boolean toDisk) {
        if (target.admission.room() == 0 || event.message().size() > target.admission.roomBytes()) {
            return "is full at " + target.admission.bounds() + "; consume or purge its events, or raise that";
        }
        if (target.settings().keying().isKeyed()) {
            return "has a key, and so cannot keep every event; choose another dead event store";
        }
        if (!toDisk) {
            return target.lacksMemory() ? "has no memory for them; consume or purge events" : "";
        }
        // One that was on disk frees as much there as it takes.
        if (event.wasOnDisk()) {
            return "";
        }
        return target.surroundings
                .journal()
                .obstacle()
                .map(problem -> "cannot store them: " + problem)
                .orElse("");
    }
}
