package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.KeyValue;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What an operator reads from a store, and deletes by key. Any thread may call. */
public record Inspection(Store store) {
    private static final int MOST_PEEKED = 1_000;
    private static final int PEEK_BYTES = 16 << 20;
    private static final long MEMORY_WAIT_MILLIS = 10_000;
    private static final long RETRY_MILLIS = 50;

    /** All that an operator sees of a store, from one turn. */
    public record Report(StoreFigures figures, String diagnosis, List<Feeds.Figures> subscriptions) {}

    public CompletableFuture<Report> report() {
        return store.ask(answer -> {
            StoreFigures figures = StoreFigures.of(store);
            answer.complete(new Report(
                    figures, Diagnosis.of(store, figures), store.feeds.all().toList()));
        });
    }

    public static void checkPeekCount(int count) {
        if (count < 1 || count > MOST_PEEKED) {
            throw new IllegalArgumentException("a peek at " + count + " events is refused; ask for 1 to " + MOST_PEEKED
                    + ", and for more after the last id");
        }
    }

    /** A user's first events after an id, those that consumers hold included. It stops early after 16 MB, or 1/8 of the budget. */
    public CompletableFuture<List<Delivery>> peek(String user, long afterId, int most) {
        return store.ask(answer -> {
            StoreState state = store.state;
            long through = store.commits.committedId();
            long mostBytes = Math.min(PEEK_BYTES, store.surroundings.memory().limitBytes() / 8);
            var bodies = new Bodies();
            Slot event = state.events.after(Math.max(0, Math.min(afterId, through)));
            for (; event != null && event.id() <= through; event = state.events.after(event.id())) {
                if (bodies.count() >= most || bodies.bytes() >= mostBytes) {
                    break;
                }
                boolean current = event.counts()
                        || (event.isDeparting() && store.deadEvents.isStuck())
                        || (event.isReplaced() && event.replacedBy() > through);
                if (current && event.isFor(user) && !state.hasExpired(event, store.nowMillis())) {
                    bodies.add(event, state.attempts(event.id()).deliveries(), store.nowMillis());
                }
            }
            load(bodies, () -> answer.complete(bodies.deliveries()), answer, MEMORY_WAIT_MILLIS);
        });
    }

    /** What is over 1/32 of the budget waits for memory, and is charged until the answer. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void load(Bodies bodies, Runnable loaded, CompletableFuture<?> answer, long patienceMillis) {
        MemoryBudget memory = store.surroundings.memory();
        long bytes = bodies.isWhole() || bodies.bytes() <= memory.limitBytes() / 32 ? 0 : bodies.bytes();
        if (bytes == 0 || memory.tryCharge(bytes)) {
            answer.whenComplete((result, failure) -> memory.charge(-bytes));
            bodies.load(store, loaded, failure(answer));
        } else if (patienceMillis > 0) {
            Runnable retry = () -> load(bodies, loaded, answer, patienceMillis - RETRY_MILLIS);
            store.lane().schedule(() -> store.execute(retry), RETRY_MILLIS, TimeUnit.MILLISECONDS);
        } else {
            failure(answer)
                    .accept(store.label() + " has had no memory to read " + bytes + " bytes of events for "
                            + MEMORY_WAIT_MILLIS + " ms; ask for fewer, or again later");
        }
    }

    /** The newest event with a value of a key. An empty name stands for the only key. */
    public CompletableFuture<Delivery> value(String key, String value) {
        return store.ask(answer -> read(place(key), value, answer));
    }

    private void read(int key, String value, CompletableFuture<Delivery> answer) {
        Slot event = store.state.events.find(store.state.keys.newest(key, KeyValue.of(value)));
        if (event == null || store.state.hasExpired(event, store.nowMillis())) {
            answer.completeExceptionally(new IllegalArgumentException(store.label() + " has no event whose key '"
                    + store.settings().keying().names().get(key) + "' is '" + value + "'"));
            return;
        }
        var bodies = new Bodies();
        bodies.add(event, 0, store.nowMillis());
        Runnable loaded = () -> {
            if (bodies.count() == 0) {
                read(key, value, answer);
            } else {
                store.whenCommitted(bodies.deliveries().get(0), answer);
            }
        };
        load(bodies, loaded, answer, MEMORY_WAIT_MILLIS);
    }

    /** Completes with whether there was such a value. */
    public CompletableFuture<Boolean> deleteKey(String key, String value, PublisherStamp by) {
        return store.change(() -> {
            int place = place(key);
            List<@Nullable KeyValue> values = new ArrayList<>(
                    Collections.nCopies(store.settings().keying().keys().size(), null));
            values.set(place, KeyValue.of(value));
            boolean present = store.state.keys.newest(place, values.get(place)) != IdSet.NONE;
            if (present) {
                store.commits.apply(new StoreRecord.Delete(values, by));
            }
            return present;
        });
    }

    private int place(String key) {
        List<String> names = store.settings().keying().names();
        if (names.isEmpty()) {
            throw new IllegalArgumentException(store.label() + " has no key; peek at it instead");
        }
        int place = !key.isEmpty() ? names.indexOf(key) : names.size() == 1 ? 0 : -1;
        if (place < 0) {
            throw new IllegalArgumentException(
                    store.label() + (key.isEmpty() ? " has several keys" : " has no key '" + key + "'")
                            + "; name one of " + String.join(", ", names));
        }
        return place;
    }

    private static Consumer<String> failure(CompletableFuture<?> answer) {
        return problem -> answer.completeExceptionally(new IllegalStateException(problem));
    }
}
