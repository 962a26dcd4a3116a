package io.trunkline.broker.internal.store.body;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.StoredBody;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.runtime.DropLog;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the bodies of a store's events back from the journal, off the lane. */
public record BodyLoader(
        StoreState state,
        StoreTurns turns,
        CommitBatcher commits,
        Journal journal,
        MemoryBudget memory,
        DropLog drops) {
    private static final long MEMORY_WAIT_MILLIS = 10_000;
    private static final long RETRY_MILLIS = 50;

    private record Loaded(
            @Nullable Message message, @Nullable String damage) {}

    /** Calls {@code done} at once if nothing is absent. An event that was removed meanwhile, or is damaged, is left out. */
    public void load(DeliveryBatch bodies, Runnable done, Consumer<String> failed) {
        if (bodies.isWhole()) {
            done.run();
            return;
        }
        CompletableFuture<Map<Long, Loaded>> loaded = read(state.format.eventSpace(), bodies.absentIds(false))
                .thenCombine(read(state.format.pageSpace(), bodies.absentIds(true)), (stored, paged) -> {
                    stored.putAll(paged);
                    return stored;
                });
        turns.whenDone(
                loaded,
                read -> {
                    read.forEach((eventId, body) -> {
                        if (body.damage() != null) {
                            setAside(eventId, body.damage());
                        }
                    });
                    bodies.fill(eventId -> requireNonNull(read.get(eventId)).message());
                    done.run();
                },
                failed);
    }

    private CompletableFuture<Map<Long, Loaded>> read(long space, long[] ids) {
        return StoredBody.read(journal, space, ids).thenApply(bodies -> {
            Map<Long, Loaded> byId = new HashMap<>(2 * ids.length);
            for (int i = 0; i < ids.length; i++) {
                StoredBody body = bodies.get(i);
                byId.put(ids[i], new Loaded(body.bytes() == null ? null : Message.parse(body.bytes()), body.damage()));
            }
            return byId;
        });
    }

    /** Removes an event that cannot be read back. The journal keeps what is left of it. */
    private void setAside(long eventId, String damage) {
        if (state.events.find(eventId) != null) {
            drops.addDamaged(state.label(), eventId, damage);
            commits.apply(new StoreRecord.Remove(eventId));
        }
    }

    /** For an operator. What is over 1/32 of the budget waits for memory, and is charged until the answer. */
    public void loadCharged(DeliveryBatch bodies, Runnable loaded, CompletableFuture<?> answer) {
        loadCharged(bodies, loaded, answer, MEMORY_WAIT_MILLIS);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void loadCharged(DeliveryBatch bodies, Runnable loaded, CompletableFuture<?> answer, long patienceMillis) {
        long bytes = bodies.isWhole() || bodies.bytes() <= memory.limitBytes() / 32 ? 0 : bodies.bytes();
        if (bytes == 0 || memory.tryCharge(bytes)) {
            answer.whenComplete((result, failure) -> memory.charge(-bytes));
            load(bodies, loaded, failure(answer));
        } else if (patienceMillis > 0) {
            Runnable retry = () -> loadCharged(bodies, loaded, answer, patienceMillis - RETRY_MILLIS);
            turns.lane().schedule(() -> turns.execute(retry), RETRY_MILLIS, TimeUnit.MILLISECONDS);
        } else {
            failure(answer)
                    .accept(state.label() + " has had no memory to read " + bytes + " bytes of events for "
                            + MEMORY_WAIT_MILLIS + " ms; ask for fewer, or again later");
        }
    }

    private static Consumer<String> failure(CompletableFuture<?> answer) {
        return problem -> answer.completeExceptionally(new IllegalStateException(problem));
    }
}
